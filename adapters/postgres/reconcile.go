package postgres

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/corrections"
	"github.com/sendonce/sendonce/domain/moneyin"
	"github.com/sendonce/sendonce/domain/reconcile"
	"github.com/sendonce/sendonce/ports"
)

// compared is the part of a transfer that a reconciliation reads, a million times over.
var compared = newTable("transfers", slices.DeleteFunc(slices.Clone(transfers.columns), func(c column[domain.Transfer]) bool {
	return !slices.Contains([]string{
		"id", "customer_id", "kind", "amount", "currency", "payout_amount", "payout_currency", "provider", "provider_ref", "moved_at",
		"status", "reclaim", "returned", "version", "round", "created_at", "first_sent_at", "send_ends_at",
	}, c.name)
})...)

var comparedDeposits = newTable("deposits",
	identifier("id", func(p *reconcile.Deposit) *domain.ID { return &p.ID }),
	text("customer_id", func(p *reconcile.Deposit) *domain.CustomerID { return &p.Customer }),
	integer("amount", func(p *reconcile.Deposit) *int64 { return &p.Amount.Minor }),
	text("currency", func(p *reconcile.Deposit) *domain.Currency { return &p.Amount.Currency }),
	integer("returned", func(p *reconcile.Deposit) *int64 { return &p.ReturnedMinor }),
	text("reference", func(p *reconcile.Deposit) *string { return &p.Reference }),
)

// streamByIndex is [stream] for a query that must not scan a table, however many rows the planner expects. It takes each shard in turn as $1.
func streamByIndex[T any](ctx context.Context, s *Store, t *table[T], visit func(T) error, sql string, args ...any) error {
	return inSnapshot(ctx, s, func(tx pgx.Tx) error {
		batch := &pgx.Batch{}
		batch.Queue(`SET LOCAL enable_seqscan = off`)
		batch.Queue(`SET LOCAL enable_bitmapscan = off`)
		err := tx.SendBatch(ctx, batch).Close()
		for i := 0; err == nil && i < len(s.shards); i++ {
			rows, _ := tx.Query(ctx, sql, append([]any{s.shards[i]}, args...)...)
			err = scan(rows, t.targets, func(row T, _ error) error { return visit(row) })
		}
		return err
	})
}

// OpenTransfers implements [ports.ReconciliationBook].
func (s *Store) OpenTransfers(ctx context.Context, provider domain.ProviderName) (map[domain.ID]int, time.Time, error) {
	var now time.Time
	if err := s.pool.QueryRow(ctx, `SELECT clock_timestamp()`).Scan(&now); err != nil {
		return nil, now, s.unavailable(err)
	}
	versions := map[domain.ID]int{}
	note := func(t domain.Transfer) error { versions[t.ID] = t.Version; return nil }
	return versions, now, streamByIndex(ctx, s, compared, note,
		compared.selectAll+`WHERE `+inShard+` AND provider = $2 AND status IN ('pending', 'held', 'sending', 'submitted')`, provider)
}

// EachPayout implements [ports.ReconciliationBook]. It scans the table: an index on the time of sending would tax every payout.
func (s *Store) EachPayout(ctx context.Context, provider domain.ProviderName, sent ports.Period, visit func(domain.Transfer) error) error {
	take := func(t domain.Transfer, _ error) error { return visit(t) }
	return stream(ctx, s, compared.targets, take, compared.selectAll+`WHERE provider = $1 AND kind = 'payout'
		AND coalesce(first_sent_at, created_at) >= $2 AND coalesce(first_sent_at, created_at) < $3`, provider, sent.From, sent.To)
}

// bookedAt finds a table's rows through the entries of some kinds that moved a provider's account in a period.
// LIMIT keeps each look-up a subquery, which the planner cannot turn into a join.
// The kind is compared as an expression, so that PostgreSQL 18 cannot skip-scan the index by subject in place of that by time.
func bookedAt[T any](t *table[T], kinds string) string {
	return `SELECT r.* FROM (
			SELECT subject FROM entries WHERE ` + inShard + ` AND kind <> 'send' AND at >= $3 AND at < $4 AND kind || '' IN (` + kinds + `) AND $2 IN (debit, credit)
		) e, LATERAL (` + t.selectAll + `WHERE shard = $1 AND id = e.subject LIMIT 1) r `
}

var (
	paidInPeriod      = bookedAt(compared, `'payment', 'conversion', 'receipt'`) + `WHERE r.kind = $5`
	depositedInPeriod = bookedAt(comparedDeposits, `'deposit'`)
)

// EachPaid implements [ports.ReconciliationBook].
func (s *Store) EachPaid(ctx context.Context, provider domain.ProviderName, kind domain.TransferKind, paid ports.Period, visit func(domain.Transfer) error) error {
	return streamByIndex(ctx, s, compared, visit, paidInPeriod, provider.Account(), paid.From, cmp.Or(paid.To, endOfTime), kind)
}

// EachDeposit implements [ports.ReconciliationBook].
func (s *Store) EachDeposit(ctx context.Context, provider domain.ProviderName, booked ports.Period, visit func(reconcile.Deposit) error) error {
	return streamByIndex(ctx, s, comparedDeposits, visit, depositedInPeriod, provider.Account(), booked.From, booked.To)
}

// TransfersByID implements [ports.ReconciliationBook].
func (s *Store) TransfersByID(ctx context.Context, ids []domain.ID) (map[domain.ID]domain.Transfer, error) {
	found := make(map[domain.ID]domain.Transfer, len(ids))
	return found, eachByID(ctx, s, compared, ids, func(t domain.Transfer) { found[t.ID] = t })
}

