package postgres

import (
	"context"
	"reflect"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
)

// workspace is a batch's maps and slices. Growing new ones for each batch was a quarter of all allocation.
type workspace struct {
	snapshot *domain.Snapshot
	wallets  places
	changes  domain.Changes
}

var workspaces = sync.Pool{New: func() any { return &workspace{snapshot: domain.NewSnapshot(time.Time{}), wallets: places{}} }}

// release empties every map and slice by reflection, so that a field added later cannot leak into the next batch.
func (w *workspace) release() {
	for _, part := range []any{w.snapshot, &w.changes} {
		for _, field := range reflect.ValueOf(part).Elem().Fields() {
			switch field.Kind() {
			case reflect.Map:
				field.Clear()
			case reflect.Slice:
				field.SetLen(0)
			default:
				field.SetZero()
			}
		}
	}
	clear(w.wallets)
	workspaces.Put(w)
}

// load fills the snapshot, and returns the customers that another transaction has locked.
func (w *workspace) load(ctx context.Context, conn *pgx.Conn, wanted *wants, awaited *domain.CustomerID) ([]domain.CustomerID, error) {
	batch := &pgx.Batch{}
	batch.Queue(begin)
	batch.Queue(cachedPlans).Query(func(rows pgx.Rows) error {
		targets := make([]any, len(rows.FieldDescriptions()))
		targets[0] = &w.snapshot.Now
		_, err := pgx.ForEachRow(rows, targets, func() error { return nil })
		return err
	})
	if awaited != nil {
		batch.Queue(awaitCustomer, *awaited)
	}
	wanted.queueLoad(batch, w.snapshot, w.wallets)
	if err := conn.SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}

	unlocked := wanted.unlocked(w.snapshot)
	if len(unlocked) == 0 {
		return nil, nil
	}
	rows, _ := conn.Query(ctx, findCustomers, unlocked)
	return pgx.CollectRows(rows, pgx.RowTo[domain.CustomerID])
}
