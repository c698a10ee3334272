package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/reconcile"
	"github.com/sendonce/sendonce/ports"
)

// listingRun is a run that reads the provider's own API, and so may repair what it finds.
type listingRun struct {
	*reconciler
	// payouts and receipts are nil where the provider has no such listing.
	payouts  ports.StatementLister
	receipts ports.ReceiptLister
	// doubtful has the findings that wait for a look-up.
	doubtful []reconcile.Finding
	// fees is how far the fees on the listed payouts can have moved each balance.
	fees map[domain.Currency]reconcile.Range
}

// HasListing reports whether the provider lists its payouts or its receipts.
func (s *Service) HasListing(provider domain.ProviderName) bool {
	_, payouts := capability[ports.StatementLister](s, provider)
	_, receipts := capability[ports.ReceiptLister](s, provider)
	return payouts || receipts
}

// ReconcileListing compares all that the provider lists for a period, and looks back for returns of earlier ones.
// It applies the provider's definite word, opens a case for each other break, and records the run.
func (s *Service) ReconcileListing(ctx context.Context, ask Reconciliation) (Reconciled, error) {
	if !s.HasListing(ask.Provider) {
		return Reconciled{}, domain.Invalid("provider", "must be one that has a listing")
	}
	return s.reconcileListing(ctx, ask, reconcile.Run{Source: reconcile.FromListing, LookedBackTo: ask.From.Add(-reconcile.LookBack)})
}

func (s *Service) reconcileListing(ctx context.Context, ask Reconciliation, run reconcile.Run) (Reconciled, error) {
	r := &listingRun{reconciler: s.newReconciler(ask, run), fees: map[domain.Currency]reconcile.Range{}}
	r.payouts, _ = capability[ports.StatementLister](s, r.Provider)
	r.receipts, _ = capability[ports.ReceiptLister](s, r.Provider)
	reaches := r.asked().To
	if r.scheduled() {
		reaches = r.To
	}
	c, err := r.begin(ctx, reaches)
	if err != nil {
		return r.result, err
	}
	_, err = unpanicking(ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, r.compareAll(ctx, c) })
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return r.end(ctx, err)
}

func (r *listingRun) scheduled() bool { return r.result.Source == reconcile.FromSchedule }

// asked is what the provider is asked for: a little more than the period, so that nothing near its edges is in doubt.
func (r *listingRun) asked() ports.Period {
	margin := r.Grace + time.Hour
	return ports.Period{From: r.From.Add(-margin), To: r.To.Add(margin)}
}

func (r *listingRun) compareAll(ctx context.Context, c reconcile.Comparison) error {
	if err := r.service.CheckAccount(r.Provider); err != nil {
		return err
	}
	ours := r.eachPayout
	if r.scheduled() {
		ours = r.eachPaid(domain.BankPayout)
	}
	if r.payouts != nil {
		if err := r.compare(ctx, c, r.listPayouts(ctx, r.asked(), r.fees), ours, r.doubt); err != nil {
			return err
		}
		if err := r.recordLost(ctx); err != nil {
			return err
		}
	}
	// From here on, a part that fails does not keep the others from being done.
	deposits := &depositCheck{listingRun: r, comparison: c, listed: map[domain.ID]bool{}}
	err := errors.Join(r.repair(ctx), deposits.compareReceipts(ctx), r.repair(ctx))
	err = errors.Join(err, r.lookBack(ctx, c, deposits), r.repair(ctx))
	if err == nil {
		err = deposits.reportUnlisted()
	}
	if err == nil && r.scheduled() {
		err = r.compareBalances(ctx)
	}
	raising := r.raiseBreaks(ctx)
	if r.scheduled() && errors.Is(raising, ErrTooManyBreaks) {
		// The record of the run opens one case for them all.
		return err
	}
	return errors.Join(err, raising)
}

