package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// The service runs the same statements on one server and on Citus. This file has the few that only a cluster needs.

// reachWorkers follows a transaction's settings. Citus can keep a plan only for the simplest statements, and knows which.
// It keeps one connection to each worker, and would open others afresh for each query across shards.
// With only the one, a long read also has one snapshot of each worker.
const reachWorkers = `SELECT set_config('citus.node_connection_timeout', '3s', true), set_config('citus.max_adaptive_executor_pool_size', '1', true),
	CASE current_setting('plan_cache_mode') WHEN 'force_generic_plan' THEN set_config('plan_cache_mode', 'auto', true) END,
	share_settings('lock_timeout', 'statement_timeout', 'idle_in_transaction_session_timeout', 'synchronous_commit',
		'jit', 'enable_seqscan', 'enable_bitmapscan')`

// readAtLength follows that for a long read.
const readAtLength = `SELECT set_config('citus.max_intermediate_result_size', '-1', true), share_settings('work_mem')`

type rowQuerier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

func hasCitus(ctx context.Context, db rowQuerier) (has bool, _ error) {
	err := db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus')`).Scan(&has)
	return has, err
}

// isCluster reports whether the shards are on Citus's workers.
func isCluster(ctx context.Context, db rowQuerier) (bool, error) {
	is, err := hasCitus(ctx, db)
	if is {
		err = db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = 'shards'::regclass)`).Scan(&is)
	}
	return is, err
}

// server is a PostgreSQL server that holds shards.
type server struct {
	// node is Citus's id of a worker and its standbys.
	node   int32
	shards shards
}

// servers says where the shards are now. Citus may move them at any time.
func (s *Store) servers(ctx context.Context) ([]server, error) {
	if !s.clustered {
		return []server{{shards: s.shards}}, nil
	}
	return list(ctx, s, func(w *server) []any { return []any{&w.node, &w.shards} }, `
		SELECT groupid, array_agg(shard ORDER BY shard) FROM installation, unnest(shards) AS shard, pg_dist_placement
		WHERE shardid = get_shard_id_for_distribution_column('shards', shard) GROUP BY groupid ORDER BY groupid`)
}

// holdShards comes before a unit's first lock. A row's lock does not move with its shard, and Citus holds back
// a move only for a transaction that has written the shard. So the unit starts with a write, which changes nothing.
// That also makes each of these workers take part in the commit, so the commit fails if one has lost the locks.
func (u *unit) holdShards() {
	for i := 0; u.clustered && i < len(u.locking); i++ {
		u.batch.Queue(`DELETE FROM shards WHERE shard = $1 AND ctid IS NULL`, u.locking[i])
	}
}

// includeCoordinator has the unit commit in two phases if it wrote a table of the coordinator's, which Citus cannot see.
func (u *unit) includeCoordinator() {
	if u.clustered && u.wroteShared {
		u.batch.Queue(`DELETE FROM coordinator_writes`)
	}
}
