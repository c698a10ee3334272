package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"
)

var (
	//go:embed baseline_schema.sql
	baselineSchema string
	//go:embed baseline_send.sql
	baselineScript string
)

// textbook times the baseline at each connection count and keeps the best.
func textbook(accounts int, delay time.Duration, connectionCounts ...int) measurement {
	return func(ctx context.Context, l *lab) (best sample, err error) {
		for _, connections := range connectionCounts {
			rate, err := l.timeTextbook(ctx, accounts, connections, delay)
			if err != nil {
				return sample{}, err
			}
			if rate > best.perSecond {
				best = sample{perSecond: rate, note: fmt.Sprintf("connections: %d", connections)}
			}
		}
		return best, nil
	}
}

func (l *lab) timeTextbook(ctx context.Context, accounts, connections int, delay time.Duration) (rate float64, err error) {
	db, err := l.createDatabase(ctx, "template0")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.drop()) }()
	if err := db.exec(ctx, baselineSchema); err != nil {
		return 0, err
	}
	url, release, err := db.behind(delay)
	if err != nil {
		return 0, err
	}
	defer release()
	// pgbench's time includes connecting, which for many connections could use up the warm-up.
	if _, err := l.pgbench(ctx, url, accounts, min(connections, 16), warmUp); err != nil {
		return 0, err
	}
	// Statistics from the warm-up spare the baseline plans that were made for empty tables.
	if err := db.exec(ctx, "ANALYZE", "CHECKPOINT"); err != nil {
		return 0, err
	}
	return l.pgbench(ctx, url, accounts, connections, l.Duration)
}

// pgbench runs the baseline's script and returns its transactions a second.
func (l *lab) pgbench(ctx context.Context, url string, accounts, connections int, d time.Duration) (float64, error) {
	cmd := exec.CommandContext(ctx, l.pgbenchPath, "--no-vacuum", "--protocol=prepared", "--file=-",
		"--client", strconv.Itoa(connections),
		"--jobs", strconv.Itoa(min(connections, runtime.NumCPU())),
		"--time", strconv.Itoa(int(d.Seconds())),
		"--define", "accounts="+strconv.Itoa(accounts))
	cmd.Env = append(os.Environ(), "PGDATABASE="+url) // An argument would show the password to other users.
	cmd.Stdin = strings.NewReader(baselineScript)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("pgbench: %w\n%s", err, output)
	}
	if strings.Contains(string(output), "actually processed: 0\n") {
		return 0, nil
	}
	_, figure, _ := strings.Cut(string(output), "tps = ")
	var rate float64
	if _, err := fmt.Sscan(figure, &rate); err != nil {
		return 0, fmt.Errorf("pgbench printed no rate:\n%s", output)
	}
	return rate, nil
}
