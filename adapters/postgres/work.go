package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/batches"
	"github.com/sendonce/sendonce/domain/corrections"
	"github.com/sendonce/sendonce/ports"
)

// pagedFromOldest lists the rows that wait for a person, by the time in the given column and then by id.
func pagedFromOldest[T any](ctx context.Context, s *Store, page ports.PageRequest,
	t *table[T], key func(T) (time.Time, domain.ID), column, where string, args pgx.NamedArgs,
) (ports.Page[T], error) {
	if page.After == (ports.Cursor{}) {
		page.After = timeCursor(time.UnixMicro(0), domain.ID{})
	}
	return pagedByTime(ctx, s, page, t, key,
		t.selectAll+where+` AND `+column+` >= @at AND (`+column+` > @at OR id > @id) ORDER BY `+column+`, id LIMIT @limit`, args)
}

// HeldQueue implements [ports.Finder].
func (s *Store) HeldQueue(ctx context.Context, cause domain.HoldCause, page ports.PageRequest) (ports.Page[domain.Transfer], error) {
	return pagedFromOldest(ctx, s, page, transfers, transferOrder, "created_at",
		`WHERE status = 'held' AND (@cause = '' OR held_for = @cause)`, pgx.NamedArgs{"cause": cause})
}

// CaseQueue implements [ports.Finder].
func (s *Store) CaseQueue(ctx context.Context, kind domain.CaseKind, page ports.PageRequest) (ports.Page[domain.Case], error) {
	return pagedFromOldest(ctx, s, page, cases, func(c domain.Case) (time.Time, domain.ID) { return c.OpenedAt, c.ID }, "opened_at",
		`WHERE resolved_at IS NULL AND (@kind = '' OR kind = @kind)`, pgx.NamedArgs{"kind": kind})
}

// CorrectionQueue implements [ports.Finder].
func (s *Store) CorrectionQueue(ctx context.Context, page ports.PageRequest) (ports.Page[corrections.Correction], error) {
	return pagedFromOldest(ctx, s, page, correctionRows, func(c corrections.Correction) (time.Time, domain.ID) { return c.Proposal.At, c.ID }, "proposed_at",
		`WHERE status = 'proposed'`, pgx.NamedArgs{})
}

// Waiting implements [ports.Finder].
func (s *Store) Waiting(ctx context.Context) (ports.Waiting, error) {
	waiting := ports.Waiting{Cases: map[domain.CaseKind]int{}}
	batch := s.newBatch(freshPlans)
	up, _ := s.reachable()
	queueWaiting(batch, up, waiting.Cases, &waiting.Held)
	each(batch, scalar, func(n int) { waiting.Corrections = n }, `SELECT count(*) FROM corrections WHERE status = 'proposed'`)
	err := s.send(ctx, batch)
	return waiting, err
}

// queueWaiting counts the open cases and the held transfers of some shards.
func queueWaiting(batch *pgx.Batch, some shards, open map[domain.CaseKind]int, held *int) {
	var count int
	each(batch, func(kind *domain.CaseKind) []any { return []any{kind, &count} }, func(kind domain.CaseKind) { open[kind] = count },
		`SELECT kind, count(*) FROM (SELECT kind FROM cases WHERE shard = ANY ($1) AND resolved_at IS NULL LIMIT $2) open GROUP BY kind`, some, ports.MaxCounted)
	each(batch, scalar, func(n int) { *held = n },
		`SELECT count(*) FROM (SELECT id FROM transfers WHERE shard = ANY ($1) AND status = 'held' ORDER BY created_at LIMIT $2) held`, some, ports.MaxCounted)
}

// Batches implements [ports.Finder].
func (s *Store) Batches(ctx context.Context, page ports.PageRequest) (ports.Page[batches.Batch], error) {
	return pagedByTime(ctx, s, page, batchRows, func(b batches.Batch) (time.Time, domain.ID) { return b.CreatedAt, b.ID },
		batchRows.selectAll+`WHERE (created_at, id) < (@at, @id) ORDER BY created_at DESC, id DESC LIMIT @limit`, pgx.NamedArgs{})
}
