package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/reconcile"
	"github.com/sendonce/sendonce/ports"
)

const (
	// DefaultMaxCases is the most breaks for which one run opens a case each.
	DefaultMaxCases = 10_000
	breaksShown     = 20
	lookupsAtOnce   = 1000
	casesAtOnce     = 64
)

// Why a run that compared everything opened no cases.
var (
	ErrTooManyBreaks   = errors.New("there are too many breaks to open a case for each")
	ErrNothingInPeriod = errors.New("no line of the statement is in the period")
)

// Reconciliation asks for one provider's records of a period to be compared with our books.
type Reconciliation struct {
	Provider domain.ProviderName
	Actor    domain.Actor
	ports.Period
	// Grace is how long after a send the provider may date it.
	Grace time.Duration
	// DryRun writes nothing: no repair, no case and no record of the run.
	DryRun bool
	// With more breaks than MaxCases, no case is opened: the statement or the period is probably wrong.
	MaxCases int
	// Found, if set, is told of each verdict.
	Found func(reconcile.Finding) error
}

// Reconciled is a run that has ended.
type Reconciled struct {
	reconcile.Run
	// Lines counts what the provider's side had.
	Lines int
	// FirstBreaks has the first twenty breaks.
	FirstBreaks []reconcile.Finding
}

// statement is the provider's side of a comparison.
type statement = iter.Seq2[reconcile.ListedLine, error]

// reconciler is one run while it is under way.
type reconciler struct {
	Reconciliation
	service *Service
	book    ports.ReconciliationBook
	result  Reconciled
	// unraised has the breaks that wait for their cases, and at most one more than MaxCases.
	unraised     []reconcile.Finding
	lookBackTook time.Duration
}

func (s *Service) newReconciler(r Reconciliation, run reconcile.Run) *reconciler {
	run.Provider, run.From, run.To, run.Counts = r.Provider, r.From, r.To, map[string]int64{}
	return &reconciler{Reconciliation: r, service: s, book: s.ReconciliationBook, result: Reconciled{Run: run}}
}

// ReconcileFile compares a statement file, whose lines stand for all the payouts that the provider has in the period.
// It opens a case for each break, records the run, and moves no money. A file that cannot be read to its end opens no case.
func (s *Service) ReconcileFile(ctx context.Context, ask Reconciliation, lines iter.Seq2[reconcile.ListedLine, error]) (Reconciled, error) {
	r := s.newReconciler(ask, reconcile.Run{Source: reconcile.FromFile})
	c, err := r.begin(ctx, r.To)
	if err != nil {
		return r.result, err
	}
	err = r.compare(ctx, c, lines, r.eachPayout, r.found)
	switch {
	case err != nil:
	case r.result.Count(reconcile.OutsidePeriod) > 0 && len(r.result.Counts) == 1:
		err = ErrNothingInPeriod
	default:
		err = r.raiseBreaks(ctx)
	}
	return r.end(ctx, err)
}

// begin notes what is in flight before the provider's side is read. That side is known to go as far as reaches.
func (r *reconciler) begin(ctx context.Context, reaches time.Time) (c reconcile.Comparison, err error) {
	c = reconcile.Comparison{Provider: r.Provider, From: r.From, To: r.To, Grace: r.Grace, Reaches: reaches}
	if c.Open, c.Began, err = r.book.OpenTransfers(ctx, r.Provider); err == nil && r.result.ID.IsZero() {
		r.result.StartedAt = c.Began
		r.result.ID = reconcile.NewRunID(r.result.Run)
	}
	return c, err
}

func (r *reconciler) eachPayout(ctx context.Context, visit func(domain.Transfer) error) error {
	return r.book.EachPayout(ctx, r.Provider, r.Period, visit)
}

// compare judges our transfers against a statement. It holds only the statement in memory, and writes nothing.
func (r *reconciler) compare(
	ctx context.Context, c reconcile.Comparison, lines statement,
	ours func(context.Context, func(domain.Transfer) error) error, found func(reconcile.Finding) error,
) error {
	theirs, err := r.index(ctx, &c, lines)
	if err != nil {
		return err
	}
	if err := ours(ctx, func(t domain.Transfer) error { return found(c.Judge(t, theirs.take(t.ID))) }); err != nil {
		return err
	}
	// What is left was sent in another period, is not paid, or is not ours at all.
	for ids := range theirs.untaken(lookupsAtOnce) {
		known, err := r.book.TransfersByID(ctx, ids)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if err := found(c.Judge(known[id], theirs.take(id))); err != nil {
				return err
			}
		}
	}
	return nil
}

// index keeps the lines that could be ours, and judges the others at once.
func (r *reconciler) index(ctx context.Context, c *reconcile.Comparison, lines statement) (*lineIndex, error) {
	theirs := newLineIndex()
	for line, err := range lines {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		r.result.Lines++
		if line.At.After(c.Reaches) {
			c.Reaches = line.At
		}
		if id, found := reconcile.TransferID(line.Reference); found {
			theirs.add(id, line)
		} else if err := r.found(c.Judge(domain.Transfer{}, []reconcile.ListedLine{line})); err != nil {
			return nil, err
		}
	}
	theirs.sort()
	return theirs, nil
}

// found takes a final verdict, and keeps a break for its case.
func (r *reconciler) found(f reconcile.Finding) error {
	if f.Class.IsBreak() && len(r.unraised) <= r.MaxCases {
		r.unraised = append(r.unraised, f)
	}
	return r.count(f)
}

func (r *reconciler) count(f reconcile.Finding) error {
	r.result.Counts[string(f.Class)]++
	if f.Class.IsBreak() && len(r.result.FirstBreaks) < breaksShown {
		r.result.FirstBreaks = append(r.result.FirstBreaks, f)
	}
	if r.Found == nil {
		return nil
	}
	return r.Found(f)
}

// countCase counts the case of one break.
func (r *reconciler) countCase(c domain.Case) {
	if !c.Open() {
		r.result.Resolved++
	} else if !c.OpenedAt.Before(r.result.StartedAt) {
		r.result.Opened++
	}
}

// raiseBreaks opens a review case for each break that has never had one.
func (r *reconciler) raiseBreaks(ctx context.Context) error {
	switch {
	case r.DryRun:
		return nil
	case len(r.unraised) > r.MaxCases:
		return ErrTooManyBreaks
	}
	var counting sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(casesAtOnce)
	for _, found := range r.unraised {
		group.Go(func() error {
			raise := reconcile.RaiseBreak{Provider: r.Provider, Finding: found}
			c, err := run(ctx, r.service, r.Actor, raise.Case().Customer, raise)
			if err != nil {
				return fmt.Errorf("run again to open the rest of the cases: %w", err)
			}
			counting.Lock()
			defer counting.Unlock()
			r.countCase(c)
			return nil
		})
	}
	return group.Wait()
}

// end records the run, even one that was cut short.
func (r *reconciler) end(ctx context.Context, failure error) (Reconciled, error) {
	if failure != nil {
		r.result.Problem = failure.Error()
	}
	if r.DryRun {
		return r.result, failure
	}
	record := reconcile.Record{Run: r.result.Run, LookBackTook: r.lookBackTook, Unraised: len(r.unraised) > r.MaxCases}
	recorded, err := run(context.WithoutCancel(ctx), r.service, r.Actor, domain.House, record)
	if err != nil {
		return r.result, errors.Join(failure, fmt.Errorf("recording the run: %w", err))
	}
	r.result.Run = recorded
	return r.result, failure
}
