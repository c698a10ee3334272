package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/sendonce/sendonce/migrations"
)

// Migrate brings the schema up to date, and returns how many migrations that took.
// Several may run at once.
func Migrate(ctx context.Context, url string) (int, error) {
	config, err := configure(ctx, url)
	if err != nil {
		return 0, err
	}
	// The lock is a transaction's, on a connection of its own: goose's is a session's,
	// which a pooler in transaction mode would leave behind.
	guard, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return 0, err
	}
	defer func() { _ = guard.Close(ctx) }()
	const lock = `BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0; SELECT pg_try_advisory_xact_lock(hashtext('sendonce migrate'))`
	for {
		results, err := guard.PgConn().Exec(ctx, lock).ReadAll()
		if err != nil {
			return 0, err
		}
		if locked := results[2].Rows[0][0]; string(locked) == "t" {
			break
		}
		// Those who wait hold no connection of the pooler's, or the one who migrates might get none.
		if _, err := guard.Exec(ctx, `ROLLBACK`); err != nil {
			return 0, err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return migrate(ctx, stdlib.OpenDB(*config.ConnConfig))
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
func (s *Store) checkSchema(ctx context.Context) error {
	var have int
	err := s.pool.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM `+goose.DefaultTablename).Scan(&have)
	if err != nil && sqlState(err) != undefinedTable {
		return err
	}
	files, err := fs.ReadDir(migrations.Files, ".")
	if err == nil && have < len(files) {
		return fmt.Errorf("the database's schema is at version %d of %d: run `sendonce migrate`", have, len(files))
	}
	return err
}
