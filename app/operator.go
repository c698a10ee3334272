package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/corrections"
	"github.com/sendonce/sendonce/domain/moneyin"
	"github.com/sendonce/sendonce/domain/review"
	"github.com/sendonce/sendonce/domain/treasury"
	"github.com/sendonce/sendonce/ports"
)

// ReviewHeld releases or rejects a held transfer, whoever owns it.
func (s *Service) ReviewHeld(ctx context.Context, from Origin, held review.Held, render domain.Renderer[domain.Transfer]) (Answer, error) {
	t, err := s.Directory.Transfer(ctx, held.Transfer.ID)
	if err != nil {
		return Answer{}, err
	}
	held.Transfer, held.BalanceCaps = t.Ref(), s.Policy.BalanceCaps
	return Execute(ctx, s, from, held, render)
}

// ErrNoLookup means that an action was not taken, because the provider could not be asked about the transfer.
var ErrNoLookup = errors.New("nothing was done, because the provider did not answer the look-up")

// Resolve closes a case, whoever owns it, after a fresh look-up where the action needs one.
func (s *Service) Resolve(ctx context.Context, from Origin, resolve review.Resolve, render domain.Renderer[domain.Case]) (Answer, error) {
	c, err := s.Directory.Case(ctx, resolve.Case.ID)
	if err != nil {
		return Answer{}, err
	}
	resolve.Case, resolve.Evidence.Terms = c.Ref(), s.terms(c.Provider)
	resolve.Credit = moneyin.CreditMissed{Deposit: c.Subject, Customer: resolve.Assignee}
	if resolve.Action == domain.Assign && c.InSuspense() {
		since, err := s.correctionsSince(ctx, c.OpenedAt)
		if err != nil {
			return Answer{}, err
		}
		resolve.Objection = corrections.GaveOut(since, c, resolve.Assignee)
	}
	return s.withLookup(ctx, from.Actor, &resolve.Evidence, func() (Answer, error) { return Execute(ctx, s, from, resolve, render) })
}

// withLookup runs an operator's action. If that needs the provider's word, it fills in the evidence and runs the action again.
func (s *Service) withLookup(ctx context.Context, actor domain.Actor, evidence *domain.Evidence, act func() (Answer, error)) (Answer, error) {
	answer, err := act()
	needed, ok := errors.AsType[*domain.LookupNeededError](err)
	if !ok {
		return answer, err
	}
	if *evidence, err = s.gatherEvidence(ctx, actor, needed); err != nil {
		return Answer{}, err
	}
	return act()
}

// gatherEvidence makes an operator's look-up. One that gets no answer is put on the timeline here, since no action follows it.
func (s *Service) gatherEvidence(ctx context.Context, actor domain.Actor, needed *domain.LookupNeededError) (domain.Evidence, error) {
	t := needed.Transfer
	rail, err := s.rail(t.Provider, t.Kind)
	evidence := domain.Evidence{Lookup: needed.Lookup, Terms: s.terms(t.Provider)}
	if err == nil {
		evidence.Report, err = s.lookUp(ctx, rail, needed.Lookup)
	}
	switch {
	case err != nil:
		evidence.Report = domain.PayoutReport{State: domain.PayoutUnknown, Reason: err.Error()}
	case evidence.Report.State != domain.PayoutDeferred:
		return evidence, nil
	}
	_, err = run(ctx, s, actor, t.Customer, domain.Observe{Transfer: t.ID, Evidence: evidence, Source: domain.OperatorsLookup})
	return evidence, errors.Join(fmt.Errorf("%w: %w: %s", ErrNoLookup, ports.ErrUnavailable, evidence.Report.Summary()), err)
}

// Pause stops or resumes calls to a provider, on every instance.
func (s *Service) Pause(ctx context.Context, from Origin, pause treasury.Pause, render domain.Renderer[treasury.Pause]) (Answer, error) {
	if s.Providers[pause.Provider] == nil {
		return Answer{}, domain.ErrNoProvider
	}
	return Execute(ctx, s, from, pause, render)
}

// Adjust books a top-up of our float at a provider, or a fee that the provider took.
func (s *Service) Adjust(ctx context.Context, from Origin, adjust treasury.Adjust, render domain.Renderer[domain.Entry]) (Answer, error) {
	if s.Providers[adjust.Provider] == nil {
		return Answer{}, domain.ErrNoProvider
	}
	return Execute(ctx, s, from, adjust, render)
}
