package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// The service runs the same statements on one server and on Citus. This file has the few that only a cluster needs.

// reachWorkers follows a transaction's settings. Citus can keep a plan only for the simplest statements, and knows which.
const reachWorkers = `SELECT set_config('citus.node_connection_timeout', '3s', true),
	CASE current_setting('plan_cache_mode') WHEN 'force_generic_plan' THEN set_config('plan_cache_mode', 'auto', true) END,
	share_settings('lock_timeout', 'statement_timeout', 'idle_in_transaction_session_timeout', 'synchronous_commit',
		'jit', 'enable_seqscan', 'enable_bitmapscan')`

// readAtLength follows that for a long read. With one connection to each worker, the read has one snapshot of each.
const readAtLength = `SELECT set_config('citus.max_adaptive_executor_pool_size', '1', true),
	set_config('citus.max_intermediate_result_size', '-1', true), share_settings('work_mem')`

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

// commitTogether makes the coordinator and every shard on which the unit has locks take part in its commit. Citus
// does not see a write to a table that is not its own, and would not miss a worker that had only lent a lock.
func (u *unit) commitTogether() {
	if !u.clustered || !u.wroteShared && len(u.locking) == 1 {
		return
	}
	if u.wroteShared {
		u.batch.Queue(`DELETE FROM coordinator_writes`)
	}
	for _, one := range u.locking {
		u.batch.Queue(`DELETE FROM commits WHERE shard = $1 AND id = 0`, one)
	}
}
