package postgres

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/routing"
)

var byLane = by("provider, currency",
	text("provider", func(l *routing.Lane) *domain.ProviderName { return &l.Provider }),
	text("currency", func(l *routing.Lane) *domain.Currency { return &l.Currency }))

var bankLists = register(routing.BankLists, "bank_lists", byLane,
	text("provider", func(l *routing.BankList) *domain.ProviderName { return &l.Provider }),
	text("currency", func(l *routing.BankList) *domain.Currency { return &l.Currency }),
	instant("read_at", func(l *routing.BankList) *time.Time { return &l.ReadAt }),
	column[routing.BankList]{
		name: "banks", sqlType: "json", oid: pgtype.JSONOID,
		target: func(l *routing.BankList) any { return jsonInto{&l.Banks} },
		isZero: func(*routing.BankList) bool { return false },
		encode: func(buffer []byte, l *routing.BankList) []byte {
			value, _ := json.Marshal(l.Banks, jsontext.AllowInvalidUTF8(true)) // Strings cannot fail.
			return appendBytes(buffer, value)
		},
	},
)

var floats = register(routing.Floats, "floats", byLane,
	text("provider", func(f *routing.Float) *domain.ProviderName { return &f.Provider }),
	text("currency", func(f *routing.Float) *domain.Currency { return &f.Currency }),
	integer("balance", func(f *routing.Float) *int64 { return &f.Minor }),
	instant("read_at", func(f *routing.Float) *time.Time { return &f.ReadAt }),
	identifier("low_case", func(f *routing.Float) *domain.ID { return &f.LowCase }),
	identifier("shortage_case", func(f *routing.Float) *domain.ID { return &f.Shortage.Case }),
	integer("needed", func(f *routing.Float) *int64 { return &f.Shortage.NeededMinor }),
	instant("shortage_changed_at", func(f *routing.Float) *time.Time { return &f.Shortage.ChangedAt }),
)

// BankLists implements [ports.ProviderBook].
func (s *Store) BankLists(ctx context.Context) ([]routing.BankList, error) {
	return everyRow(ctx, s, bankLists, `ORDER BY provider, currency`)
}

// Floats implements [ports.ProviderBook].
func (s *Store) Floats(ctx context.Context) ([]routing.Float, error) {
	return everyRow(ctx, s, floats, `ORDER BY provider, currency`)
}

// everyRow reads a table that stays small.
func everyRow[T any](ctx context.Context, s *Store, t *table[T], order string) ([]T, error) {
	var rows []T
	batch := s.newBatch(cachedPlans)
	each(batch, t.targets, appendTo(&rows), t.selectAll+order)
	err := s.send(ctx, batch)
	return rows, err
}
