package postgres

import (
	"context"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
)

// transact runs jobs as one transaction: a round trip to lock and load, the decisions
// in order, and a round trip to write and commit. It leaves each job's outcome on the
// job, to be believed only if the error is nil. It waits for no lock but awaited's,
// and for that one before it holds any other, so it cannot deadlock on customers.
func (s *Store) transact(jobs []*job, awaited *domain.CustomerID) error {
	// The transaction is everybody's, so no one caller's context may end it.
	return transaction(context.Background(), s.writes, func(ctx context.Context, conn *pgx.Conn) error {
		return s.decideAll(ctx, conn, jobs, awaited)
	})
}

func (s *Store) decideAll(ctx context.Context, conn *pgx.Conn, jobs []*job, awaited *domain.CustomerID) error {
	space := workspaces.Get().(*workspace)
	defer space.release()
	snapshot, changes := space.snapshot, &space.changes
	busy, err := load(ctx, conn, snapshot, wantsOf(jobs), awaited)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		if j.decideOn(snapshot, busy) {
			snapshot.Apply(&j.decision.Changes)
			changes.Append(&j.decision.Changes)
		}
	}
	batch := &pgx.Batch{}
	queueWrites(batch, changes)
	// A row lock counts as a write, but a replay for a busy customer has taken none.
	if len(busy) > 0 && slices.ContainsFunc(jobs, func(j *job) bool { return j.blockedOn == nil }) {
		batch.Queue(awaitStandby)
	}
	if err := commitBatch(ctx, conn, batch); err != nil {
		return err
	}
	s.wakeups.signal(changes.Tasks)
	return nil
}

// workspace is a batch's maps and slices. Growing new ones for each batch was a quarter of all allocation.
type workspace struct {
	snapshot *domain.Snapshot
	changes  domain.Changes
}

var workspaces = sync.Pool{New: func() any { return &workspace{snapshot: domain.NewSnapshot(time.Time{})} }}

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
	workspaces.Put(w)
}

// load fills the snapshot, and returns the customers that another transaction has locked.
func load(ctx context.Context, conn *pgx.Conn, snapshot *domain.Snapshot, w *wants, awaited *domain.CustomerID) ([]domain.CustomerID, error) {
	batch := &pgx.Batch{}
	batch.Queue(begin)
	batch.Queue(cachedPlans).Query(func(rows pgx.Rows) error {
		targets := make([]any, len(rows.FieldDescriptions()))
		targets[0] = &snapshot.Now
		_, err := pgx.ForEachRow(rows, targets, func() error { return nil })
		return err
	})
	if awaited != nil {
		batch.Queue(awaitCustomer, *awaited)
	}
	w.queueLoad(batch, snapshot)
	if err := conn.SendBatch(ctx, batch).Close(); err != nil {
		return nil, err
	}

	unlocked := w.unlocked(snapshot)
	if len(unlocked) == 0 {
		return nil, nil
	}
	rows, _ := conn.Query(ctx, findCustomers, unlocked)
	return pgx.CollectRows(rows, pgx.RowTo[domain.CustomerID])
}

// decideOn decides the job unless it has to wait, and reports whether it may have changes.
func (j *job) decideOn(snapshot *domain.Snapshot, busy []domain.CustomerID) (decided bool) {
	j.decision, j.err, j.blockedOn = domain.Decision{}, nil, nil
	if i := slices.IndexFunc(j.needs.Customers, func(c domain.CustomerID) bool { return slices.Contains(busy, c) }); i >= 0 {
		// A key that is already claimed only replays, and that takes no lock.
		if _, claimed := snapshot.Claim(j.needs.Claim); !claimed {
			j.blockedOn = &j.needs.Customers[i]
			return false
		}
	}
	defer func() {
		if cause := recover(); cause != nil {
			j.err, decided = fmt.Errorf("a decision panicked: %v\n%s", cause, debug.Stack()), false
		}
	}()
	j.decision, j.err = j.decide(snapshot)
	return j.err == nil
}
