package postgres

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// A send's entry has its transfer's time, so the transfers' index by status and time finds it, and accepting
// a send writes no index for the ledger's sake. The other entries have an index by time of their own.
// No send is read beyond a full page of those, since it could not be on the page.
var readLedger = `WITH others AS MATERIALIZED (` + entries.selectAll + `
		WHERE shard = @shard AND kind <> 'send' AND at >= @from AND at < @to AND (at > @at OR (customer_id, currency) > (@customer, @currency))
		ORDER BY at, customer_id, currency LIMIT @limit)
	SELECT * FROM others UNION ALL
	SELECT e.* FROM unnest(@statuses::text[]) AS wanted, LATERAL (
		SELECT created_at, customer_id, currency COLLATE "C" FROM transfers
		WHERE shard = @shard AND status = wanted AND kind <> 'collection' AND created_at >= @from AND created_at < @to
		AND created_at <= coalesce((SELECT max(at) FROM others HAVING count(*) = @limit), 'infinity')
		AND (created_at > @at OR (customer_id, currency COLLATE "C") > (@customer, @currency))
		ORDER BY 1, 2, 3 LIMIT @limit) t,
	LATERAL (` + entries.selectAll + `WHERE shard = @shard AND customer_id = t.customer_id AND currency = t.currency AND at = t.created_at AND kind = 'send' LIMIT 1) e` + ledgerOrder

const ledgerOrder = ` ORDER BY at, customer_id, currency LIMIT @limit`

// Ledger implements [ports.Reader].
func (s *Store) Ledger(ctx context.Context, period ports.Period, page ports.PageRequest) (ports.Page[domain.Entry], error) {
	const currencyLength = 3
	at, tie := time.UnixMicro(page.After.Rank), page.After.Tie
	if page.After != (ports.Cursor{}) && len(tie) < currencyLength {
		return ports.Page[domain.Entry]{}, ports.ErrBadCursor
	}
	if at.After(period.From) {
		period.From = at
	}
	split := min(len(tie), currencyLength)
	args := pgx.NamedArgs{
		"from": period.From, "to": cmp.Or(period.To, endOfTime), "statuses": domain.Statuses(),
		"at": at, "currency": tie[:split], "customer": tie[split:],
	}
	return paged(ctx, s, page, entries.targets,
		func(e domain.Entry) ports.Cursor {
			return ports.Cursor{Rank: e.At.UnixMicro(), Tie: string(e.Amount.Currency) + string(e.Customer)}
		}, s.shards.merged(readLedger, ledgerOrder, args), args)
}
