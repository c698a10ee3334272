package postgres

import (
	"context"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/cards"
)

var holds = register(cards.Holds, "card_holds", byID("id, customer_id, shard"),
	identifier("id", func(h *cards.Hold) *domain.ID { return &h.ID }),
	text("customer_id", func(h *cards.Hold) *domain.CustomerID { return &h.Customer }),
	identifier("card_id", func(h *cards.Hold) *domain.ID { return &h.Card }),
	text("currency", func(h *cards.Hold) *domain.Currency { return &h.Currency }),
	integer("asked", func(h *cards.Hold) *int64 { return &h.AskedMinor }),
	text("declined", func(h *cards.Hold) *domain.RefusalCode { return &h.Declined }),
	members("approvals", func(h *cards.Hold) *map[string]int64 { return &h.Approvals }),
	integer("held", func(h *cards.Hold) *int64 { return &h.HeldMinor }),
	integer("captured", func(h *cards.Hold) *int64 { return &h.CapturedMinor }),
	integer("refunded", func(h *cards.Hold) *int64 { return &h.RefundedMinor }),
	boolean("ended", func(h *cards.Hold) *bool { return &h.Ended }),
	integer("entries", func(h *cards.Hold) *int64 { return &h.Entries }),
	instant("created_at", func(h *cards.Hold) *time.Time { return &h.CreatedAt }),
)

var _ = registerQuery(cards.OpenHolds, holds, `held > 0 ORDER BY created_at`)

// HoldingCard implements [ports.Directory].
func (s *Store) HoldingCard(ctx context.Context, hold domain.ID) (domain.Ref, error) {
	found, err := findAnywhere(ctx, s, holds, nil, `id = $2 AND customer_id <> '' AND entries > 0 ORDER BY created_at DESC LIMIT 1`, hold)
	return domain.Ref{Customer: found.Customer, ID: found.Card}, err
}

var _ = register(cards.Spendings, "card_spending", byWallet,
	text("customer_id", func(s *cards.Spending) *domain.CustomerID { return &s.Customer }),
	text("currency", func(s *cards.Spending) *domain.Currency { return &s.Currency }),
	integer("captured", func(s *cards.Spending) *int64 { return &s.CapturedMinor }),
	integer("unmatched", func(s *cards.Spending) *int64 { return &s.UnmatchedMinor }),
	instant("usage_day", func(s *cards.Spending) *time.Time { return &s.Usage.Day }),
	integer("day_minor", func(s *cards.Spending) *int64 { return &s.Usage.DayMinor }),
	integer("day_count", func(s *cards.Spending) *int64 { return &s.Usage.DayCount }),
	integer("month_minor", func(s *cards.Spending) *int64 { return &s.Usage.MonthMinor }),
)

var earlyRefunds = register(cards.EarlyRefunds, "early_card_refunds",
	by("case_id, shard", identifier("case_id", func(r *domain.Ref) *domain.ID { return &r.ID })),
	identifier("case_id", func(r *cards.EarlyRefund) *domain.ID { return &r.Case.ID }),
	text("customer_id", func(r *cards.EarlyRefund) *domain.CustomerID { return &r.Case.Customer }),
	identifier("hold_id", func(r *cards.EarlyRefund) *domain.ID { return &r.Hold }),
	boolean("waiting", func(r *cards.EarlyRefund) *bool { return &r.Waiting }),
)

var _ = registerQuery(cards.WaitingRefunds, earlyRefunds, `waiting ORDER BY case_id`)
