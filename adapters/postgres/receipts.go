package postgres

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/moneyin"
	"github.com/sendonce/sendonce/domain/receipts"
)

var (
	ids = identifier("id", func(id *domain.ID) *domain.ID { return id })

	// Each of these takes some shards and an array of ids. Deleted recipients are found too.
	transfersByID = transfers.selectAll + `WHERE shard = ANY ($1) AND id = ANY ($2)`
	recipientsOf  = `SELECT r.* FROM (SELECT DISTINCT shard, customer_id AS owner, recipient_id FROM transfers WHERE shard = ANY ($1) AND id = ANY ($2)) t,
		LATERAL (` + recipientRows.selectAll + `WHERE shard = t.shard AND ` + inShards + ` AND customer_id = owner AND id = recipient_id LIMIT 1) r`
	depositsByID    = deposits.selectAll + `WHERE shard = ANY ($1) AND id = ANY ($2)`
	subjectsOfCases = `SELECT subject, id FROM cases WHERE shard = ANY ($1) AND id = ANY ($2) AND subject IS NOT NULL`
)

// queueRecipients returns the recipients of transfers in some shards, which are there once the batch has been sent.
func queueRecipients(batch *pgx.Batch, some shards, transferIDs ...domain.ID) map[domain.RecipientRef]domain.Recipient {
	found := map[domain.RecipientRef]domain.Recipient{}
	each(batch, recipientRows.targets, func(r domain.Recipient) { found[r.RecipientRef] = r }, recipientsOf, some, ids.array(transferIDs))
	return found
}

// recipientsOfTransfers reads them with one query.
func (s *Store) recipientsOfTransfers(ctx context.Context, sends []domain.Transfer) (map[domain.RecipientRef]domain.Recipient, error) {
	if len(sends) == 0 {
		return map[domain.RecipientRef]domain.Recipient{}, nil
	}
	senders := make([]domain.CustomerID, len(sends))
	for i, t := range sends {
		senders[i] = t.Customer
	}
	batch := s.newBatch(cachedPlans)
	found := queueRecipients(batch, s.shards.having(senders...), idsOf(sends)...)
	return found, s.send(ctx, batch)
}

// nameRecipients fills in each transfer's RecipientName.
func (s *Store) nameRecipients(ctx context.Context, sends []domain.Transfer) error {
	found, err := s.recipientsOfTransfers(ctx, sends)
	for i, t := range sends {
		sends[i].RecipientName = found[t.RecipientRef()].Name
	}
	return err
}

// Explain implements [ports.Reader]. It takes a second round trip only for money that was first somebody else's.
func (s *Store) Explain(ctx context.Context, page []domain.Entry) ([]receipts.Line, error) {
	subjects := receipts.SubjectsOf(page)
	sources := receipts.Sources{Transfers: map[domain.ID]domain.Transfer{}, Deposits: map[domain.ID]receipts.PaidIn{}}
	var parties []domain.CustomerID
	for _, e := range page {
		parties = append(parties, e.Customer, cmp.Or(e.Payer, e.Customer))
	}
	near := s.shards.having(parties...)
	batch := s.newBatch(cachedPlans)
	sources.Recipients = queueRecipients(batch, near, subjects.Transfers...)
	each(batch, transfers.targets, func(t domain.Transfer) { sources.Transfers[t.ID] = t }, transfersByID, near, ids.array(subjects.Transfers))
	takeDeposit := func(p moneyin.Deposit) { sources.Deposits[p.ID] = receipts.PaidIn{Payer: p.Payer, Memo: p.Memo} }
	each(batch, deposits.targets, takeDeposit, depositsByID, near, ids.array(subjects.Deposits))
	assigned := map[domain.ID]domain.ID{}
	if len(subjects.Cases) > 0 {
		var caseID domain.ID
		each(batch, func(deposit *domain.ID) []any { return []any{ids.target(deposit), ids.target(&caseID)} },
			func(deposit domain.ID) { assigned[caseID] = deposit }, subjectsOfCases, s.shards, ids.array(subjects.Cases))
	}
	if err := s.send(ctx, batch); err != nil {
		return nil, err
	}
	far := slices.DeleteFunc(slices.AppendSeq(subjects.Deposits, maps.Values(assigned)), func(id domain.ID) bool {
		_, found := sources.Deposits[id]
		return found
	})
	if len(far) > 0 {
		batch = s.newBatch(cachedPlans)
		each(batch, deposits.targets, takeDeposit, depositsByID, s.shards, ids.array(far))
		if err := s.send(ctx, batch); err != nil {
			return nil, err
		}
	}
	for caseID, deposit := range assigned {
		sources.Deposits[caseID] = sources.Deposits[deposit]
	}
	lines := make([]receipts.Line, len(page))
	for i, e := range page {
		lines[i] = sources.Explain(e)
	}
	return lines, nil
}

// Deposit implements [ports.Directory].
func (s *Store) Deposit(ctx context.Context, id domain.ID) (moneyin.Deposit, error) {
	return findAnywhere(ctx, s, deposits, moneyin.ErrNoDeposit, `id = $2`, id)
}
