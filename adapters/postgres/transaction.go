package postgres

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"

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
	busy, err := space.load(ctx, conn, wantsOf(jobs), awaited)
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
	queueWrites(batch, changes, space.wallets)
	// A row lock counts as a write, but a replay for a busy customer has taken none.
	if len(busy) > 0 && slices.ContainsFunc(jobs, func(j *job) bool { return j.blockedOn == nil }) {
		batch.Queue(awaitStandby)
	}
	lendSendBuffer(conn)
	if err := commitBatch(ctx, conn, batch); err != nil {
		return err
	}
	s.wakeups.signal(changes.Tasks)
	return nil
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
