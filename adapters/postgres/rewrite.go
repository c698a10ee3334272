package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
)

// rewriteChunk bounds the rows of one rewriting transaction, and so how long their customers wait.
const rewriteChunk = 250

// rewriting changes some rows of a table with seals, outside any command: to seal them, purge them or erase them.
type rewriting[T any] struct {
	table *table[T]
	// where picks the rows, and is all that follows the table's name.
	where string
	args  []any
	// unlocked is for rows that no command changes, whose owners need not be locked.
	unlocked bool
	// only narrows that by what SQL cannot see. It may be nil.
	only func(*T) bool
	// change may be nil, which seals each row again under the current key.
	change func(context.Context, *pgx.Conn, *T) error
	// report is told of each chunk, and of each row that is left alone because it cannot be opened. It may be nil.
	report func(rows int, unopened error)
}

// run rewrites every row in small transactions, so that it can be stopped and run again at any point.
func (r rewriting[T]) run(ctx context.Context, s *Store) error {
	var chunk []T
	err := stream(ctx, s, r.table.targets, func(row T, unopened error) error {
		if unopened != nil {
			r.tell(0, unopened)
		} else if r.only == nil || r.only(&row) {
			chunk = append(chunk, row)
		}
		if len(chunk) < rewriteChunk {
			return nil
		}
		defer func() { chunk = chunk[:0] }()
		return r.rewrite(ctx, s, chunk)
	}, r.table.selectAll+r.where, r.args...)
	if err != nil || len(chunk) == 0 {
		return err
	}
	return r.rewrite(ctx, s, chunk)
}

func (r rewriting[T]) tell(rows int, unopened error) {
	if r.report != nil {
		r.report(rows, unopened)
	}
}

// rewrite takes a transaction for each shard that has owners of the rows.
func (r rewriting[T]) rewrite(ctx context.Context, s *Store, chunk []T) error {
	if r.table.owner == nil {
		return r.rewriteIn(ctx, s, s.shards.of(domain.House), chunk)
	}
	for one, rows := range byShard(s.shards, chunk, r.table.owner) {
		if err := r.rewriteIn(ctx, s, one, rows); err != nil {
			return err
		}
	}
	return nil
}

// rewriteIn reads the rows again under their owners' locks, since a command may have changed them, and writes them back.
func (r rewriting[T]) rewriteIn(ctx context.Context, s *Store, one shard, chunk []T) (err error) {
	t := r.table
	var owners []domain.CustomerID
	for i := 0; t.owner != nil && !r.unlocked && i < len(chunk); i++ {
		owners = append(owners, *t.owner(&chunk[i]))
	}
	attempt := func(ctx context.Context, conn *pgx.Conn) error {
		var rows []T
		u := &unit{Store: s, batch: s.newBatch(freshPlans), locking: shards{one}, wroteShared: !t.sharded}
		u.holdShards()
		u.await(owners)
		each(u.batch, t.targets, appendTo(&rows), t.selectAll+t.where()+`(`+t.key.names+`) IN (`+t.key.unnestOf(everyColumn)+`) FOR NO KEY UPDATE`,
			t.args(one, t.key.arrays(chunk))...)
		err := u.flush(ctx, conn)
		for i := 0; err == nil && r.change != nil && i < len(rows); i++ {
			err = r.change(ctx, conn, &rows[i])
		}
		if err != nil {
			return err
		}
		u.batch.Queue(t.updateOf(everyColumn), t.args(one, t.sealedArrays(s.vault, rows))...)
		if t.afterWriting != nil {
			t.afterWriting(u, rows)
		}
		u.includeCoordinator()
		return commitBatch(ctx, conn, u.batch)
	}
	// A busy customer's lock can take a few tries.
	for range 40 {
		if err = transaction(ctx, s.writes, attempt); sqlState(err) != lockNotAvailable && sqlState(err) != deadlockDetected {
			break
		}
	}
	if err != nil {
		return s.unavailable(err)
	}
	r.tell(len(chunk), nil)
	return nil
}
