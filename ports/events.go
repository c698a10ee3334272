package ports

import (
	"context"

	"github.com/sendonce/sendonce/domain"
)

// EventFeed is every committed event, in one order that never changes.
type EventFeed interface {
	// Events runs oldest first. Its page always has a cursor to resume from.
	Events(ctx context.Context, page PageRequest) (Page[domain.Event], error)
	Event(ctx context.Context, id string) (domain.Event, error)
	// QueueDeliveries adds a task for each of the next events that has had none.
	QueueDeliveries(ctx context.Context) (more bool, err error)
}

// EventSender delivers an event to the team's backend. After an error it is asked again.
type EventSender interface {
	Deliver(ctx context.Context, e domain.Event) error
}
