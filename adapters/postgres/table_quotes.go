package postgres

import (
	"context"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/quotes"
)

var _ = register(quotes.Quotes, "quotes", byID("id, shard"),
	identifier("id", func(q *quotes.Quote) *domain.ID { return &q.ID }),
	text("customer_id", func(q *quotes.Quote) *domain.CustomerID { return &q.Customer }),
	text("recipient_id", func(q *quotes.Quote) *domain.RecipientID { return &q.Recipient }),
	integer("amount", func(q *quotes.Quote) *int64 { return &q.Amount.Minor }),
	text("currency", func(q *quotes.Quote) *domain.Currency { return &q.Amount.Currency }),
	integer("fee", func(q *quotes.Quote) *int64 { return &q.FeeMinor }),
	integer("payout_amount", func(q *quotes.Quote) *int64 { return &q.Payout.Minor }),
	text("payout_currency", func(q *quotes.Quote) *domain.Currency { return &q.Payout.Currency }),
	text("rate", func(q *quotes.Quote) *quotes.Decimal { return &q.Rate }),
	instant("created_at", func(q *quotes.Quote) *time.Time { return &q.CreatedAt }),
	instant("expires_at", func(q *quotes.Quote) *time.Time { return &q.ExpiresAt }),
	identifier("transfer_id", func(q *quotes.Quote) *domain.ID { return &q.Transfer }),
)

// purgeQuotes takes a shard, the size of a chunk, the latest time that can be true, and how long an expired quote is kept.
const purgeQuotes = `DELETE FROM quotes WHERE ` + inShard + ` AND ctid = ANY (ARRAY (
	SELECT ctid FROM quotes WHERE ` + inShard + ` AND expires_at < least(now(), $3) - $4::interval ORDER BY expires_at LIMIT $2 FOR UPDATE SKIP LOCKED))`

var byPair = by("from_currency, to_currency",
	text("from_currency", func(p *domain.Pair) *domain.Currency { return &p.From }),
	text("to_currency", func(p *domain.Pair) *domain.Currency { return &p.To }),
)

var rates = register(quotes.Rates, "rates", byPair,
	text("from_currency", func(r *quotes.Rate) *domain.Currency { return &r.From }),
	text("to_currency", func(r *quotes.Rate) *domain.Currency { return &r.To }),
	text("rate", func(r *quotes.Rate) *quotes.Decimal { return &r.Value }),
	instant("created_at", func(r *quotes.Rate) *time.Time { return &r.CreatedAt }),
	instant("expires_at", func(r *quotes.Rate) *time.Time { return &r.ExpiresAt }),
)

// Rates implements [ports.Overview].
func (s *Store) Rates(ctx context.Context) ([]quotes.Rate, error) {
	return list(ctx, s, rates.targets, rates.selectAll)
}
