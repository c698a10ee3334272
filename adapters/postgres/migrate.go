package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/sendonce/sendonce/migrations"
)

// Migrate brings the schema up to date, and returns how many migrations that took.
// It tells progress of each long step. Several may run at once.
func Migrate(ctx context.Context, url string, progress func(step string)) (applied int, _ error) {
	err := changeSchema(ctx, url, func(config *pgx.ConnConfig) (err error) {
		config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
			if notice.Hint == "progress" {
				progress(notice.Message)
			}
		}
		if applied, err = migrate(ctx, stdlib.OpenDB(*config)); err != nil {
			return err
		}
		return withConnection(ctx, config, func(conn *pgx.Conn) error { return spreadNewTables(ctx, conn, progress) })
	})
	return applied, err
}

// changeSchema waits until nobody else is changing it.
func changeSchema(ctx context.Context, url string, change func(*pgx.ConnConfig) error) error {
	config, err := configure(ctx, url)
	if err != nil {
		return err
	}
	// The lock is a transaction's, on a connection of its own: goose's is a session's,
	// which a pooler in transaction mode would leave behind.
	return withConnection(ctx, config.ConnConfig, func(guard *pgx.Conn) error {
		const lock = `BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0; SELECT pg_try_advisory_xact_lock(hashtext('sendonce migrate'))`
		for {
			results, err := guard.PgConn().Exec(ctx, lock).ReadAll()
			if err != nil {
				return err
			}
			if locked := results[2].Rows[0][0]; string(locked) == "t" {
				return change(config.ConnConfig)
			}
			// Those who wait hold no connection of the pooler's, or the one who migrates might get none.
			if _, err := guard.Exec(ctx, `ROLLBACK`); err != nil {
				return err
			}
			time.Sleep(100 * time.Millisecond)
		}
	})
}

func withConnection(ctx context.Context, config *pgx.ConnConfig, use func(*pgx.Conn) error) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return use(conn)
}

func migrate(ctx context.Context, db *sql.DB) (int, error) {
	defer func() { _ = db.Close() }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations.Files)
	if err != nil {
		return 0, err
	}
	applied, err := provider.Up(ctx)
	return len(applied), err
}

// checkSchema lets a newer schema pass, since old instances run on during a rolling upgrade.
func checkSchema(ctx context.Context, db rowQuerier) error {
	var have int64
	err := db.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM `+goose.DefaultTablename).Scan(&have)
	if err != nil && sqlState(err) != undefinedTable {
		return err
	}
	files, err := fs.ReadDir(migrations.Files, ".")
	if err != nil {
		return err
	}
	want, err := goose.NumericComponent(files[len(files)-1].Name())
	if err == nil && have < want {
		return fmt.Errorf("the database's schema is at version %d of %d: run `sendonce migrate`", have, want)
	}
	return err
}
