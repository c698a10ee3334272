package app

import (
	"errors"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/sendonce/sendonce/domain"
)

const (
	// tripAfter is high enough that a few bad payouts among good ones never open the breaker.
	tripAfter  = 20
	probeEvery = 2 * time.Second
)

// gate decides how much work a queue may start. It is asked before tasks are leased,
// so while a provider is down or busy its transfers stay pending, and can be cancelled.
type gate struct {
	limiter *rate.Limiter
	breaker *gobreaker.TwoStepCircuitBreaker[struct{}]

	mu        sync.Mutex
	restUntil time.Time
}

func newGate(callsPerSecond float64, log *zap.Logger) *gate {
	g := &gate{breaker: gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:       probeEvery,
		ReadyToTrip:   func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= tripAfter },
		IsExcluded:    func(err error) bool { return errors.Is(err, errNoCall) },
		OnStateChange: func(_ string, _, to gobreaker.State) { log.Warn("breaker changed", zap.Stringer("state", to)) },
	})}
	if callsPerSecond > 0 {
		g.limiter = rate.NewLimiter(rate.Limit(callsPerSecond), max(int(callsPerSecond), 1))
	}
	return g
}

// room is how many of the wanted turns may start now.
func (g *gate) room(wanted int) int {
	switch state := g.breaker.State(); {
	case g.resting() > 0 || state == gobreaker.StateOpen:
		return 0
	case state == gobreaker.StateHalfOpen:
		counts := g.breaker.Counts()
		wanted = min(wanted, 1-int(counts.Requests-counts.TotalExclusions))
	}
	if g.limiter != nil {
		wanted = min(wanted, int(g.limiter.Tokens()))
	}
	return max(wanted, 0)
}

// spend counts calls against the rate limit. It may go into debt, which later turns wait out.
func (g *gate) spend(calls int) {
	if g.limiter != nil {
		g.limiter.ReserveN(time.Now(), calls)
	}
}

func (g *gate) rest(wait time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if until := time.Now().Add(min(wait, domain.MaxBackoff)); until.After(g.restUntil) {
		g.restUntil = until
	}
}

func (g *gate) resting() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	return max(time.Until(g.restUntil), 0)
}
