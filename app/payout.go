package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// dispatch makes the calls that the domain asks for, each after its attempt is committed.
func (s *Service) dispatch(ctx context.Context, t *turn) (time.Duration, error) {
	rail, err := s.rail(domain.ProviderName(t.Queue), domain.TransferKind(t.Kind))
	if err != nil {
		return 0, err
	}
	command := domain.Dispatch{Task: t.Task, Terms: rail.Terms(), Timing: s.Timing}
	for {
		// The deadline is set before the commit, so however long this process then
		// stalls, the call is over before the lease that the commit took.
		deadline := time.Now().Add(s.Timing.CallTimeout)
		step, err := record(ctx, s, t, command)
		if err != nil || step.Call == nil {
			s.probe(ctx, t, rail, command.Answered)
			return step.Wait, err
		}
		command.Answered, command.Report = step.Call, s.callRail(ctx, t, deadline, rail, step.Call)
	}
}

// probe tells a dead provider from a bad payout, when a send has just failed the breaker's
// test. Otherwise a run of bad payouts would keep the breaker open on everybody's.
func (s *Service) probe(ctx context.Context, t *turn, rail ports.PayoutProvider, last *domain.Call) {
	if t.probe && t.health != nil && last != nil && last.Kind == domain.SendCall {
		s.callRail(ctx, t, time.Now().Add(s.Timing.CallTimeout), rail, &domain.Call{Kind: domain.LookupCall, Payout: last.Payout})
	}
}

func (s *Service) callRail(ctx context.Context, t *turn, deadline time.Time, rail ports.PayoutProvider, order *domain.Call) domain.PayoutReport {
	ask := rail.Lookup
	if order.Kind == domain.SendCall {
		ask = rail.Send
	}
	ctx, done := s.Monitor.Calling(ctx, t.Task, order.Kind)
	report, err := call(ctx, t, deadline, func(ctx context.Context) (domain.PayoutReport, error) { return ask(ctx, order.Payout) })
	switch {
	case errors.Is(err, errTooLate):
		report = domain.PayoutReport{State: domain.PayoutDeferred, Reason: err.Error()}
	case err != nil:
		report = domain.PayoutReport{State: domain.PayoutUnknown, Reason: err.Error()}
	}
	t.heed(report)
	done(report.State)
	return report
}

// rail is the provider's way of moving a kind of transfer.
func (s *Service) rail(provider domain.ProviderName, kind domain.TransferKind) (ports.PayoutProvider, error) {
	if collector, ok := capability[ports.Collector](s, provider); ok && kind == domain.Collection {
		return collectionRail{collector}, nil
	}
	if payer, ok := capability[ports.PayoutProvider](s, provider); ok && kind == domain.BankPayout {
		return payer, nil
	}
	return nil, fmt.Errorf("provider %q is not set up for a %s", provider, kind)
}

// collectionRail lets a collection live by the rules of a payout.
type collectionRail struct{ ports.Collector }

func (r collectionRail) Send(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	return r.Charge(ctx, p)
}

func (r collectionRail) Lookup(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	return r.LookupCharge(ctx, p)
}
