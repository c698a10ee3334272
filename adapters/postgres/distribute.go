package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
)

// MaxShards bounds an installation's shards, since some reads ask each of them.
const MaxShards = 256

// Distribution is how to spread an installation.
type Distribution struct {
	Shards int
	// WithoutCitus leaves every shard on the one server, which is of use only in tests.
	WithoutCitus bool
	// Progress is told of each step.
	Progress func(step string)
}

// Distribute deals the customers of a stopped installation among shards, and hands those to Citus. Each
// step is a transaction, so it can be stopped and run again. Until it has ended, the database does not open.
func Distribute(ctx context.Context, url string, d Distribution) error {
	if d.Shards < 2 || d.Shards > MaxShards {
		return fmt.Errorf("the number of shards must be from 2 to %d", MaxShards)
	}
	return changeSchema(ctx, url, func(config *pgx.ConnConfig) error {
		return withConnection(ctx, config, func(conn *pgx.Conn) error { return d.run(ctx, conn) })
	})
}

func (d Distribution) run(ctx context.Context, conn *pgx.Conn) error {
	if err := checkSchema(ctx, conn); err != nil {
		return err
	}
	if !d.WithoutCitus {
		if err := checkCitus(ctx, conn); err != nil {
			return err
		}
	}
	all, unfinished, err := d.begin(ctx, conn)
	if err != nil || !unfinished {
		return err
	}
	if _, err := conn.Exec(ctx, `SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0`); err != nil {
		return err
	}
	d.Progress("choosing each customer's shard")
	if err := listHomes(ctx, conn, all); err != nil {
		return err
	}
	tables, err := unspreadTables(ctx, conn)
	if err != nil {
		return err
	}
	for i, t := range tables {
		d.Progress(fmt.Sprintf("table %d of %d: %s", i+1, len(tables), t.name))
		err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			if err := t.deal(ctx, tx); err != nil || d.WithoutCitus {
				return err
			}
			return t.spread(ctx, tx, len(all))
		})
		if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
	}
	if !d.WithoutCitus {
		d.Progress("freeing the coordinator's disk")
		if err := finishSpreading(ctx, conn); err != nil {
			return err
		}
	}
	_, err = conn.Exec(ctx, `UPDATE installation SET distributing = false`)
	return err
}

// chooseShards gives the smallest value that falls in each of the $1 equal ranges into which Citus
// cuts the hashes of a smallint. So each of our shards is one of Citus's, and can be moved alone.
const chooseShards = `SELECT array_agg(value ORDER BY value) FROM (
	SELECT min(value) AS value FROM (SELECT generate_series(0, 32766)::smallint AS value) v
	GROUP BY least((hashint2(value) + 2147483648) / (4294967296 / $1::int), $1 - 1)) ranges`

// begin records the shards, after which no instance decides anything. It reports whether there is work to do.
func (d Distribution) begin(ctx context.Context, conn *pgx.Conn) (all shards, unfinished bool, _ error) {
	if err := conn.QueryRow(ctx, `SELECT shards, distributing FROM installation`).Scan(&all, &unfinished); err != nil {
		return nil, false, err
	}
	if len(all) > 1 && len(all) != d.Shards {
		return nil, false, fmt.Errorf("the installation has %d shards, and that number cannot change: add workers and rebalance to grow", len(all))
	}
	clustered, err := isCluster(ctx, conn)
	if err != nil || unfinished || len(all) > 1 && (clustered || d.WithoutCitus) {
		return all, unfinished, err
	}
	if running, err := stillTicks(ctx, conn, `SELECT nanoseconds FROM uptime`); err != nil || running {
		return nil, false, cmp.Or(err, errors.New("an instance is still running: stop every one, and run this again"))
	}
	err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		// The lock waits for any unit of work that has read the old shards.
		if _, err := tx.Exec(ctx, `LOCK installation`); err != nil {
			return err
		}
		if err := tx.QueryRow(ctx, `UPDATE installation SET distributing = true, shards = (`+chooseShards+`) RETURNING shards`, d.Shards).Scan(&all); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT INTO shards SELECT unnest(shards) FROM installation ON CONFLICT DO NOTHING`)
		return err
	})
	return all, true, err
}

// listHomes fills a temporary table with the shard of each customer who is not in shard 0.
func listHomes(ctx context.Context, conn *pgx.Conn, all shards) error {
	if _, err := conn.Exec(ctx, `CREATE TEMPORARY TABLE homes (customer text COLLATE "C" PRIMARY KEY, home smallint NOT NULL)`); err != nil {
		return err
	}
	const page = 50_000
	for after := domain.House; ; {
		rows, _ := conn.Query(ctx, `SELECT id FROM customers WHERE id > $1 ORDER BY id LIMIT $2`, after, page)
		customers, err := pgx.CollectRows(rows, pgx.RowTo[domain.CustomerID])
		if err != nil {
			return err
		}
		if len(customers) == 0 {
			_, err = conn.Exec(ctx, `ANALYZE homes`)
			return err
		}
		_, err = conn.CopyFrom(ctx, pgx.Identifier{"homes"}, []string{"customer", "home"}, pgx.CopyFromSlice(len(customers), func(i int) ([]any, error) {
			return []any{customers[i], all.of(customers[i])}, nil
		}))
		if err != nil {
			return err
		}
		after = customers[len(customers)-1]
	}
}

// shardedTable is a table whose primary key has a shard.
type shardedTable struct {
	name string
	// ownerColumn is empty if a row has no one owner. Such rows stay in shard 0.
	ownerColumn string
}

// unspreadTables lists the sharded tables that Citus does not have, the table shards first.
func unspreadTables(ctx context.Context, conn *pgx.Conn) ([]shardedTable, error) {
	unspread := ``
	if citus, err := hasCitus(ctx, conn); err != nil {
		return nil, err
	} else if citus {
		unspread = `AND t.oid NOT IN (SELECT logicalrelid FROM pg_dist_partition)`
	}
	rows, _ := conn.Query(ctx, `SELECT t.oid::regclass::text, CASE WHEN relname = 'customers' THEN 'id' ELSE coalesce(owner.attname, '') END
		FROM pg_class t JOIN pg_index ON indrelid = t.oid AND indisprimary
		JOIN pg_attribute key ON key.attrelid = t.oid AND key.attname = 'shard' AND key.attnum = ANY (indkey)
		LEFT JOIN pg_attribute owner ON owner.attrelid = t.oid AND owner.attname = 'customer_id' AND owner.atttypid = 'text'::regtype
		WHERE relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'shards'::regclass) `+unspread+` ORDER BY relname <> 'shards', relname`)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (t shardedTable, err error) {
		err = row.Scan(&t.name, &t.ownerColumn)
		return t, err
	})
}

// deal gives each row its owner's shard.
func (t shardedTable) deal(ctx context.Context, tx pgx.Tx) error {
	if t.ownerColumn == "" {
		return nil
	}
	if t.name == claims.name {
		columns := unownedClaims.names
		_, err := tx.Exec(ctx, `WITH moved AS (DELETE FROM claims WHERE customer_id = '' RETURNING *)
			INSERT INTO unowned_claims (`+columns+`) SELECT `+columns+` FROM moved`)
		if err != nil {
			return err
		}
	}
	_, err := tx.Exec(ctx, fmt.Sprintf(`ALTER TABLE %[1]s DISABLE TRIGGER USER;
		UPDATE %[1]s SET shard = home FROM homes WHERE customer = %[2]s AND shard <> home;
		ALTER TABLE %[1]s ENABLE TRIGGER USER`, t.name, t.ownerColumn))
	return err
}
