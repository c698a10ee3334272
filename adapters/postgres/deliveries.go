package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/delivery"
	"github.com/sendonce/sendonce/ports"
)

var insertDeliveries = tasks.inserter()

// QueueDeliveries implements [ports.EventFeed].
func (s *Store) QueueDeliveries(ctx context.Context) (more bool, err error) {
	stored, err := list(ctx, s, scalar[string], `SELECT cursor FROM delivery_cursor`)
	if err != nil {
		return false, err
	}
	after, err := ports.ParseCursor(stored[0])
	if err != nil {
		return false, err
	}
	page, err := s.Events(ctx, domain.House, ports.PageRequest{After: after, Limit: chunk})
	if err != nil || len(page.Items) == 0 {
		return false, err
	}
	deliveries := make([]domain.Task, len(page.Items))
	for i, event := range page.Items {
		deliveries[i] = delivery.Task(event)
	}
	err = transaction(ctx, s.pool, func(ctx context.Context, conn *pgx.Conn) error {
		u := &unit{Store: s, batch: s.newBatch(cachedPlans), wroteShared: true}
		// Of the instances that read the same page, only the one that moves the cursor queues it.
		var moved bool
		each(u.batch, scalar, func(bool) { moved = true }, `UPDATE delivery_cursor SET cursor = $2 WHERE cursor = $1 RETURNING true`, stored[0], page.Next.String())
		u.takeNumber()
		if err := u.flush(ctx, conn); err != nil {
			return err
		}
		if moved {
			insertDeliveries.queue(u, deliveries)
			u.includeCoordinator()
		}
		return commitBatch(ctx, conn, u.batch)
	})
	if err != nil {
		return false, s.unavailable(err)
	}
	s.signal(deliveries)
	return len(deliveries) == chunk, nil
}
