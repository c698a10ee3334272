package postgres

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/quotes"
)

// chunk bounds the rows of one chore's transaction.
const chunk = 1000

// purgeClaims deletes the expired claims that do not last, and counts all that it found and those that do.
// After any shard it takes the size of a chunk, and the latest time that can be true.
func purgeClaims(t *table[domain.Claim]) string {
	return `WITH expired AS (
			SELECT ctid, lasting FROM ` + t.relation + ` ` + t.whereUnindexed() + expiredFirst(t) + ` FOR UPDATE SKIP LOCKED
		), deleted AS (
			DELETE FROM ` + t.relation + ` ` + t.whereUnindexed() + `ctid = ANY (ARRAY (SELECT ctid FROM expired WHERE NOT lasting))
		)
		SELECT count(*), count(*) FILTER (WHERE lasting) FROM expired`
}

func expiredFirst(t *table[domain.Claim]) string {
	return `expires_at < least(now(), ` + t.parameter(1) + `) ORDER BY expires_at LIMIT ` + t.parameter(0)
}

// emptyClaims takes the body from the oldest lasting claims. That changes their seals, so SQL alone cannot do it.
func (s *Store) emptyClaims(ctx context.Context, t *table[domain.Claim], one shard, n int) error {
	var unopened error
	err := rewriting[domain.Claim]{
		table: t, where: t.where() + `lasting AND ` + expiredFirst(t), args: t.args(one, []any{n, latestTrueTime()}), unlocked: true,
		change: func(_ context.Context, _ *pgx.Conn, c *domain.Claim) error {
			c.Response.Body, c.ExpiresAt = nil, time.Time{}
			return nil
		},
		report: func(_ int, problem error) { unopened = cmp.Or(unopened, problem) },
	}.run(ctx, s)
	return cmp.Or(err, unopened)
}

// Purge implements [ports.Housekeeper]. It works on one shard until that is done, and then gives the next its turn.
func (s *Store) Purge(ctx context.Context) (more bool, err error) {
	up, err := s.reachable()
	if len(up) == 0 {
		return false, err
	}
	one := up[s.purgeTurn.Load()%int64(len(up))]
	tables := s.claimTables()
	lasting := make([]int, len(tables))
	batch := s.newBatch(cachedPlans)
	for i, t := range tables {
		each(batch, func(n *int) []any { return []any{n, &lasting[i]} }, func(n int) { more = more || n == chunk },
			purgeClaims(t), t.args(one, []any{chunk, latestTrueTime()})...)
	}
	batch.Queue(purgeQuotes, one, chunk, latestTrueTime(), quotes.KeptFor).Exec(func(deleted pgconn.CommandTag) error {
		more = more || deleted.RowsAffected() == chunk
		return nil
	})
	err = s.send(ctx, batch)
	for i := 0; err == nil && i < len(tables); i++ {
		if lasting[i] > 0 {
			err = s.emptyClaims(ctx, tables[i], one, lasting[i])
		}
	}
	if more = more && err == nil; !more {
		s.purgeTurn.Add(1)
	}
	return more, err
}

// guardedName marks a transaction of ours for as long as it lasts.
const guardedName = "sendonce transaction"

// A client that dies partway through a batch's bytes leaves the server neither idle nor in a
// statement, and before PostgreSQL 17 no timeout covers that.
const evictStalled = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
	WHERE datname = current_database() AND usename = current_user AND application_name = '` + guardedName + `'
	AND wait_event IN ('ClientRead', 'ClientWrite') AND xact_start < now() - interval '4s'`

// Evict implements [ports.Housekeeper].
func (s *Store) Evict(ctx context.Context) (more bool, err error) {
	batch := s.newBatch(cachedPlans)
	batch.Queue(evictStalled)
	return false, s.send(ctx, batch)
}
