package postgres

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/records"
)

// maxLoads bounds the round trips in which a transaction loads what its decisions turn out to read.
const maxLoads = 16

// unit is one transaction that writes records.
type unit struct {
	*Store
	// batch is what will be sent next.
	batch    *pgx.Batch
	snapshot *domain.Snapshot
	// locking has the shards in which it may lock customers.
	locking shards
	// number is taken after the unit's last lock, so two units about one customer have theirs in order.
	number int64
	// erased lists its customers for whom no personal data may be stored.
	erased []domain.CustomerID
	// wroteShared is set once it has written a table that has no shards.
	wroteShared bool
}

// snapshots are reused, because growing new maps for each batch was a quarter of all allocation.
var snapshots = sync.Pool{New: func() any { return domain.NewSnapshot() }}

func takeSnapshot() *domain.Snapshot {
	s := snapshots.Get().(*domain.Snapshot)
	s.Reset()
	*s = domain.Snapshot{Workspace: s.Workspace}
	return s
}

// transact runs jobs of the same shards as one transaction: a round trip to lock and load, the decisions
// in order, and a round trip to write and commit. It leaves each job's outcome on the
// job, to be believed only if the error is nil. It waits only for the awaited customers, in the
// order of their shards and ids and before it holds any other, so it cannot deadlock on customers.
func (s *Store) transact(jobs []*job, awaited []domain.CustomerID) error {
	// The transaction is everybody's, so no one caller's context may end it.
	return transaction(context.Background(), s.writes, func(ctx context.Context, conn *pgx.Conn) error {
		u := &unit{Store: s, batch: &pgx.Batch{}, snapshot: takeSnapshot(), locking: jobs[0].shards}
		defer snapshots.Put(u.snapshot)
		u.begin()
		u.await(awaited)
		if err := u.decideAll(ctx, conn, jobs); err != nil {
			return err
		}
		// COMMIT travels with the writes, so every guard is a constraint that raises, and never a row count.
		u.queueWrites()
		u.includeCoordinator()
		// A row lock counts as a write, but a replay for a busy customer has taken none.
		if u.snapshot.AnyBusy() && slices.ContainsFunc(jobs, func(j *job) bool { return j.blockedOn == nil }) {
			awaitStandbys(u.batch, u.locking)
		}
		if err := commitBatch(ctx, conn, u.batch); err != nil {
			return err
		}
		s.signal(domain.Tasks.Written(u.snapshot))
		return nil
	})
}

// decideAll decides each job. One that reads what it did not announce is decided after the others.
func (u *unit) decideAll(ctx context.Context, conn *pgx.Conn, jobs []*job) error {
	for loads := 0; len(jobs) > 0 && loads < maxLoads; loads++ {
		for _, j := range jobs {
			u.snapshot.Want(j.Reads)
		}
		if err := u.load(ctx, conn); err != nil {
			return err
		}
		var again []*job
		for _, j := range jobs {
			if !u.decide(j) {
				again = append(again, j)
			}
		}
		jobs = again
	}
	return nil
}

// decide decides the job, or finds that it must wait for a customer who is busy or in another
// shard. So no job makes the others depend on a second worker. It reports false if more must be loaded first.
func (u *unit) decide(j *job) bool {
	s := u.snapshot
	j.blockedOn = nil
	j.decision, j.err = s.Run(j.Decide)
	unread, stopped := errors.AsType[*records.UnreadError](j.err)
	if !stopped {
		return true
	}
	for _, customer := range records.Owners[domain.CustomerID](unread.Reads) {
		if s.Busy(string(customer)) || !slices.Contains(u.locking, u.shards.of(customer)) {
			j.blockedOn = &customer
		}
	}
	j.Reads = append(slices.Clip(j.Reads), unread.Reads...)
	j.shards = u.shards.having(records.Owners[domain.CustomerID](j.Reads)...)
	return j.blockedOn != nil
}
