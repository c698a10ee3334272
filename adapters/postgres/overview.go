package postgres

import (
	"cmp"
	"context"
	"math/big"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/treasury"
	"github.com/sendonce/sendonce/ports"
)

// shardFlows is every entry ever made in one shard, summed: those published, and those still waiting to be. Only in
// a query for one shard does Citus read both parts at one moment, so that a commit that is being published counts once.
const shardFlows = `SELECT day, currency, debit, credit, amount FROM daily_flows WHERE shard = @shard
	UNION ALL SELECT f.* FROM commits, ` + flowColumns + ` WHERE shard = @shard`

// TrialBalance implements [ports.Overview].
func (s *Store) TrialBalance(ctx context.Context, days ports.Period) ([]ports.AccountTotal, error) {
	var totals []ports.AccountTotal
	var opening, debits, credits string
	args := pgx.NamedArgs{"from": days.From, "to": cmp.Or(days.To, endOfTime)}
	batch := s.newBatch(cachedPlans)
	each(batch, func(t *ports.AccountTotal) []any { return []any{&t.Account, &t.Currency, &opening, &debits, &credits} },
		func(t ports.AccountTotal) {
			t.Opening, _ = new(big.Int).SetString(opening, 10)
			t.Debits, _ = new(big.Int).SetString(debits, 10)
			t.Credits, _ = new(big.Int).SetString(credits, 10)
			totals = append(totals, t)
		}, `
		SELECT account, currency, sum((debited - credited) * (day < @from)::int)::text,
			sum(debited * (day >= @from)::int)::text, sum(credited * (day >= @from)::int)::text
		FROM (`+s.shards.merged(shardFlows, "", args)+`) flows, LATERAL (VALUES (debit, amount, 0), (credit, 0, amount)) AS sides (account, debited, credited)
		WHERE day < @to GROUP BY currency, account ORDER BY currency, account`, args)
	err := s.send(ctx, batch)
	return totals, err
}

// Activity implements [ports.Overview].
func (s *Store) Activity(ctx context.Context, since time.Time) ([]ports.Activity, error) {
	return list(ctx, s, func(a *ports.Activity) []any { return []any{&a.Hour, &a.Type, &a.Currency, &a.Count, &a.Minor} },
		`SELECT hour, type, currency, sum(count)::bigint, sum(amount)::float8 FROM hourly_activity WHERE hour >= $1 GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`, since.Truncate(time.Hour))
}

// Pauses implements [ports.Overview].
func (s *Store) Pauses(ctx context.Context) (map[domain.ProviderName]treasury.Pause, error) {
	latest := map[domain.ProviderName]treasury.Pause{}
	batch := s.newBatch(cachedPlans)
	each(batch, pauses.targets, func(p treasury.Pause) { latest[p.Provider] = p }, pauses.selectAll)
	return latest, s.send(ctx, batch)
}
