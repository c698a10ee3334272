package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const progressEvery = 5 * time.Second

// round is the drill for one seed, on an installation of its own.
type round struct {
	options
	seed     uint64
	report   *report
	started  time.Time
	cluster  *cluster
	banks    []*bank
	webhooks *webhooks
	weather  *weather
	client   *client

	stage                      atomic.Value // A string.
	begun, backlog, faultsOver atomic.Int64
}

// playRound adds one round to the report. If something goes wrong, it keeps the logs and the database.
func playRound(ctx context.Context, o options, seed uint64, into *report) error {
	dir, err := os.MkdirTemp("", "sendonce-drill-")
	if err != nil {
		return err
	}
	r := &round{options: o, seed: seed, report: into, started: time.Now(), cluster: &cluster{dir: dir}, weather: &weather{struck: &into.struck}}
	found, err := r.play(ctx)
	if ctx.Err() != nil {
		return errors.Join(errors.New("interrupted"), os.RemoveAll(dir))
	}
	if err != nil || len(found) > 0 || o.Keep {
		fmt.Fprintf(os.Stderr, "seed %d: the logs and the database are kept in %s\n", seed, dir)
		return err
	}
	return os.RemoveAll(dir)
}

func (r *round) play(ctx context.Context) (_ violations, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r.enter("starting")
	go func() {
		for pause(ctx, progressEvery) {
			r.showProgress()
		}
	}()
	r.client = &client{cluster: r.cluster, weather: r.weather, report: r.report, http: newHTTPClient()}
	r.webhooks = newWebhooks(ctx, r.cluster, r.weather)
	for _, kind := range bankKinds {
		b := openBank(kind, r.weather, r.webhooks, &r.backlog)
		defer b.server.Close()
		r.banks = append(r.banks, b)
	}
	defer func() { err = errors.Join(err, r.cluster.close()) }()
	if err := r.cluster.start(ctx, r.banks); err != nil {
		return nil, err
	}
	var e evidence
	if e.deposits, err = r.openWallets(ctx); err != nil {
		return nil, err
	}

	r.enter("sending")
	if err := r.storm(ctx, &e); err != nil {
		return nil, err
	}
	r.enter("settling")
	r.settle(ctx)
	r.enter("checking")
	if err := r.gather(ctx, &e); err != nil {
		return nil, err
	}
	found := e.check()
	if err := r.cluster.rig.Verify(ctx); err != nil {
		found.add(booksSound, "%.1000s", err)
	}
	if ctx.Err() == nil {
		r.report.addRound(r, &e, found)
	}
	return found, nil
}

// storm runs the clients and the faults together.
func (r *round) storm(ctx context.Context, e *evidence) error {
	// An instance lives as long as the context that launched it, so this one ends only on failure.
	ctx, abort := context.WithCancelCause(ctx)
	var parts errgroup.Group
	run := func(part func() error) {
		parts.Go(func() error {
			if err := part(); err != nil {
				abort(err)
			}
			return context.Cause(ctx)
		})
	}
	faults := schedule(r.options, r.seed)
	for t := range trackCount {
		run(func() error { return r.injectFaults(ctx, faults, t) })
	}
	run(func() (err error) {
		e.histories, err = r.recordHistories(ctx)
		return err
	})
	e.sends = r.runPhones(ctx)
	return parts.Wait()
}

func (r *round) wantsLoad() bool {
	return r.begun.Load() < int64(r.Sends) || r.faultsOver.Load() < int64(r.Faults)
}

func (r *round) enter(stage string) {
	r.stage.Store(stage)
	r.showProgress()
}

func (r *round) showProgress() {
	fmt.Fprintf(os.Stderr, "seed %d %4.0f s  %-8s  %d sends, %d of %d faults\n",
		r.seed, time.Since(r.started).Seconds(), r.stage.Load(), r.begun.Load(), r.faultsOver.Load(), r.Faults)
}
