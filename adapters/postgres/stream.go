package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// stream reads any number of rows in one snapshot, with no time limit. A row that cannot be opened comes with that error.
func stream[T any](ctx context.Context, s *Store, targets func(*T) []any, take func(T, error) error, sql string, args ...any) error {
	return inSnapshot(ctx, s, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, sql, args...)
		return scan(rows, targets, take)
	})
}

// inSnapshot runs long reads that all see one moment. On a cluster each worker has a moment of its own.
func inSnapshot(ctx context.Context, s *Store, read func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		settings := `SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL work_mem = '64MB'; SET LOCAL jit = off`
		if s.clustered {
			settings += `; ` + reachWorkers + `; ` + readAtLength
		}
		if _, err := tx.Exec(ctx, settings); err != nil {
			return err
		}
		return read(tx)
	})
}
