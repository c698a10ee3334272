package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/reconcile"
	"github.com/sendonce/sendonce/domain/restore"
)

// maxLookups bounds the look-ups and the memory of one run. A later run's look-back repairs the rest.
const maxLookups = 50_000

// doubt takes a verdict that a look-up may still change.
func (r *listingRun) doubt(f reconcile.Finding) error {
	if f.NeedsLookup() && !r.DryRun && len(r.doubtful) < maxLookups {
		r.doubtful = append(r.doubtful, f)
		return nil
	}
	return r.found(f)
}

// repair looks up each doubtful transfer, and applies the provider's word.
func (r *listingRun) repair(ctx context.Context) (failure error) {
	defer func() { r.doubtful = nil }()
	for _, doubted := range r.doubtful {
		found, err := r.lookUp(ctx, doubted)
		switch {
		case err == nil:
			err = r.found(found)
		case ctx.Err() == nil && doubted.Class.IsBreak() && errors.Is(err, ErrNoLookup):
			// The break stands. Its case closes by itself if a later run repairs it.
			err = r.found(doubted)
		}
		if failure == nil && err != nil {
			failure = fmt.Errorf("transfer %s: %w", doubted.Ours.ID, err)
		}
	}
	return failure
}

func (r *listingRun) lookUp(ctx context.Context, doubted reconcile.Finding) (reconcile.Finding, error) {
	s := r.service
	repair := reconcile.Repair{Provider: r.Provider, Finding: doubted, Evidence: domain.Evidence{Terms: s.terms(r.Provider)}}
	_, err := run(ctx, s, r.Actor, doubted.Ours.Customer, repair)
	needed, ok := errors.AsType[*domain.LookupNeededError](err)
	if !ok {
		return doubted, err
	}
	repair.Asked, repair.Evidence.Lookup = needed.Transfer, needed.Lookup
	rail, err := s.rail(r.Provider, needed.Transfer.Kind)
	if err == nil {
		err = s.waitTurn(ctx, r.Provider)
	}
	if err == nil {
		repair.Evidence.Report, err = s.lookUp(ctx, rail, needed.Lookup)
	}
	if err != nil || repair.Evidence.Report.State == domain.PayoutDeferred {
		return doubted, errors.Join(ErrNoLookup, err)
	}
	if repair.Objection, err = s.objectionTo(ctx, needed.Transfer, repair.Evidence); err != nil {
		return doubted, err
	}
	return run(ctx, s, r.Actor, doubted.Ours.Customer, repair)
}

// recordLost keeps the payouts that only the provider has as lost ones, while a restore is not accounted for.
// Each then has its one case, which its break finds.
func (r *listingRun) recordLost(ctx context.Context) error {
	listed := map[domain.ID]domain.PayoutReport{}
	for _, found := range r.unraised {
		if found.Class != reconcile.OnlyTheirs {
			continue
		}
		line := found.Theirs[len(found.Theirs)-1]
		if id, isID := domain.ParseID(line.Reference); isID && restore.IsOurs(id) {
			listed[id] = line.Fact().Report
		}
	}
	if r.DryRun || len(listed) == 0 {
		return nil
	}
	state, err := r.service.RestoreBook.Restores(ctx)
	if err != nil || state.Accounted(r.Provider) {
		return err
	}
	return r.service.recordListed(ctx, &restore.Reading{Provider: r.Provider}, listed)
}
