package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/moneyin"
	"github.com/sendonce/sendonce/domain/reconcile"
	"github.com/sendonce/sendonce/ports"
)

var reconciliations = registerLog(reconcile.Runs, newTable("reconciliations",
	identifier("id", func(r *reconcile.Run) *domain.ID { return &r.ID }),
	text("provider", func(r *reconcile.Run) *domain.ProviderName { return &r.Provider }),
	text("source", func(r *reconcile.Run) *reconcile.Source { return &r.Source }),
	text("actor", func(r *reconcile.Run) *domain.Actor { return &r.Actor }),
	instant("period_from", func(r *reconcile.Run) *time.Time { return &r.From }),
	instant("period_to", func(r *reconcile.Run) *time.Time { return &r.To }),
	instant("looked_back_to", func(r *reconcile.Run) *time.Time { return &r.LookedBackTo }),
	instant("started_at", func(r *reconcile.Run) *time.Time { return &r.StartedAt }),
	instant("ended_at", func(r *reconcile.Run) *time.Time { return &r.EndedAt }),
	members("counts", func(r *reconcile.Run) *map[string]int64 { return &r.Counts }),
	integer("opened", func(r *reconcile.Run) *int { return &r.Opened }),
	integer("resolved", func(r *reconcile.Run) *int { return &r.Resolved }),
	text("problem", func(r *reconcile.Run) *string { return &r.Problem }),
))

var reconciliationProgress = register(reconcile.Progresses, "reconciliation_progress",
	by("provider", text("provider", func(p *domain.ProviderName) *domain.ProviderName { return p })),
	text("provider", func(p *reconcile.Progress) *domain.ProviderName { return &p.Provider }),
	instant("through", func(p *reconcile.Progress) *time.Time { return &p.Through }),
	identifier("last_run", func(p *reconcile.Progress) *domain.ID { return &p.LastRun }),
	text("result", func(p *reconcile.Progress) *reconcile.Result { return &p.Result }),
	instant("rests_from", func(p *reconcile.Progress) *time.Time { return &p.RestsFrom }),
	identifier("running", func(p *reconcile.Progress) *domain.ID { return &p.Running }),
	instant("lease_ends_at", func(p *reconcile.Progress) *time.Time { return &p.LeaseEndsAt }),
	instant("look_back_at", func(p *reconcile.Progress) *time.Time { return &p.LookBackAt }),
)

var reconciledBalances = register(reconcile.Balances, "reconciled_balances",
	by("provider, currency", text("provider", func(r *reconcile.BalanceRef) *domain.ProviderName { return &r.Provider })),
	text("provider", func(b *reconcile.Balance) *domain.ProviderName { return &b.Provider }),
	text("currency", func(b *reconcile.Balance) *domain.Currency { return &b.Currency }),
	integer("theirs", func(b *reconcile.Balance) *int64 { return &b.TheirsMinor }),
	integer("ours", func(b *reconcile.Balance) *int64 { return &b.OursMinor }),
	instant("read_at", func(b *reconcile.Balance) *time.Time { return &b.ReadAt }),
	integer("expected_low", func(b *reconcile.Balance) *int64 { return &b.Expected.Low }),
	integer("expected_high", func(b *reconcile.Balance) *int64 { return &b.Expected.High }),
	integer("stray_low", func(b *reconcile.Balance) *int64 { return &b.Stray.Low }),
	integer("stray_high", func(b *reconcile.Balance) *int64 { return &b.Stray.High }),
	boolean("strayed", func(b *reconcile.Balance) *bool { return &b.Strayed }),
	identifier("case_id", func(b *reconcile.Balance) *domain.ID { return &b.Case }),
	integer("former_low", func(b *reconcile.Balance) *int64 { return &b.Former.Low }),
	integer("former_high", func(b *reconcile.Balance) *int64 { return &b.Former.High }),
	integer("received", func(b *reconcile.Balance) *int64 { return &b.ReceivedMinor }),
	integer("fees", func(b *reconcile.Balance) *int64 { return &b.FeesMinor }),
)

var _ = register(moneyin.MissedDeposits, "missed_deposits", by("id", identifier("id", func(id *domain.ID) *domain.ID { return id })),
	identifier("id", func(m *moneyin.Missed) *domain.ID { return &m.ID }),
	text("customer_id", func(m *moneyin.Missed) *domain.CustomerID { return &m.Customer }),
	text("provider", func(m *moneyin.Missed) *domain.ProviderName { return &m.Provider }),
	integer("amount", func(m *moneyin.Missed) *int64 { return &m.Amount.Minor }),
	text("currency", func(m *moneyin.Missed) *domain.Currency { return &m.Amount.Currency }),
	text("reference", func(m *moneyin.Missed) *string { return &m.Reference }),
	integer("returned", func(m *moneyin.Missed) *int64 { return &m.ReturnedMinor }),
)

// Runs implements [ports.RunReader].
func (s *Store) Runs(ctx context.Context, provider domain.ProviderName, page ports.PageRequest) (ports.Page[reconcile.Run], error) {
	return pagedByTime(ctx, s, page, reconciliations, func(r reconcile.Run) (time.Time, domain.ID) { return r.StartedAt, r.ID },
		reconciliations.selectAll+`WHERE @provider IN (provider, '') AND (started_at, id) < (@at, @id) ORDER BY started_at DESC, id DESC LIMIT @limit`,
		pgx.NamedArgs{"provider": provider})
}

// Standing implements [ports.RunReader].
func (s *Store) Standing(ctx context.Context, provider domain.ProviderName) (ports.Standing, error) {
	standing := ports.Standing{Progress: reconcile.Progress{Provider: provider}}
	batch := s.newBatch(cachedPlans)
	each(batch, reconciliationProgress.targets, func(p reconcile.Progress) { standing.Progress = p },
		reconciliationProgress.selectAll+`WHERE provider = $1`, provider)
	each(batch, reconciledBalances.targets, appendTo(&standing.Balances), reconciledBalances.selectAll+`WHERE provider = $1 ORDER BY currency`, provider)
	each(batch, scalar, func(now time.Time) { standing.Now = now }, `SELECT clock_timestamp()`)
	each(batch, scalar, func(open int) { standing.OpenCases = open }, `
		SELECT count(*) FROM (SELECT id FROM cases WHERE resolved_at IS NULL AND provider = $1 AND kind = ANY ($2) LIMIT $3) open`,
		provider, []string{string(reconcile.BreakCase), string(reconcile.BalanceCase), string(moneyin.MissedCase)}, ports.MaxCounted)
	err := s.send(ctx, batch)
	return standing, err
}
