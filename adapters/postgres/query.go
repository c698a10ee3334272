package postgres

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const (
	uniqueViolation     = "23505"
	readOnlyTransaction = "25006"
	deadlockDetected    = "40P01"
	undefinedTable      = "42P01"
	diskFull            = "53100"
	lockNotAvailable    = "55P03"
)

func sqlState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return ""
}

// transactionTimeout bounds a transaction from our side, for when the server cannot be heard.
const transactionTimeout = 5 * time.Second

// guards opens every transaction. The settings are local to it, so they depend on no server
// default and survive a pooler. The idle timeout is what frees a frozen instance's locks.
const guards = `SELECT clock_timestamp(),
	set_config('lock_timeout', '250ms', true),
	set_config('statement_timeout', '4s', true),
	set_config('idle_in_transaction_session_timeout', '3s', true),
	CASE WHEN current_setting('transaction_timeout', true) IS NOT NULL THEN set_config('transaction_timeout', '5s', true) END,
	CASE WHEN current_setting('synchronous_commit') <> 'remote_apply' THEN set_config('synchronous_commit', 'on', true) END,
	set_config('application_name', '` + guardedName + `', true),
	set_config('client_min_messages', 'warning', true),
	set_config('jit', 'off', true),
	set_config('enable_seqscan', 'off', true),
	set_config('enable_bitmapscan', 'off', true)`

// How statements are planned. With scans ruled out above, a plan cached while a table
// was empty is still right when it is full, provided that only one index could serve it.
const (
	cachedPlans = guards + `, set_config('plan_cache_mode', 'force_generic_plan', true)`
	freshPlans  = guards + `, set_config('plan_cache_mode', 'force_custom_plan', true)`
)

const begin = `BEGIN ISOLATION LEVEL READ COMMITTED`

// newBatch starts a transaction that send runs and commits in one round trip.
func (s *Store) newBatch(plans string) *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(begin)
	batch.Queue(plans)
	if s.clustered {
		batch.Queue(reachWorkers)
	}
	return batch
}

// transaction lends a connection for a bounded time, and rolls back what use leaves open.
func transaction(ctx context.Context, pool *pgxpool.Pool, use func(context.Context, *pgx.Conn) error) error {
	ctx, cancel := context.WithTimeout(ctx, transactionTimeout)
	defer cancel()
	return pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		err := use(ctx, conn.Conn())
		if err != nil && conn.Conn().PgConn().TxStatus() != 'I' {
			_, _ = conn.Exec(ctx, `ROLLBACK`) // If this fails too, the pool drops the connection.
		}
		return err
	})
}

func (s *Store) send(ctx context.Context, batch *pgx.Batch) error {
	if err := s.outages.checkBatch(batch); err != nil {
		return err
	}
	if _, browsing := ports.Browser(ctx); browsing {
		select {
		case s.browsers <- struct{}{}:
			defer func() { <-s.browsers }()
		case <-time.After(transactionTimeout):
			return ports.ErrOverloaded
		case <-ctx.Done():
			return s.unavailable(ctx.Err())
		}
	}
	err := transaction(ctx, s.pool, func(ctx context.Context, conn *pgx.Conn) error {
		if deadline, _ := ctx.Deadline(); s.clustered {
			// A caller who hangs up would cost the connection. A new one is so dear
			// on a cluster that more callers would then give up, and it would not recover.
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(context.WithoutCancel(ctx), deadline)
			defer cancel()
		}
		return commitBatch(ctx, conn, batch)
	})
	if err != nil {
		return s.unavailable(err)
	}
	return nil
}

func sendOn(ctx context.Context, pool *pgxpool.Pool, batch *pgx.Batch) error {
	return transaction(ctx, pool, func(ctx context.Context, conn *pgx.Conn) error { return commitBatch(ctx, conn, batch) })
}

// each queues a query, and hands its rows to take when the batch is sent. A row that cannot be opened fails the batch.
func each[T any](batch *pgx.Batch, targets func(*T) []any, take func(T), sql string, args ...any) {
	eachOrBroken(batch, targets, take, nil, sql, args...)
}

// eachOrBroken is [each], but hands a row that cannot be opened to broken.
func eachOrBroken[T any](batch *pgx.Batch, targets func(*T) []any, take func(T), broken func(T, error), sql string, args ...any) {
	batch.Queue(sql, args...).Query(func(rows pgx.Rows) error {
		return scan(rows, targets, func(row T, unopened error) error {
			switch {
			case unopened == nil:
				take(row)
			case broken == nil:
				return unopened
			default:
				broken(row, unopened)
			}
			return nil
		})
	})
}

// scan hands each row to take, with the error of any seal in it that does not open.
func scan[T any](rows pgx.Rows, targets func(*T) []any, take func(row T, unopened error) error) error {
	var row, zero T
	scanned := targets(&row)
	var unopened error
	for _, target := range scanned {
		if seal, isSeal := target.(opener); isSeal {
			seal.divert(&unopened)
		}
	}
	_, err := pgx.ForEachRow(rows, scanned, func() error {
		err := take(row, unopened)
		row, unopened = zero, nil
		return err
	})
	return err
}

func appendTo[T any](rows *[]T) func(T) { return func(row T) { *rows = append(*rows, row) } }

func scalar[T any](value *T) []any { return []any{value} }

// list runs a query whose best plan may depend on its arguments.
func list[T any](ctx context.Context, s *Store, targets func(*T) []any, sql string, args ...any) ([]T, error) {
	var rows []T
	batch := s.newBatch(freshPlans)
	each(batch, targets, appendTo(&rows), sql, args...)
	err := s.send(ctx, batch)
	return rows, err
}

// find reads one row by a key.
func find[T any](ctx context.Context, s *Store, t *table[T], missing error, where string, args ...any) (found T, _ error) {
	batch := s.newBatch(cachedPlans)
	each(batch, t.targets, func(row T) { found, missing = row, nil }, t.selectAll+where, args...)
	if err := s.send(ctx, batch); err != nil {
		return found, err
	}
	return found, missing
}

// findAnywhere reads one row by an id that does not tell its shard. The condition takes the id as $2.
func findAnywhere[T any](ctx context.Context, s *Store, t *table[T], missing error, condition string, id domain.ID) (found T, _ error) {
	err := s.searchShards(ctx, missing, func(batch *pgx.Batch, some shards, hit *bool) {
		each(batch, t.targets, func(row T) { found, *hit = row, true }, t.selectAll+`WHERE shard = ANY ($1) AND `+condition, some, uuidOf(id))
	})
	return found, err
}

// searchShards searches a browsing customer's own shard, and then every shard that is up, until there is a hit.
func (s *Store) searchShards(ctx context.Context, missing error, queue func(batch *pgx.Batch, some shards, hit *bool)) error {
	up, unsure := s.reachable()
	searches := []shards{up}
	if customer, _ := ports.Browser(ctx); customer != domain.House && len(s.shards) > 1 {
		searches = []shards{s.shards.having(customer), up}
	}
	for _, some := range searches {
		var hit bool
		batch := s.newBatch(cachedPlans)
		queue(batch, some, &hit)
		if err := s.send(ctx, batch); err != nil || hit {
			return err
		}
	}
	return cmp.Or(unsure, missing)
}
