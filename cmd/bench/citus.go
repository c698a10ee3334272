package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/sendonce/sendonce/internal/embedded"
	"github.com/sendonce/sendonce/internal/rig"
)

const (
	clusterShards   = 8
	clusterDatabase = "sendonce"
)

// A layout is where an installation's rows are. With no workers it is one plain PostgreSQL.
type layout struct{ shards, workers int }

func (l layout) String() string {
	if l.workers == 0 {
		return "PostgreSQL"
	}
	return fmt.Sprintf("Citus, %d workers", l.workers)
}

// costedWork is a load whose processor time is measured. More connections make larger commits.
var costedWork = []struct {
	title       string
	settings    rig.Settings
	try         trial
	connections int
}{
	// This comes first, since it would have to pay what the others leave pending.
	{title: "Paid", try: pay, connections: 256},
	{title: "Accepted", settings: workersOff, try: accept, connections: 256},
	{title: "Accepted", settings: workersOff, try: accept, connections: 2048},
}

// costOnCitus gives the processor time of a send on each kind of machine. One machine cannot show what more would gain.
func costOnCitus(ctx context.Context, l *lab) (string, error) {
	if err := l.build(ctx); err != nil {
		return "", err
	}
	var lines [][]string
	for _, where := range []layout{{clusterShards, 2}, {clusterShards, 4}, {clusterShards, 0}, {1, 0}} {
		l.say("Measuring processor time on %s, with %d shards", where, where.shards)
		measured, err := where.cost(ctx, l)
		if err != nil {
			return "", fmt.Errorf("%s: %w", where, err)
		}
		lines = append(lines, measured...)
	}
	header := []string{"Database", "Shards", "Send", "Connections", "A second", "Instance µs", "Coordinator µs", "All workers µs", "Busiest worker µs"}
	return markdown(header, lines) +
		"- Each figure is the user and system time of a server's processes, divided by all the sends. Plain PostgreSQL is under Coordinator.\n" +
		"- Every server runs on this machine, so the rate says nothing of a real cluster's.\n", nil
}

// start returns the nodes of an empty database, the coordinator first. The caller ends them, even after an error.
func (l layout) start(ctx context.Context, dir string) ([]*embedded.Server, error) {
	options := embedded.Options{Dir: dir, Settings: serverSettings}
	if l.workers > 0 {
		citus, err := embedded.StartCitus(ctx, options, l.workers)
		if err != nil {
			return nil, err
		}
		return citus.Nodes(), citus.CreateDatabase(ctx, clusterDatabase)
	}
	server, err := embedded.Start(ctx, options)
	if err != nil {
		return nil, err
	}
	return []*embedded.Server{server}, server.Exec(ctx, "postgres", "CREATE DATABASE "+clusterDatabase)
}

func (l layout) cost(ctx context.Context, in *lab) (lines [][]string, err error) {
	dir, err := os.MkdirTemp(in.dir, "")
	if err != nil {
		return nil, err
	}
	nodes, err := l.start(ctx, dir)
	defer func() {
		for _, node := range nodes {
			err = errors.Join(err, node.Crash())
		}
		err = errors.Join(err, os.RemoveAll(dir))
	}()
	if err != nil {
		return nil, err
	}
	m := meter{nodes: nodes, installation: &installation{lab: in, database: &database{name: clusterDatabase, url: nodes[0].DatabaseURL(clusterDatabase)}}}
	if err := l.install(ctx, m.installation); err != nil {
		return nil, err
	}
	for _, work := range costedWork {
		figures, err := m.measure(ctx, work.connections, work.settings, work.try)
		if err != nil {
			return nil, err
		}
		lines = append(lines, append([]string{l.String(), fmt.Sprint(l.shards), work.title, fmt.Sprint(work.connections)}, figures...))
	}
	return lines, m.audit(ctx)
}

func (l layout) install(ctx context.Context, in *installation) error {
	if err := in.rig().Migrate(ctx); err != nil {
		return err
	}
	if l.shards > 1 {
		if err := in.rig().Distribute(ctx, l.shards, l.workers > 0); err != nil {
			return err
		}
	}
	return in.addCustomers(ctx)
}

// A meter reads the processor time of an installation's instance and nodes.
type meter struct {
	*installation
	nodes []*embedded.Server
}

// read returns the instance's time and then each node's.
func (m meter) read() ([]time.Duration, error) {
	pids := []int{m.pid}
	for _, node := range m.nodes {
		pids = append(pids, node.PID())
	}
	used := make([]time.Duration, len(pids))
	for i, pid := range pids {
		var err error
		if used[i], err = rig.CPU(pid); err != nil {
			return nil, err
		}
	}
	return used, nil
}

// measure runs the trial for each round, and returns the median rate and the median costs of a send.
func (m meter) measure(ctx context.Context, connections int, settings rig.Settings, try trial) (figures []string, _ error) {
	var latest []float64 // of the trial that counts, which follows the warm-up
	metered := func(ctx context.Context, in *installation, sends load) (sample, error) {
		before, beforeErr := m.read()
		earlier := in.accepted
		s, err := try(ctx, in, sends)
		after, afterErr := m.read()
		if err := errors.Join(beforeErr, err, afterErr); err != nil {
			return s, err
		}
		perSend := func(i int) float64 {
			return float64((after[i] - before[i]).Microseconds()) / float64(in.accepted-earlier)
		}
		var workers, busiest float64
		for i := 2; i < len(after); i++ {
			workers, busiest = workers+perSend(i), max(busiest, perSend(i))
		}
		latest = []float64{s.perSecond, perSend(0), perSend(1), workers, busiest}
		return s, nil
	}
	var columns [5][]float64
	for range m.lab.Rounds {
		s, err := shape{instances: 1, connections: connections, customers: customers}.measure(ctx, m.installation, settings, metered)
		if err != nil {
			return nil, err
		}
		m.lab.say("%d connections: %s", connections, s)
		for i, figure := range latest {
			columns[i] = append(columns[i], figure)
		}
	}
	for _, column := range columns {
		figures = append(figures, fmt.Sprintf("%.0f", percentile(column, 50)))
	}
	return figures, nil
}
