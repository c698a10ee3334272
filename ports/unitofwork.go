package ports

import (
	"context"
	"errors"

	"github.com/sendonce/sendonce/domain"
)

// UnitOfWork is the one way that anything about money is written.
type UnitOfWork interface {
	// Do loads needs, calls decide and commits what it returns. Calls that share a
	// customer or a key behave as if run in turn. decide is pure and may run again.
	// A nil error means durable.
	Do(ctx context.Context, needs domain.Needs, decide domain.DecideFunc) (domain.Decision, error)
}

// Why work was not seen through. After each, the same request may be made again.
var (
	// ErrBusy means that the customer stayed locked by other work. This call wrote nothing.
	ErrBusy = errors.New("the customer is busy with another request")
	// ErrOverloaded means that too much work is waiting. This call wrote nothing.
	ErrOverloaded = errors.New("too much work is waiting")
	// ErrUnavailable means that something we depend on did not answer. The outcome is unknown.
	ErrUnavailable = errors.New("a service that we depend on is unavailable")
)

// Retryable reports whether err is one of those.
func Retryable(err error) bool {
	return errors.Is(err, ErrBusy) || errors.Is(err, ErrOverloaded) || errors.Is(err, ErrUnavailable)
}
