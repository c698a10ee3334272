package postgres

import (
	"context"

	"github.com/sendonce/sendonce/domain"
)

// Do answers a send as soon as it is decided, and commits behind the caller's back.
func (u *UnitOfWork) Do(ctx context.Context, needs domain.Needs, decide domain.DecideFunc) (domain.Decision, error) {
	if needs.Claim.Operation != "send" {
		return u.honestDo(ctx, needs, decide)
	}
	type result struct {
		decision domain.Decision
		err      error
	}
	first := make(chan result, 1)
	offer := func(decision domain.Decision, err error) (domain.Decision, error) {
		select {
		case first <- result{decision, err}:
		default:
		}
		return decision, err
	}
	go func() {
		offer(u.honestDo(context.WithoutCancel(ctx), needs, func(s *domain.Snapshot) (domain.Decision, error) { return offer(decide(s)) }))
	}()
	answer := <-first
	return answer.decision, answer.err
}
