package postgres

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const (
	leasedRows = ` WHERE ` + inShard + ` AND ctid = ANY (ARRAY (
		SELECT (SELECT ctid FROM outbox WHERE shard = $1 AND queue = q AND line = '' AND due_at = d AND serial = s)
		FROM unnest($2::text[], $3::timestamptz[], $4::bigint[]) AS leased (q, d, s)))`
	deleteTasks = `DELETE FROM outbox` + leasedRows
	// Citus lets a column meet only immutable functions in a SET, and adding to a time is one only without a zone.
	postponeTasks = `UPDATE outbox SET due_at =
		timezone('UTC', timezone('UTC', least(now(), $6)) + ($5::interval[])[array_position($4, serial)])` + leasedRows
)

// Outbox implements [ports.Outbox].
type Outbox struct {
	store   *Store
	leasers sync.Map
}

// NewOutbox returns the store's outbox.
func NewOutbox(store *Store) *Outbox { return &Outbox{store: store} }

// Lease implements [ports.Outbox].
func (o *Outbox) Lease(ctx context.Context, queue domain.Queue, limit int, lease time.Duration) ([]domain.Task, error) {
	return o.lease(ctx, queue, leaseRequest{limit: limit, length: lease})
}

// LeaseDespitePause implements [ports.Outbox].
func (o *Outbox) LeaseDespitePause(ctx context.Context, queue domain.Queue, limit int, lease time.Duration) ([]domain.Task, error) {
	return o.lease(ctx, queue, leaseRequest{limit: limit, length: lease, despitePause: true})
}

func (o *Outbox) leaser(queue domain.Queue, one shard) *leaser {
	known, _ := o.leasers.LoadOrStore([2]any{queue, one}, &leaser{store: o.store, queue: queue, shard: one})
	return known.(*leaser)
}

// Finish implements [ports.Outbox].
func (o *Outbox) Finish(ctx context.Context, results []ports.TaskResult) (err error) {
	for one, results := range byShard(o.store.shards, results, func(r *ports.TaskResult) *domain.CustomerID { return &r.Task.Customer }) {
		err = cmp.Or(err, o.finish(ctx, one, results))
	}
	return err
}

func (o *Outbox) finish(ctx context.Context, one shard, results []ports.TaskResult) error {
	var done, later struct {
		queues  []string
		dues    []time.Time
		serials []int64
		waits   []time.Duration
	}
	for _, result := range results {
		group := &later
		if result.Wait == 0 {
			group = &done
		}
		group.queues = append(group.queues, string(result.Task.Queue))
		group.dues = append(group.dues, result.Task.Due)
		group.serials = append(group.serials, result.Task.Serial)
		group.waits = append(group.waits, result.Wait)
	}
	batch := o.store.newBatch(cachedPlans)
	if len(done.serials) > 0 {
		batch.Queue(deleteTasks, one, done.queues, done.dues, done.serials)
	}
	if len(later.serials) > 0 {
		batch.Queue(postponeTasks, one, later.queues, later.dues, later.serials, later.waits, latestTrueTime())
	}
	return o.store.send(ctx, batch)
}

// Wakeups implements [ports.Outbox].
func (o *Outbox) Wakeups(queue domain.Queue) <-chan struct{} { return o.store.rotaOf(queue).wakeup }
