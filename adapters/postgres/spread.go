package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// This file hands tables to Citus.

func checkCitus(ctx context.Context, conn *pgx.Conn) error {
	if has, err := hasCitus(ctx, conn); err != nil || !has {
		return errors.Join(err, errors.New("the database does not have Citus: install it on this server and on each worker, run CREATE EXTENSION citus, and add the workers"))
	}
	var coordinators, workers int
	err := conn.QueryRow(ctx, `SELECT count(*) FILTER (WHERE groupid = 0), count(*) FILTER (WHERE groupid > 0)
		FROM pg_dist_node WHERE isactive AND noderole = 'primary'`).Scan(&coordinators, &workers)
	switch {
	case err != nil:
		return err
	case coordinators == 0:
		return errors.New("the workers cannot find the coordinator: run SELECT citus_set_coordinator_host('HOST', PORT)")
	case workers == 0:
		return errors.New("the cluster has no worker: run SELECT citus_add_node('HOST', PORT) for each")
	}
	return nil
}

// spread makes the table one of Citus's, which copies its rows to the workers.
func (t shardedTable) spread(ctx context.Context, tx pgx.Tx, shardCount int) error {
	placement := `colocate_with => 'shards'`
	if t.name == "shards" {
		placement = fmt.Sprintf(`colocate_with => 'none', shard_count => %d`, shardCount)
	}
	statements := []string{
		`DROP TRIGGER IF EXISTS append_only ON ` + t.name,
		`DROP TRIGGER IF EXISTS erase_only ON ` + t.name,
		fmt.Sprintf(`SELECT create_distributed_table('%s', 'shard', %s)`, t.name, placement),
	}
	for _, statement := range statements {
		if _, err := tx.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// finishSpreading does what follows once every table is on the workers. It can be repeated.
func finishSpreading(ctx context.Context, conn *pgx.Conn) error {
	const colocated = ` FROM pg_dist_partition WHERE colocationid = (SELECT colocationid FROM pg_dist_partition WHERE logicalrelid = 'shards'::regclass)`
	return runSelected(ctx, conn,
		`SELECT format('SELECT truncate_local_data_after_distributing_table(%L)', logicalrelid)`+colocated+` AND pg_relation_size(logicalrelid) > 0`,
		`SELECT format('ANALYZE %s', logicalrelid)`+colocated,
		`SELECT 'SELECT citus_add_local_table_to_metadata(''coordinator_writes'')'
			WHERE NOT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = 'coordinator_writes'::regclass)`,
		`SELECT 'SELECT create_distributed_function(''lineage()'')'`,
		refuseChanges, revokeChanges("entries"), revokeChanges("notes"), allowErasure)
}

// Citus runs no triggers. In their place rules bind everybody on the coordinator, and privileges bind the service's role on every node.
const refuseChanges = `SELECT format('CREATE OR REPLACE RULE no_%1$s AS ON %1$s TO %2$s DO INSTEAD SELECT refuse_change_to(%2$L)', change, relation)
	FROM (VALUES ('update', 'entries'), ('delete', 'entries'), ('delete', 'notes')) AS refused (change, relation)`

func privilegesOn(table string) string {
	return ` FROM (SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role, privilege_type
		FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) WHERE oid = '` + table + `'::regclass) held `
}

func revokeChanges(table string) string {
	return `SELECT format('REVOKE %s ON ` + table + ` FROM %s', privilege_type, role)` + privilegesOn(table) + `WHERE privilege_type IN ('UPDATE', 'DELETE', 'TRUNCATE')`
}

// allowErasure lets whoever writes the audit trail erase and seal it.
var allowErasure = `SELECT format('GRANT UPDATE (detail, payload, seal) ON notes TO %s', role)` + privilegesOn("notes") +
	`WHERE privilege_type = 'INSERT' AND role NOT IN (SELECT grantee::regrole::text FROM pg_attribute, aclexplode(attacl) WHERE attrelid = 'notes'::regclass)`

// runSelected runs the statements that each query selects.
func runSelected(ctx context.Context, conn *pgx.Conn, queries ...string) error {
	for _, query := range queries {
		rows, _ := conn.Query(ctx, query)
		statements, err := pgx.CollectRows(rows, pgx.RowTo[string])
		for i := 0; err == nil && i < len(statements); i++ {
			_, err = conn.Exec(ctx, statements[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// spreadNewTables hands Citus the sharded tables that migrations have added since the installation was distributed.
func spreadNewTables(ctx context.Context, conn *pgx.Conn, progress func(step string)) error {
	clustered, err := isCluster(ctx, conn)
	if err != nil || !clustered {
		return err
	}
	var distributing bool
	if err := conn.QueryRow(ctx, `SELECT distributing FROM installation`).Scan(&distributing); err != nil || distributing {
		return err
	}
	tables, err := unspreadTables(ctx, conn)
	if err != nil {
		return err
	}
	if len(tables) == 0 {
		// Somebody may have granted more since.
		return runSelected(ctx, conn, revokeChanges("entries"), revokeChanges("notes"), allowErasure)
	}
	for _, t := range tables {
		progress("spreading " + t.name)
		if err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return t.spread(ctx, tx, 0) }); err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
	}
	return finishSpreading(ctx, conn)
}
