package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const (
	workerActor domain.Actor = "worker"
	// unfundedRest spares a provider the whole queue while our float is empty.
	unfundedRest = 5 * time.Second
	recordRetry  = 250 * time.Millisecond
)

var (
	errTooLate = errors.New("the deadline passed before the call began")
	errNoCall  = errors.New("the turn made no call")
	errNoUse   = errors.New("the call got nowhere")
)

// turn is one worker's go at one task.
type turn struct {
	domain.Task
	gate *gate
	log  *zap.Logger
	// probe is set when the turn alone decides whether the breaker closes.
	probe bool
	// health is what the turn tells the breaker: how its last call went.
	health error
}

// call makes one outside call by a deadline. A panic in an adapter is an error like any other.
func call[R any](ctx context.Context, t *turn, deadline time.Time, ask func(context.Context) (R, error)) (result R, err error) {
	if !time.Now().Before(deadline) {
		return result, errTooLate
	}
	if !errors.Is(t.health, errNoCall) {
		// The lease paid for the turn's first call only.
		t.gate.spend(1)
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the adapter panicked: %v", cause)
		}
		if t.health = err; err != nil {
			result = *new(R)
			t.log.Warn("call failed", zap.Stringer("subject", t.Subject), zap.Int("tries", t.Tries), zap.Error(err))
		}
	}()
	return ask(ctx)
}

// heed slows the whole queue down when a report is about the provider rather than the payout.
func (t *turn) heed(report domain.PayoutReport) {
	switch {
	case report.State == domain.PayoutUnfunded:
		t.log.Error("our float is empty; payouts wait", zap.String("reason", report.Reason))
		t.gate.rest(max(report.RetryAfter, unfundedRest))
	case report.RetryAfter > 0:
		t.gate.rest(report.RetryAfter)
	case report.State == domain.PayoutDeferred && !errors.Is(t.health, errNoCall):
		t.log.Warn("call put off", zap.Stringer("subject", t.Subject), zap.String("reason", report.Reason))
		t.health = errNoUse
	}
}

// record runs a worker's command. Once a call has been made it keeps trying for a while,
// since an answer that is dropped here can only be had again by a look-up, if at all.
func record[R any](ctx context.Context, s *Service, t *turn, command domain.Command[R]) (R, error) {
	giveUpAt := time.Now().Add(s.Timing.Lease() - s.Timing.CallTimeout)
	for {
		result, err := run(ctx, s, workerActor, t.Customer, command)
		if !ports.Retryable(err) || errors.Is(t.health, errNoCall) || time.Now().After(giveUpAt) {
			return result, err
		}
		time.Sleep(recordRetry)
	}
}