// DepositsByID implements [ports.ReconciliationBook].
func (s *Store) DepositsByID(ctx context.Context, ids []domain.ID) (map[domain.ID]*reconcile.Deposit, error) {
	found := make(map[domain.ID]*reconcile.Deposit, len(ids))
	return found, eachByID(ctx, s, comparedDeposits, ids, func(p reconcile.Deposit) { found[p.ID] = &p })
}

func eachByID[T any](ctx context.Context, s *Store, t *table[T], wanted []domain.ID, take func(T)) error {
	batch := s.newBatch(cachedPlans)
	each(batch, t.targets, take, t.selectAll+`WHERE id = ANY ($1::uuid[])`, ids.array(wanted))
	return s.send(ctx, batch)
}

// VirtualAccounts implements [ports.ReconciliationBook].
func (s *Store) VirtualAccounts(ctx context.Context, provider domain.ProviderName, customer domain.CustomerID) ([]domain.Instrument, error) {
	return list(ctx, s, instruments.targets,
		instruments.selectAll+`WHERE shard = $1 AND customer_id = $2 AND provider = $3 AND kind = 'virtual_account' ORDER BY created_at DESC`,
		s.shards.of(customer), customer, provider)
}

// ManualMoves implements [ports.ReconciliationBook].
func (s *Store) ManualMoves(ctx context.Context, wallet domain.WalletRef, since time.Time) ([]moneyin.ManualMove, error) {
	var moves []moneyin.ManualMove
	upgradedAt, err := s.UpgradedAt(ctx)
	if err != nil {
		return nil, err
	}
	batch := s.newBatch(cachedPlans)
	each(batch, func(m *moneyin.ManualMove) []any { return []any{&m.Way, &m.Minor, &m.Account, &m.Note, &m.At} }, appendTo(&moves), `
		SELECT CASE kind WHEN 'deposit' THEN kind ELSE 'transfer' END, CASE credit WHEN 'clearing' THEN -amount ELSE amount END,
			CASE kind WHEN 'deposit' THEN debit ELSE 'clearing' END, reference, at
		FROM entries WHERE shard = $1 AND customer_id = $2 AND currency = $3 AND at >= $4
			AND (kind = 'deposit' AND debit = 'bank' OR 'clearing' IN (debit, credit) AND at < $5)`,
		s.shards.of(wallet.Customer), wallet.Customer, wallet.Currency, since, upgradedAt)
	// A correction's reason may be encrypted, so its whole row is read. A debit that names a transfer is for a lost payout.
	each(batch, correctionRows.targets, func(c corrections.Correction) {
		move := moneyin.ManualMove{
			Way: moneyin.ByCorrection, Minor: c.Amount.Minor, Account: c.Account,
			Note: c.Proposal.Reason + " " + c.Decision.Reason, At: cmp.Or(c.Decision.At, c.Proposal.At),
		}
		if c.Kind == corrections.Debit {
			move.Minor = -move.Minor
		}
		moves = append(moves, move)
	}, correctionRows.selectAll+`WHERE customer_id = $1 AND currency = $2 AND kind IN ('credit', 'debit') AND transfer_id IS NULL
		AND (status = 'proposed' OR status = 'applied' AND decided_at >= $3)`, wallet.Customer, wallet.Currency, since)
	err = s.send(ctx, batch)
	return moves, err
}

// ProviderAccount implements [ports.ReconciliationBook].
func (s *Store) ProviderAccount(ctx context.Context, provider domain.ProviderName) (map[domain.Currency]reconcile.Account, error) {
	accounts := map[domain.Currency]reconcile.Account{}
	var currency domain.Currency
	args := pgx.NamedArgs{"account": provider.Account(), "provider": provider}
	batch := s.newBatch(freshPlans)
	each(batch, func(a *reconcile.Account) []any {
		return []any{&currency, &a.DebitsMinor, &a.CreditsMinor, &a.ReceivedMinor, &a.FeesMinor, &a.PayingMinor, &a.CollectingMinor}
	}, func(a reconcile.Account) { accounts[currency] = a }, `
		SELECT currency, sum(amount * (debit = @account)::int), sum(amount * (credit = @account)::int),
			sum(amount * (debit = @account AND credit IN ('wallet', 'suspense'))::int), sum(amount * (debit = 'provider_fees')::int),
			sum(amount * (debit = 'payout')::int), sum(amount * (debit = 'collection')::int)
		FROM (`+s.shards.merged(`SELECT currency, debit, credit, amount FROM (`+shardFlows+`) flows WHERE @account IN (debit, credit)
			UNION ALL
			SELECT CASE WHEN payout_amount > 0 THEN payout_currency ELSE currency END, kind, '', coalesce(nullif(payout_amount, 0), amount)
			FROM transfers WHERE shard = @shard AND status IN ('sending', 'submitted') AND provider = @provider`, "", args)+`
		) moves GROUP BY currency`, args)
	return accounts, s.send(ctx, batch)
}

// UpgradedAt implements [ports.ReconciliationBook].
func (s *Store) UpgradedAt(ctx context.Context) (at time.Time, _ error) {
	batch := s.newBatch(cachedPlans)
	each(batch, scalar, func(stored time.Time) { at = stored }, `SELECT upgraded_at FROM installation WHERE only_row`)
	err := s.send(ctx, batch)
	return at, err
}
