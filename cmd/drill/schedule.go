package main

import (
	"context"
	"math/rand/v2"
	"time"
)

// fault is one entry of the schedule.
type fault struct {
	faultKind
	// afterSends ties the fault to the load and not to the clock, so a slow machine spreads faults as a fast one does.
	afterSends int64
	lasts      time.Duration
	instance   int
	// turn counts the packs that were dealt before, so that the banks take turns.
	turn int
	// chance is the share of calls that it strikes, where it strikes calls.
	chance float64
}

// Most chances are low enough to leave the breaker closed. An open one gives a lagging look-up time to catch up.
var chances = []float64{0.2, 0.3, 0.4, 0.5, 1}

// schedule deals the kinds from shuffled packs, so that each comes up about as often as the others.
func schedule(o options, seed uint64) []fault {
	random := rand.New(rand.NewPCG(seed, 0))
	kinds := o.kinds()
	faults := make([]fault, o.Faults)
	for i := range faults {
		if i%len(kinds) == 0 {
			random.Shuffle(len(kinds), func(a, b int) { kinds[a], kinds[b] = kinds[b], kinds[a] })
		}
		kind := kinds[i%len(kinds)]
		faults[i] = fault{
			faultKind:  kind,
			afterSends: int64(o.Sends) * int64(i+1) / int64(o.Faults+1),
			lasts:      kind.longest/4 + time.Duration(random.Int64N(int64(kind.longest*3/4))),
			instance:   random.IntN(instanceCount),
			turn:       i/len(kinds) + int(seed%2),
			chance:     draw(random, chances),
		}
	}
	return faults
}

// injectFaults plays one track of the schedule.
func (r *round) injectFaults(ctx context.Context, faults []fault, t track) error {
	for _, f := range faults {
		if f.track != t {
			continue
		}
		if !await(ctx, func() bool { return r.begun.Load() >= f.afterSends }) {
			return context.Cause(ctx)
		}
		if err := f.inject(r, ctx, f); err != nil {
			return err
		}
		r.report.injected.add(f.name)
		r.faultsOver.Add(1)
	}
	return nil
}
