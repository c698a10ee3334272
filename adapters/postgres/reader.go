package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// Customer implements [ports.Reader].
func (s *Store) Customer(ctx context.Context, id domain.CustomerID) (domain.Customer, error) {
	return find(ctx, s, customers, domain.ErrNoCustomer, `WHERE shard = $1 AND id = $2 AND id <> ''`, s.shards.of(id), id)
}

// Recipient implements [ports.Reader].
func (s *Store) Recipient(ctx context.Context, ref domain.RecipientRef) (domain.Recipient, error) {
	return find(ctx, s, recipientRows, domain.ErrNoRecipient, `WHERE shard = $1 AND customer_id = $2 AND id = $3`, s.shards.of(ref.Customer), ref.Customer, ref.ID)
}

// Transfer implements [ports.Directory].
func (s *Store) Transfer(ctx context.Context, id domain.ID) (found domain.Transfer, _ error) {
	var payees map[domain.RecipientRef]domain.Recipient
	err := s.searchShards(ctx, domain.ErrNoTransfer, func(batch *pgx.Batch, some shards, hit *bool) {
		each(batch, transfers.targets, func(t domain.Transfer) { found, *hit = t, true }, transfersByID, some, ids.array([]domain.ID{id}))
		if payees = nil; len(some) == 1 {
			payees = queueRecipients(batch, some, id)
		}
	})
	if err == nil && payees == nil {
		// A second round trip to one shard costs less than a second query on all.
		payees, err = s.recipientsOfTransfers(ctx, []domain.Transfer{found})
	}
	if err != nil {
		return domain.Transfer{}, err
	}
	found.RecipientName = payees[found.RecipientRef()].Name
	return found, nil
}

// Case implements [ports.Directory].
func (s *Store) Case(ctx context.Context, id domain.ID) (domain.Case, error) {
	return findAnywhere(ctx, s, cases, domain.ErrNoCase, `id = $2`, id)
}

// Wallets implements [ports.Reader].
func (s *Store) Wallets(ctx context.Context, customer domain.CustomerID, at time.Time) ([]domain.Wallet, error) {
	if at.IsZero() {
		return list(ctx, s, wallets.targets, wallets.selectAll+`WHERE shard = $1 AND customer_id = $2 AND NOT hidden ORDER BY currency`, s.shards.of(customer), customer)
	}
	targets := func(w *domain.Wallet) []any { return []any{&w.Customer, &w.Currency, &w.Available} }
	return list(ctx, s, targets, `
		SELECT customer_id, currency, balance FROM wallets w, LATERAL (
			SELECT balance FROM entries WHERE shard = $1 AND customer_id = w.customer_id AND currency = w.currency AND at <= $3
			AND 'wallet' IN (debit, credit) ORDER BY at DESC LIMIT 1) e
		WHERE shard = $1 AND customer_id = $2 AND NOT hidden ORDER BY currency`, s.shards.of(customer), customer, at)
}

// Timeline implements [ports.Reader].
func (s *Store) Timeline(ctx context.Context, t domain.Transfer) (ports.Timeline, error) {
	var timeline ports.Timeline
	batch := s.newBatch(freshPlans)
	// The house has the first release's notes, and the cases that belong to no customer.
	involved := s.shards.having(t.Customer, t.Payee, domain.House)
	const about = `WHERE shard = ANY ($1) AND `
	each(batch, entries.targets, appendTo(&timeline.Entries),
		entries.selectAll+about+`customer_id = $3 AND currency = $4 AND at = $5 AND kind = 'send' AND subject = $2 UNION ALL `+
			entries.selectAll+about+`subject IN ($2, $6) AND kind <> 'send' ORDER BY at`,
		involved, uuidOf(t.ID), t.Customer, t.Amount.Currency, t.CreatedAt, uuidOf(domain.ReclaimID(t.ID)))
	each(batch, notes.targets, appendTo(&timeline.Notes), notes.selectAll+about+`subject = $2 ORDER BY serial DESC LIMIT 1000`, involved, uuidOf(t.ID))
	each(batch, cases.targets, appendTo(&timeline.Cases), cases.selectAll+about+`transfer_id = $2 ORDER BY opened_at`, involved, uuidOf(t.ID))
	err := s.send(ctx, batch)
	slices.Reverse(timeline.Notes)
	return timeline, err
}
