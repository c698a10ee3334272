package postgres

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
)

// assigned finds the house's cases whose money was given to the customer $1.
const assigned = `SELECT subject, opened_at FROM cases WHERE assignee_id = $1 AND customer_id = ''`

// Erase implements [ports.Eraser]. It scans some large tables, since an index for so rare a job would slow every send.
func (s *Store) Erase(ctx context.Context, id domain.CustomerID) error {
	customer, err := s.Customer(ctx, id)
	if err != nil || !customer.Erased() {
		return err
	}
	for _, step := range []func() error{
		// Responses come first, because they are found by the recipients that the later steps erase.
		func() error { return s.eraseResponses(ctx, id) },
		erasing(ctx, s, recipientRows, func(r *domain.Recipient) { r.Name, r.Nickname = "", "" }, `WHERE payee_id = $1`, id),
		erasing(ctx, s, transfers, func(t *domain.Transfer) { t.Memo, t.Fingerprint = "", domain.Fingerprint{} }, `WHERE payee_id = $1`, id),
		erasing(ctx, s, deposits, deposits.erase, `WHERE id IN (SELECT subject FROM (`+assigned+`) c)`, id),
		erasing(ctx, s, cases, cases.erase, `WHERE assignee_id = $1`, id),
		erasing(ctx, s, notes, notes.erase, `WHERE subject IN (SELECT id FROM cases WHERE assignee_id = $1)`, id),
		// The house has the records that the first release wrote, and the events of money that was assigned later.
		erasing(ctx, s, notes, notes.erase, `WHERE customer_id = '' AND at < $2 AND (subject = $3
			OR subject IN (SELECT id FROM transfers WHERE customer_id = $1 UNION ALL SELECT id FROM instruments WHERE customer_id = $1)
			OR (payload IS NOT NULL AND at IN (SELECT opened_at FROM (`+assigned+`) c)))`, id, customer.ErasedAt, uuidOf(id.AuditRef().ID)),
	} {
		if err := step(); err != nil {
			return err
		}
	}
	for _, t := range sealedTables {
		if err := t.eraseOwned(ctx, s, id); err != nil {
			return err
		}
	}
	return nil
}

func erasing[T any](ctx context.Context, s *Store, t *table[T], erase func(*T), where string, args ...any) func() error {
	return func() error { return eraseRows(ctx, s, t, erase, nil, where, args...) }
}

// eraseRows skips the rows that are erased already. It fails if one cannot be opened, since that may still hold personal data.
func eraseRows[T any](ctx context.Context, s *Store, t *table[T], erase func(*T), only func(*T) bool, where string, args ...any) error {
	var unopened error
	err := rewriting[T]{
		table: t, where: where, args: args,
		only: func(row *T) bool {
			erased := *row
			erase(&erased)
			return !bytes.Equal(t.appendColumns(nil, row, true), t.appendColumns(nil, &erased, true)) && (only == nil || only(row))
		},
		change: func(_ context.Context, _ *pgx.Conn, row *T) error {
			erase(row)
			return nil
		},
		report: func(_ int, problem error) { unopened = cmp.Or(unopened, problem) },
	}.run(ctx, s)
	return cmp.Or(err, unopened)
}

func (t *table[T]) eraseOwned(ctx context.Context, s *Store, customer domain.CustomerID) error {
	if !t.hasPersonalData() {
		return nil
	}
	return eraseRows(ctx, s, t, t.erase, nil, t.where()+`customer_id = `+t.parameter(0), t.args(s.shards.of(customer), []any{customer})...)
}

func (t *table[T]) hasPersonalData() bool {
	return t.owner != nil && slices.ContainsFunc(t.columns, func(c column[T]) bool { return c.personal })
}
