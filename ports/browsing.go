package ports

import (
	"context"

	"github.com/sendonce/sendonce/domain"
)

type browsingKey struct{}

// Browsing marks the reads of a caller who only looks, for one customer or for the house. A store gives such reads a
// share of its connections, so that no work that moves money waits behind them. It looks for an id among that customer's first.
func Browsing(ctx context.Context, customer domain.CustomerID) context.Context {
	return context.WithValue(ctx, browsingKey{}, customer)
}

// Browser returns the customer that [Browsing] gave, and reports whether it marked the context.
func Browser(ctx context.Context) (customer domain.CustomerID, browsing bool) {
	customer, browsing = ctx.Value(browsingKey{}).(domain.CustomerID)
	return customer, browsing
}
