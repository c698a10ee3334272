package provider

import (
	"context"
	"time"
)

// Wait pauses for d, or until ctx ends.
func Wait(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
