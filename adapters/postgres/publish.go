package postgres

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
)

// Publishing has two steps, so that no transaction writes both a shard and the feed. The first gives commits their
// places in the feed, and can be repeated. The second adds them to their shard's totals, and deletes them.

// publishChunk is smaller than chunk, since each commit may hold hundreds of events.
const publishChunk = 200

// takeTurn is where every reader of the feed queues, which can take longer than a customer's lock may.
const takeTurn = `SELECT set_config('lock_timeout', '0', true), pg_advisory_xact_lock(hashtext('sendonce publish'))`

// Publishers take turns, and each sees only what has committed, so positions become
// visible in order. Two commits about one customer took their ids in order, under its lock.
// Positions keep up with the clock, so a restored database never gives out one that a cursor has passed.
const placeCommits = `WITH waiting AS MATERIALIZED (
		SELECT id, shard, (SELECT customer_id FROM commit_events WHERE shard = c.shard AND shard = ANY ($1) AND commit_id = c.id) AS customers
		FROM commits c WHERE shard = ANY ($1) ORDER BY id LIMIT $2
	), placed AS (
		INSERT INTO feed (position, commit_id, shard, customers)
		SELECT greatest((SELECT max(position) FROM feed), (extract(epoch FROM least(now(), $3)) * 1e6)::bigint) + row_number() OVER (ORDER BY id, shard),
			id, shard, customers
		FROM waiting WHERE customers IS NOT NULL
		ON CONFLICT (commit_id, shard) DO NOTHING
	)
	SELECT shard, id FROM waiting`

// Each of these takes a shard and some of its commits. The lock leaves only those that nobody else has added to the totals.
var retireCommits = []string{
	`SELECT FROM commits WHERE shard = $1 AND id = ANY ($2) ORDER BY id FOR UPDATE`,

	`INSERT INTO daily_flows AS total (shard, day, currency, debit, credit, amount)
	SELECT shard, day, currency, debit, credit, sum(amount) FROM commits, ` + flowColumns + `
	WHERE shard = $1 AND id = ANY ($2) GROUP BY 1, 2, 3, 4, 5
	ON CONFLICT (day, currency, debit, credit, shard) DO UPDATE SET amount = total.amount + excluded.amount`,

	`INSERT INTO hourly_activity AS total (shard, hour, type, currency, count, amount)
	SELECT shard, hour, name, currency, sum(count), sum(sum) FROM (
		SELECT c.shard, date_bin('1 hour', at, 'epoch') AS hour, type, currency, version = 1 AS first, count(*), sum(amount)
		FROM commits c, LATERAL (SELECT * FROM events WHERE shard = c.shard AND shard = $1 AND commit_id = c.id OFFSET 0) e
		WHERE c.shard = $1 AND c.id = ANY ($2) GROUP BY 1, 2, 3, 4, 5
	) counted, unnest(CASE WHEN first AND type LIKE 'transfer.%' THEN ARRAY[type, 'transfer.accepted'] ELSE ARRAY[type] END) AS name
	GROUP BY 1, 2, 3, 4
	ON CONFLICT (hour, type, currency, shard) DO UPDATE SET count = total.count + excluded.count, amount = total.amount + excluded.amount`,

	`DELETE FROM commits WHERE shard = $1 AND id = ANY ($2)`,
}

// Publish implements [ports.Housekeeper].
func (s *Store) Publish(ctx context.Context) (more bool, err error) {
	up, _ := s.reachable()
	placed := map[shard][]int64{}
	var count int
	var home shard
	batch := s.newBatch(cachedPlans)
	batch.Queue(takeTurn)
	each(batch, func(id *int64) []any { return []any{&home, id} }, func(id int64) { placed[home], count = append(placed[home], id), count+1 },
		placeCommits, up, publishChunk, latestTrueTime())
	if s.clustered {
		// A place that was there already may not have reached the standby, and the next step cannot be undone.
		batch.Queue(awaitStandby)
	}
	if err := s.send(ctx, batch); err != nil {
		return false, err
	}
	for _, one := range slices.Sorted(maps.Keys(placed)) {
		err = cmp.Or(err, s.send(ctx, s.retire(one, placed[one])))
	}
	return count == publishChunk && err == nil, err
}

func (s *Store) retire(one shard, commits []int64) *pgx.Batch {
	batch := s.newBatch(cachedPlans)
	batch.Queue(takeTurn)
	for _, statement := range retireCommits {
		batch.Queue(statement, one, commits)
	}
	return batch
}

// catchUp publishes before a read, so that callers see their own writes.
func (s *Store) catchUp(ctx context.Context) error {
	const enough = 10
	for range enough {
		if more, err := s.Publish(ctx); !more {
			return err
		}
	}
	return nil
}
