package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// ReviewHeld releases or rejects the held transfer with review's Transfer.ID.
func (s *Service) ReviewHeld(ctx context.Context, from Origin, review domain.ReviewHeld, render domain.Renderer[domain.Transfer]) (_ Answer, err error) {
	if review.Transfer, err = s.Directory.Transfer(ctx, review.Transfer.ID); err != nil {
		return Answer{}, err
	}
	return Execute(ctx, s, from, review, render)
}

// Resolve closes the case with resolve's Case.ID, after a fresh look-up where the action needs one.
func (s *Service) Resolve(ctx context.Context, from Origin, resolve domain.Resolve, render domain.Renderer[domain.Case]) (_ Answer, err error) {
	if resolve.Case, err = s.Directory.Case(ctx, resolve.Case.ID); err != nil {
		return Answer{}, err
	}
	if !resolve.Case.Transfer.IsZero() {
		if resolve.Transfer, err = s.Directory.Transfer(ctx, resolve.Case.Transfer); err != nil {
			return Answer{}, err
		}
	}
	answer, err := Execute(ctx, s, from, resolve, render)
	wanted, unverified := errors.AsType[*domain.UnverifiedError](err)
	if !unverified {
		return answer, err
	}
	if resolve.Evidence, err = s.lookUp(ctx, wanted.Evidence); err != nil {
		return Answer{}, fmt.Errorf("%w: look-up: %w", ports.ErrUnavailable, err)
	}
	return Execute(ctx, s, from, resolve, render)
}

func (s *Service) lookUp(ctx context.Context, evidence domain.Evidence) (*domain.Evidence, error) {
	rail, err := s.rail(evidence.Provider, evidence.Kind)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.Timing.CallTimeout)
	defer cancel()
	evidence.Terms = rail.Terms()
	evidence.Report, err = rail.Lookup(ctx, evidence.Payout)
	if err == nil && evidence.Report.State == domain.PayoutDeferred {
		err = errors.New("the provider put the call off")
	}
	return &evidence, err
}

// Pause stops or resumes calls to a provider, on every instance.
func (s *Service) Pause(ctx context.Context, from Origin, pause domain.Pause, render domain.Renderer[domain.Pause]) (Answer, error) {
	if s.Providers[pause.Provider] == nil {
		return Answer{}, domain.ErrNoProvider
	}
	return Execute(ctx, s, from, pause, render)
}

// Adjust books a top-up of our float at a provider, or a fee that the provider took.
func (s *Service) Adjust(ctx context.Context, from Origin, adjust domain.Adjust, render domain.Renderer[domain.Entry]) (Answer, error) {
	if s.Providers[adjust.Provider] == nil {
		return Answer{}, domain.ErrNoProvider
	}
	return Execute(ctx, s, from, adjust, render)
}