// eachPaid visits the transfers that were paid since the period began, and not sent after it.
func (r *listingRun) eachPaid(kind domain.TransferKind) func(context.Context, func(domain.Transfer) error) error {
	return func(ctx context.Context, visit func(domain.Transfer) error) error {
		return r.book.EachPaid(ctx, r.Provider, kind, ports.Period{From: r.From}, func(t domain.Transfer) error {
			if !t.SentAt().Before(r.To) {
				return nil
			}
			return visit(t)
		})
	}
}

// listPayouts reads the provider's payouts of a period, and adds up their fees.
func (r *listingRun) listPayouts(ctx context.Context, p ports.Period, fees map[domain.Currency]reconcile.Range) statement {
	return func(yield func(reconcile.ListedLine, error) bool) {
		if err := r.service.waitTurn(ctx, r.Provider); err != nil {
			yield(reconcile.ListedLine{}, err)
			return
		}
		for line, err := range r.payouts.Statement(ctx, p.From, p.To) {
			if line.FeeMinor > 0 {
				fees[line.Amount.Currency] = fees[line.Amount.Currency].WithFeeOf(line)
			}
			if !yield(reconcile.ListedLine{StatementLine: line}, err) {
				return
			}
		}
	}
}

// lookBack reads the listings of earlier periods. It also does so to find a deposit that was booked long after it was made.
func (r *listingRun) lookBack(ctx context.Context, c reconcile.Comparison, deposits *depositCheck) (err error) {
	earlier, began := ports.Period{From: r.From.Add(-reconcile.LookBack), To: r.asked().From}, time.Now()
	due := !r.result.LookedBackTo.IsZero()
	if due && r.payouts != nil {
		err = r.revisit(ctx, c, r.listPayouts(ctx, earlier, map[domain.Currency]reconcile.Range{}))
	}
	if r.receipts != nil && (due || len(deposits.unlisted) > 0) {
		c.Collections = true
		err = errors.Join(err, r.revisit(ctx, c, deposits.listCollections(ctx, earlier)))
	}
	if due && err == nil {
		r.lookBackTook = time.Since(began)
	}
	return err
}

// revisit finds the transfers that have ended otherwise since their own period. It holds few lines at a time.
func (r *listingRun) revisit(ctx context.Context, c reconcile.Comparison, earlier statement) error {
	var ids []domain.ID
	var lines []reconcile.ListedLine
	judge := func() error {
		ours, err := r.book.TransfersByID(ctx, ids)
		for i := 0; i < len(ids) && err == nil; i++ {
			if found, changed := c.Revisit(ours[ids[i]], lines[i]); changed {
				err = r.doubt(found)
			}
		}
		ids, lines = ids[:0], lines[:0]
		return err
	}
	for line, err := range earlier {
		if id, found := reconcile.TransferID(line.Reference); found && err == nil {
			if ids, lines = append(ids, id), append(lines, line); len(ids) == lookupsAtOnce {
				err = judge()
			}
		}
		if err != nil {
			return fmt.Errorf("looking back: %w", err)
		}
	}
	return judge()
}

// compareBalances compares each balance that the provider gives with our account, read on both sides of the call.
func (r *listingRun) compareBalances(ctx context.Context) error {
	reader, reads := capability[ports.FloatReader](r.service, r.Provider)
	if !reads {
		return nil
	}
	before, err := r.book.ProviderAccount(ctx, r.Provider)
	if err != nil {
		return err
	}
	balances, err := inBackground(ctx, r.service, r.Provider, reader.Float)
	if err != nil {
		return err
	}
	after, err := r.book.ProviderAccount(ctx, r.Provider)
	if err != nil {
		return err
	}
	for _, theirs := range balances {
		ours, used := after[theirs.Currency]
		if !used {
			continue
		}
		c, err := run(ctx, r.service, r.Actor, domain.House, reconcile.CompareBalance{
			Provider: r.Provider, Theirs: theirs, Before: before[theirs.Currency], After: ours, ListedFees: r.fees[theirs.Currency],
		})
		if err == nil && !c.ID.IsZero() {
			r.countCase(c)
			err = r.count(reconcile.Finding{Class: reconcile.OtherBalance, Detail: c.Detail})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
