package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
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
	banks    []*bankAPI
	webhooks *webhooks
	weather  *weather
	client   *client

	backlog  backlog
	restores restores
	freezes  freezes
	// mandates has the id of each customer's.
	mandates []string

	stage             atomic.Value // A string.
	begun, faultsOver atomic.Int64
}

// playRound adds one round to the report. If something goes wrong, it keeps the logs and the database.
func playRound(ctx context.Context, o options, seed uint64, into *report) error {
	dir, err := os.MkdirTemp("", "sendonce-drill-")
	if err != nil {
		return err
	}
	r := &round{options: o, seed: seed, report: into, started: time.Now(), cluster: &cluster{dir: dir}, weather: &weather{struck: &into.struck}}
	r.freezes.first = map[string]*freeze{}
	found, err := r.play(ctx)
	if ctx.Err() != nil {
		return errors.Join(errors.New("interrupted"), os.RemoveAll(dir))
	}
	if err != nil || len(found) > 0 || o.Keep {
		fmt.Fprintf(os.Stderr, "seed %d: the logs, the database and every violation are kept in %s\n", seed, dir)
		return errors.Join(err, os.WriteFile(filepath.Join(dir, "violations.txt"), []byte(found.text(math.MaxInt)), 0o600))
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
	r.webhooks = r.newWebhooks(ctx)
	for _, kind := range bankKinds {
		b := r.openBank(kind)
		defer b.Close()
		r.banks = append(r.banks, b)
	}
	defer func() { err = errors.Join(err, r.cluster.close()) }()
	faults := schedule(r.options, r.seed)
	if err := r.cluster.start(ctx, r.options, r.banks, faults); err != nil {
		return nil, err
	}
	var e evidence
	if e.opening, err = r.openWallets(ctx); err != nil {
		return nil, err
	}

	r.enter("sending")
	onDuty, sendHome := context.WithCancel(ctx)
	defer sendHome()
	go r.operate(onDuty)
	if err := r.storm(ctx, &e, faults); err != nil {
		return nil, err
	}
	e.restored = r.restores.since(0)
	r.enter("settling")
	r.thawAll(ctx)
	if err := r.whileImproving(ctx, func() (int, error) { return r.unfinished(ctx) }); err != nil {
		return nil, err
	}
	sendHome()
	r.enter("checking")
	found, err := r.judge(ctx, &e)
	if err != nil {
		return nil, err
	}
	if err := r.cluster.rig.Verify(ctx); err != nil {
		found.add(booksSound, "%.1000s", err)
	}
	if ctx.Err() == nil {
		r.report.addRound(r, &e, found)
	}
	return found, nil
}

// storm runs the actors and the faults together.
func (r *round) storm(ctx context.Context, e *evidence, faults []fault) error {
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
	for t := range trackCount {
		run(func() error { return r.injectFaults(ctx, faults, t) })
	}
	run(func() (err error) {
		e.histories, err = r.recordHistories(ctx)
		return err
	})
	run(func() (err error) {
		e.cards, err = r.useCards(ctx)
		for _, book := range e.cards {
			e.opening[book.wallet] = cardDeposit
		}
		return err
	})
	run(func() error {
		r.payIn(ctx)
		return nil
	})
	run(func() error { return r.freezeCustomers(ctx, e) })
	e.sends = r.runPhones(ctx)
	return parts.Wait()
}

// repeat begins one turn of an actor after another, while the round wants load. Each turn has its own numbers from the seed.
func (r *round) repeat(ctx context.Context, actor string, every time.Duration, atOnce int, turn func(n int, random *rand.Rand) error) error {
	var turns errgroup.Group
	turns.SetLimit(atOnce)
	for n := 0; n == 0 || pause(ctx, r.paced(every)) && r.wantsLoad(); n++ {
		turns.Go(func() error { return turn(n, r.random(actor, n)) })
	}
	return turns.Wait()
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
