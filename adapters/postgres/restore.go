package postgres

import (
	"context"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/batches"
	"github.com/sendonce/sendonce/domain/restore"
)

var _ = register(domain.LostPayouts, "lost_payouts", by("reference", identifier("reference", func(id *domain.ID) *domain.ID { return id })),
	identifier("reference", func(l *domain.LostPayout) *domain.ID { return &l.Reference }),
	boolean("debited", func(l *domain.LostPayout) *bool { return &l.Debited }),
	instant("found_at", func(l *domain.LostPayout) *time.Time { return &l.FoundAt }),
	integer("amount", func(l *domain.LostPayout) *int64 { return &l.Amount.Minor }),
	text("currency", func(l *domain.LostPayout) *domain.Currency { return &l.Amount.Currency }),
	text("state", func(l *domain.LostPayout) *domain.PayoutState { return &l.State }),
	text("provider", func(l *domain.LostPayout) *domain.ProviderName { return &l.Provider }),
	text("provider_ref", func(l *domain.LostPayout) *string { return &l.ProviderRef }),
	text("customer_id", func(l *domain.LostPayout) *domain.CustomerID { return &l.Customer }),
)

var surveys = register(restore.Surveys, "surveys", by("provider", text("provider", func(p *domain.ProviderName) *domain.ProviderName { return p })),
	text("provider", func(s *restore.Survey) *domain.ProviderName { return &s.Provider }),
	integer("restore", func(s *restore.Survey) *int { return &s.Restore }),
	integer("after", func(s *restore.Survey) *int64 { return (*int64)(&s.After) }),
	integer("accounted", func(s *restore.Survey) *int { return &s.Accounted }),
)

const (
	restoreColumns = `serial, noticed_at, uptime, lost_from, accounted`
	latestRestore  = ` FROM restores ORDER BY serial DESC LIMIT 1`
)

func restoreTargets(r *domain.Restore) []any {
	return []any{&r.Serial, &r.NoticedAt, (*int64)(&r.Uptime), &r.LostFrom, &r.Accounted}
}

// Restores implements [ports.RestoreBook].
func (s *Store) Restores(ctx context.Context) (restore.State, error) { return s.restores(ctx, nil) }

// DeclareRestore records that the database went back to the given time in a way that it cannot notice.
func (s *Store) DeclareRestore(ctx context.Context, copiedAt time.Time) (restore.State, error) {
	return s.restores(ctx, &copiedAt)
}

func (s *Store) restores(ctx context.Context, declared *time.Time) (restore.State, error) {
	state := restore.State{Surveys: map[domain.ProviderName]restore.Survey{}}
	if err := s.noticeRestore(ctx, declared); err != nil {
		return state, err
	}
	batch := s.newBatch(cachedPlans)
	each(batch, restoreTargets, appendTo(&state.Restores), `SELECT `+restoreColumns+` FROM restores WHERE serial > 0 ORDER BY serial`)
	each(batch, surveys.targets, func(s restore.Survey) { state.Surveys[s.Provider] = s }, surveys.selectAll)
	each(batch, scalar, func(n int64) { state.Uptime = domain.Uptime(n) }, `SELECT nanoseconds FROM uptime WHERE only_row`)
	err := s.send(ctx, batch)
	return state, err
}

// MarkAccounted implements [ports.RestoreBook].
func (s *Store) MarkAccounted(ctx context.Context, serial int) error {
	batch := s.newBatch(cachedPlans)
	batch.Queue(`UPDATE restores SET accounted = true WHERE serial = $1`, serial)
	return s.send(ctx, batch)
}

// Unmatched implements [ports.RestoreBook].
func (s *Store) Unmatched(ctx context.Context, provider domain.ProviderName, references []domain.ID) ([]domain.Ref, error) {
	owners, matched := map[domain.ID]domain.CustomerID{}, map[domain.ID]bool{}
	var atProvider bool
	batch := s.newBatch(cachedPlans)
	each(batch, func(r *domain.Ref) []any { return []any{ids.target(&r.ID), &r.Customer, &atProvider} },
		func(r domain.Ref) { owners[r.ID], matched[r.ID] = r.Customer, atProvider },
		`SELECT id, customer_id, provider = $2 AND seen FROM transfers WHERE id = ANY ($1)`, ids.array(references), provider)
	each(batch, idTarget, func(id domain.ID) { matched[id] = false },
		`SELECT reference FROM lost_payouts WHERE reference = ANY ($1) AND NOT debited`, ids.array(references))
	if err := s.send(ctx, batch); err != nil {
		return nil, err
	}
	var unmatched []domain.Ref
	for _, id := range references {
		if !matched[id] {
			unmatched = append(unmatched, domain.Ref{Customer: owners[id], ID: id})
		}
	}
	return unmatched, nil
}

// LostPayoutsOf implements [ports.RestoreBook].
func (s *Store) LostPayoutsOf(ctx context.Context, provider domain.ProviderName, amount domain.Money) ([]domain.ID, error) {
	return list(ctx, s, func(id *domain.ID) []any { return []any{(*[16]byte)(id)} },
		`SELECT reference FROM lost_payouts WHERE provider = $1 AND amount = $2 AND currency = $3`, provider, amount.Minor, amount.Currency)
}

// BatchTraces implements [ports.RestoreBook]. A lost payout could be the customer's if a correction charged
// it to them and its own key has not come back, or if it is nobody's yet and its case is open.
func (s *Store) BatchTraces(ctx context.Context, customer domain.CustomerID) (traces batches.Traces, _ error) {
	var charged, ownerless []domain.ID
	batch := s.newBatch(cachedPlans)
	up, unsure := s.reachable()
	traces.AnyBatch = unsure != nil
	each(batch, idTarget, func(domain.ID) { traces.AnyBatch = true }, `SELECT id FROM batches WHERE shard = ANY ($1) ORDER BY id LIMIT 1`, up)
	each(batch, idTarget, appendTo(&charged), `SELECT reference FROM lost_payouts WHERE customer_id = $1 AND debited`, customer)
	each(batch, idTarget, appendTo(&ownerless), `SELECT reference FROM lost_payouts WHERE customer_id = ''`)
	if err := s.send(ctx, batch); err != nil || len(charged)+len(ownerless) == 0 {
		return traces, err
	}
	unclaimed := func(domain.ID) { traces.Unclaimed = true }
	batch = s.newBatch(freshPlans)
	each(batch, idTarget, unclaimed, `SELECT unnest($2::uuid[]) EXCEPT SELECT id FROM transfers WHERE shard = $1 AND id = ANY ($2)
		EXCEPT SELECT key_id FROM claims WHERE shard = $1 AND key_id = ANY ($2)`, s.shards.of(customer), ids.array(charged))
	if len(ownerless) > 0 {
		each(batch, idTarget, unclaimed, `SELECT id FROM cases WHERE shard = $1 AND subject = ANY ($2) AND resolved_at IS NULL LIMIT 1`,
			s.shards.of(domain.House), ids.array(ownerless))
	}
	err := s.send(ctx, batch)
	return traces, err
}
