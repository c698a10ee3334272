package ports

import (
	"context"

	"github.com/sendonce/sendonce/domain"
)

// Monitor is told what happens, for metrics and traces. No method may block.
type Monitor interface {
	// Answered counts a keyed request by its row of the outcome table.
	Answered(operation domain.Operation, outcome domain.Outcome)
	// Committed counts a transaction by the number of requests that shared it.
	Committed(requests int)
	// Trace names the request being served, for the tasks that it queues. It may be empty.
	Trace(ctx context.Context) string
	// Calling starts a call to a task's provider, and done ends it.
	Calling(ctx context.Context, task domain.Task, call domain.CallKind) (_ context.Context, done func(domain.PayoutState))
}

// Unmonitored is a [Monitor] that keeps nothing.
type Unmonitored struct{}

// Answered implements [Monitor].
func (Unmonitored) Answered(domain.Operation, domain.Outcome) {}

// Committed implements [Monitor].
func (Unmonitored) Committed(int) {}

// Trace implements [Monitor].
func (Unmonitored) Trace(context.Context) string { return "" }

// Calling implements [Monitor].
func (Unmonitored) Calling(ctx context.Context, _ domain.Task, _ domain.CallKind) (context.Context, func(domain.PayoutState)) {
	return ctx, func(domain.PayoutState) {}
}
