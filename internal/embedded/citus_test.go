//go:build citus

package embedded_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/embedded"
)

func TestAClusterKeepsItsRowsWhileAWorkerJoinsAndAnotherIsDrained(t *testing.T) {
	ctx := t.Context()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	citus, err := embedded.StartCitus(ctx, embedded.Options{Dir: t.TempDir()}, 2)
	must(err)
	defer func() { must(citus.Crash()) }()
	must(citus.CreateDatabase(ctx, "shop"))
	must(citus.Coordinator.Exec(ctx, "shop", `CREATE TABLE items (id int PRIMARY KEY)`,
		`SELECT create_distributed_table('items', 'id', shard_count => 3)`, `INSERT INTO items SELECT generate_series(1, 100)`))

	third, err := citus.StartWorker(ctx)
	must(err)
	must(citus.Join(ctx, "shop", third))
	moved, err := citus.Rebalance(ctx, "shop")
	must(err)
	must(citus.Drain(ctx, "shop", citus.Workers[0]))

	conn, err := pgx.Connect(ctx, citus.Coordinator.DatabaseURL("shop"))
	must(err)
	defer conn.Close(ctx)
	var rows, onDrained int
	must(conn.QueryRow(ctx, `SELECT count(*) FROM items`).Scan(&rows))
	must(conn.QueryRow(ctx, `SELECT count(*) FROM pg_dist_shard_placement WHERE nodeport = $1`, citus.Workers[0].Port()).Scan(&onDrained))
	if moved != 1 || rows != 100 || onDrained != 0 {
		t.Errorf("%d shards moved, %d rows are left and the drained worker has %d shards; want 1, 100 and 0", moved, rows, onDrained)
	}
	must(citus.DropDatabase(ctx, "shop"))
}
