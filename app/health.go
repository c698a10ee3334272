package app

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/routing"
)

// unfundedRest is how long a provider is spared payouts as large as one that it had no float for.
const unfundedRest = 5 * time.Second

// payoutHealth is what this instance's last payouts showed of a provider.
type payoutHealth struct {
	// failed is the payout of the last call, if that got nowhere.
	failed atomic.Pointer[domain.Payout]

	mu sync.Mutex
	// unfunded is replaced and never changed, because decisions read it.
	unfunded   map[domain.Currency]int64
	unfundedAt time.Time
}

// note takes in the answer to a call.
func (h *payoutHealth) note(payout domain.Payout, state domain.PayoutState, gotNowhere bool) {
	if gotNowhere {
		h.failed.Store(new(payout))
	} else {
		h.failed.Store(nil)
	}
	if state != domain.PayoutUnfunded {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	unfunded := map[domain.Currency]int64{}
	if time.Since(h.unfundedAt) < unfundedRest {
		maps.Copy(unfunded, h.unfunded)
	}
	if smallest, has := unfunded[payout.Amount.Currency]; !has || payout.Amount.Minor < smallest {
		unfunded[payout.Amount.Currency] = payout.Amount.Minor
		h.unfunded, h.unfundedAt = unfunded, time.Now()
	}
}

func (s *Service) health(provider domain.ProviderName) routing.Health {
	t := s.throttle(provider)
	health := routing.Health{Provider: provider, Obstacle: string(t.obstacle()), Failing: t.payouts.failed.Load() != nil}
	t.payouts.mu.Lock()
	defer t.payouts.mu.Unlock()
	if time.Since(t.payouts.unfundedAt) < unfundedRest {
		health.Unfunded = t.payouts.unfunded
	}
	return health
}

// healthFor is the health of a task's provider and of its alternatives.
func (s *Service) healthFor(t *leasedTask) []routing.Health {
	provider := domain.ProviderName(t.Queue)
	all := []routing.Health{s.health(provider)}
	// A task that the breaker has let through makes its call.
	all[0].Obstacle = string(t.obstacle)
	for _, other := range s.network().Alternatives(provider) {
		all = append(all, s.health(other))
	}
	return all
}

// hasDetour reports whether some of a provider's payouts could move to another now.
func (s *Service) hasDetour(provider domain.ProviderName) bool {
	return slices.ContainsFunc(s.network().Alternatives(provider), func(other domain.ProviderName) bool { return s.health(other).Up() })
}

// probe asks a failing provider about a reference that was never sent. Until it answers, no payout is
// moved to it and its breaker lets none through: a send to a dead provider would have to stay there.
func (s *Service) probe(ctx context.Context, provider domain.ProviderName) {
	t := s.throttle(provider)
	failed := t.payouts.failed.Load()
	if failed == nil || t.paused.Load() || t.resting() || t.breaker.State() == gobreaker.StateClosed && len(s.network().Alternatives(provider)) == 0 {
		return
	}
	payout := *failed
	payout.Reference = payout.Reference.Derive("probe")
	report, err := inBackground(ctx, s, provider, func(ctx context.Context) (domain.PayoutReport, error) {
		rail, err := s.rail(provider, domain.BankPayout)
		if err != nil {
			return domain.PayoutReport{}, err
		}
		return rail.Lookup(ctx, payout)
	})
	if err == nil && report.State != domain.PayoutDeferred {
		t.payouts.failed.CompareAndSwap(failed, nil)
	}
}

// keepProbing probes a provider whenever it is failing, until ctx ends.
func (s *Service) keepProbing(ctx context.Context, provider domain.ProviderName) {
	for {
		select {
		case <-time.After(probeEvery):
			s.probe(ctx, provider)
		case <-ctx.Done():
			return
		}
	}
}
