package app

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/routing"
	"github.com/sendonce/sendonce/ports"
)

// dispatch makes the calls that the domain asks for, each after its attempt is committed.
func (s *Service) dispatch(ctx context.Context, t *leasedTask) (time.Duration, error) {
	// While the credential is not accepted, a task is taken up only to be moved.
	rail, err := s.uncheckedRail(domain.ProviderName(t.Queue), domain.TransferKind(t.Kind))
	if err != nil {
		return 0, err
	}
	command := routing.Dispatch{Dispatch: domain.Dispatch{Task: t.Task, Terms: s.terms(domain.ProviderName(t.Queue)), Timing: s.Timing}}
	request := domain.Request{Customer: t.Customer, Actor: workerActor}
	for {
		command.Network, command.Health = s.network(), s.healthFor(t)
		// The deadline is set before the commit, so however long this process then
		// stalls, the call is over before the lease that the commit took.
		deadline := time.Now().Add(s.Timing.CallTimeout)
		decision, err := s.UnitOfWork.Do(ctx, domain.Plan(request, command))
		if doubt, inDoubt := errors.AsType[*domain.InDoubtError](err); inDoubt {
			if request.Cleared, err = s.clear(ctx, doubt, request.Cleared); err != nil {
				return waitInDoubt(t, err), nil
			}
			continue
		}
		step, _ := decision.Result.(domain.Step)
		if unconfirmed, ok := errors.AsType[*ports.UnconfirmedError](err); ok {
			if step, _ := unconfirmed.Decision.Result.(domain.Step); step.Call != nil {
				command.Unmade = append(command.Unmade, step.Call)
			}
		}
		switch somethingToRecord := command.Answered != nil || command.Unmade != nil; {
		case somethingToRecord && t.retry(s, err):
		case err != nil || step.Call == nil:
			s.excuseBadPayout(ctx, t, rail, command.Answered)
			return step.Wait, err
		default:
			command.Answered, command.Report, command.Unmade = step.Call, s.callRail(ctx, t, deadline, rail, step.Call), nil
		}
	}
}

// waitInDoubt is the wait of a payout about which the providers could not all answer after a restore.
func waitInDoubt(t *leasedTask, cause error) time.Duration {
	if early, ok := errors.AsType[*tooEarlyError](cause); ok {
		// The uptime moves in steps.
		return early.wait + domain.MaxUptimeStep/2
	}
	t.log.Warn("a payout waits for a look-up after the restore", zap.Stringer("subject", t.Subject), zap.Error(cause))
	return t.postponed()
}

// excuseBadPayout tells a dead provider from a bad payout, when a send has just failed the breaker's test.
// Otherwise a run of bad payouts would hold up everybody's. While those can go elsewhere, the breaker opens again.
func (s *Service) excuseBadPayout(ctx context.Context, t *leasedTask, rail rail, last *domain.Call) {
	if t.probe && t.health != nil && last != nil && last.Kind == domain.SendCall && !s.hasDetour(domain.ProviderName(t.Queue)) {
		s.callRail(ctx, t, time.Now().Add(s.Timing.CallTimeout), rail, &domain.Call{Kind: domain.LookupCall, Payout: last.Payout})
	}
}

func (s *Service) callRail(ctx context.Context, t *leasedTask, deadline time.Time, rail rail, order *domain.Call) domain.PayoutReport {
	ctx, done := s.Monitor.Calling(ctx, t.Task, order.Kind)
	report, err := call(ctx, t, deadline, func(timed context.Context) (domain.PayoutReport, error) {
		if order.Kind == domain.SendCall {
			return rail.Send(timed, order.Payout)
		}
		return s.lookUp(ctx, rail, order)
	})
	if err == nil && order.Kind == domain.LookupCall {
		report, err = s.unlessDoneByHand(ctx, order.Payout.Reference, report)
	}
	switch {
	case errors.Is(err, errTooLate):
		report = domain.PayoutReport{State: domain.PayoutDeferred, Reason: err.Error()}
	case err != nil:
		report = domain.PayoutReport{State: domain.PayoutUnknown, Reason: err.Error()}
	}
	t.heed(report)
	if t.Kind == domain.TaskPayout && !errors.Is(err, errTooLate) {
		t.throttle.payouts.note(order.Payout, report.State, t.health != nil)
	}
	done(report.State)
	return report
}
