package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// inAnyCase selects the ids of a shard's rows whose column is $2 in any letter case, through the index that the column has.
// It spells the text out a letter at a time in both cases, and drops each spelling with which no value begins.
func inAnyCase(table, column string) string {
	return fmt.Sprintf(`WITH RECURSIVE spellings (start) AS (
			SELECT ''::text COLLATE "C"
			UNION SELECT longer FROM spellings, substr($2::text COLLATE "C", length(start) + 1, 1) AS letter,
				unnest(ARRAY[start || lower(letter), start || upper(letter)]) AS longer
			WHERE starts_with((SELECT %[2]s FROM %[1]s WHERE %[3]s AND %[2]s >= longer AND %[2]s <> '' ORDER BY %[2]s LIMIT 1), longer))
		SELECT id FROM %[1]s WHERE %[3]s AND %[2]s = ANY (ARRAY (SELECT start FROM spellings WHERE length(start) = length($2))) AND %[2]s <> '' LIMIT $3`,
		table, column, inShard)
}

func idTarget(id *domain.ID) []any { return []any{ids.target(id)} }

// Search implements [ports.Finder].
func (s *Store) Search(ctx context.Context, clue ports.Clue, limit int) (ports.Matches, error) {
	var m ports.Matches
	batch := s.newBatch(cachedPlans)
	collect := func(into *[]domain.ID, sql string, args ...any) {
		each(batch, idTarget, func(id domain.ID) {
			if len(*into) < limit && !slices.Contains(*into, id) {
				*into = append(*into, id)
			}
		}, sql, args...)
	}
	eachIn(s.shards, batch, scalar, appendTo(&m.Customers), inAnyCase("customers", "id"), clue.Name, limit)
	for _, one := range s.shards {
		collect(&m.Transfers, inAnyCase("transfers", "provider_ref"), one, clue.Name, limit)
		collect(&m.Transfers, inAnyCase("transfers", "network_ref"), one, clue.Name, limit)
	}
	for _, key := range clue.Keys {
		first, last := key.Range(s.installation)
		collect(&m.Transfers, `SELECT id FROM transfers WHERE id BETWEEN $1 AND $2 AND idempotency_key = $3 LIMIT $4`, [16]byte(first), [16]byte(last), key, limit)
	}
	tables := map[string]*[]domain.ID{"transfers": &m.Transfers, "deposits": &m.Deposits, "batches": &m.Batches, "cases": &m.Cases, "corrections": &m.Corrections}
	for _, r := range clue.IDs {
		for table, into := range tables {
			collect(into, `SELECT id FROM `+table+` WHERE id BETWEEN $1 AND $2 AND right(id::text, length($3::text)) = $3 LIMIT $4`,
				[16]byte(r.First), [16]byte(r.Last), r.Suffix, limit)
		}
	}
	err := s.send(ctx, batch)
	slices.Sort(m.Customers)
	m.Customers = m.Customers[:min(len(m.Customers), limit)]
	return m, err
}

// Payments implements [ports.Finder], in one round trip.
func (s *Store) Payments(ctx context.Context, wanted []domain.ID) (map[domain.ID]ports.Payment, error) {
	found := map[domain.ID]ports.Payment{}
	if len(wanted) == 0 {
		return found, nil
	}
	batch := s.newBatch(cachedPlans)
	senders, recipients := map[domain.CustomerID]domain.Customer{}, queueRecipients(batch, s.shards, wanted...)
	each(batch, customers.targets, func(c domain.Customer) { senders[c.ID] = c },
		`SELECT c.* FROM (SELECT DISTINCT shard, customer_id FROM transfers WHERE id = ANY ($1)) t,
		LATERAL (`+customers.selectAll+`WHERE shard = t.shard AND id = customer_id LIMIT 1) c`, ids.array(wanted))
	each(batch, transfers.targets, func(t domain.Transfer) {
		found[t.ID] = ports.Payment{Transfer: t, From: senders[t.Customer], To: recipients[t.RecipientRef()]}
	}, transfersByID, s.shards, ids.array(wanted))
	return found, s.send(ctx, batch)
}

// outlines has the columns by which transfers are picked and totalled. Reading them opens no seal, so nothing may be decided on them.
var outlines = newTable("transfers", slices.DeleteFunc(slices.Clone(transfers.columns), func(c column[domain.Transfer]) bool {
	return !slices.Contains([]string{"id", "customer_id", "recipient_id", "status", "fee", "amount", "currency", "payout_amount", "payout_currency", "created_at"}, c.name)
})...)

// Outlines implements [ports.Finder].
func (s *Store) Outlines(ctx context.Context, wanted []domain.ID) ([]domain.Transfer, error) {
	byID := make(map[domain.ID]domain.Transfer, len(wanted))
	err := eachByID(ctx, s, outlines, wanted, func(t domain.Transfer) { byID[t.ID] = t })
	inOrder := make([]domain.Transfer, 0, len(byID))
	for _, id := range wanted {
		if t, found := byID[id]; found {
			inOrder = append(inOrder, t)
		}
	}
	return inOrder, err
}

func transferOrder(t domain.Transfer) (time.Time, domain.ID) { return t.CreatedAt, t.ID }

// Sift implements [ports.Finder].
func (s *Store) Sift(ctx context.Context, sieve ports.Sieve, page ports.PageRequest) (ports.Page[domain.ID], error) {
	seen, err := s.transfersToSift(ctx, sieve, page)
	if err != nil {
		return ports.Page[domain.ID]{}, err
	}
	kept := slices.DeleteFunc(seen.Items, func(t domain.Transfer) bool {
		return sieve.Amount != nil && !sieve.Amount(t.Amount) && !sieve.Amount(t.PayoutAmount())
	})
	if sieve.Recipient != nil {
		var recipients map[domain.RecipientRef]domain.Recipient
		recipients, err = s.recipientsOfTransfers(ctx, kept)
		kept = slices.DeleteFunc(kept, func(t domain.Transfer) bool { return !sieve.Recipient(recipients[t.RecipientRef()]) })
	}
	if len(kept) > page.Limit {
		kept = kept[:page.Limit]
		seen.Next = new(timeCursor(transferOrder(kept[page.Limit-1])))
	}
	return ports.Page[domain.ID]{Items: idsOf(kept), Next: seen.Next}, err
}

func (s *Store) transfersToSift(ctx context.Context, sieve ports.Sieve, page ports.PageRequest) (ports.Page[domain.Transfer], error) {
	if sieve.Amount != nil || sieve.Recipient != nil {
		page.Limit = ports.MaxSifted
	}
	args := pgx.NamedArgs{"statuses": domain.Statuses(), "customer": sieve.Customer, "from": sieve.From, "to": cmp.Or(sieve.To, endOfTime)}
	if sieve.Status != "" {
		args["statuses"] = []domain.Status{sieve.Status}
	}
	where := `WHERE kind <> 'collection'`
	if sieve.Collections {
		where = `WHERE kind = 'collection'`
	}
	if sieve.Customer != domain.House {
		where += ` AND customer_id = @customer`
	}
	sql := newestOfEachStatus(outlines, where+` AND created_at >= @from AND created_at < @to AND created_at <= @at AND (created_at < @at OR id < @id)`)
	return pagedByTime(ctx, s, page, outlines, transferOrder, s.shards.filteredBy(sieve.Customer).merged(sql, newestFirst, args), args)
}

func idsOf(list []domain.Transfer) []domain.ID {
	found := make([]domain.ID, len(list))
	for i, t := range list {
		found[i] = t.ID
	}
	return found
}

func timeCursor(at time.Time, id domain.ID) ports.Cursor {
	return ports.Cursor{Rank: at.UnixMicro(), Tie: id.String()}
}

// EventsAt implements [ports.Finder].
func (s *Store) EventsAt(ctx context.Context, at time.Time) ([]domain.AuditRecord, error) {
	return list(ctx, s, notes.targets, notes.selectAll+`WHERE kind = 'provider_event' AND status = '' AND at = $1 LIMIT 1000`, at)
}

// PaidThenReturned implements [ports.Finder].
func (s *Store) PaidThenReturned(ctx context.Context, since time.Time) ([]ports.Activity, error) {
	args := pgx.NamedArgs{"since": since}
	payments := s.shards.merged(`SELECT at FROM (
			SELECT id FROM transfers WHERE shard = @shard AND status = 'returned' AND created_at > @since::timestamptz - interval '7 days' ORDER BY created_at DESC LIMIT 5000) t,
		LATERAL (SELECT at FROM entries WHERE shard = @shard AND subject = t.id AND kind = 'payment' AND kind <> 'send' LIMIT 1) payment`, ``, args)
	return list(ctx, s, func(a *ports.Activity) []any { return []any{&a.Hour, &a.Type, &a.Count} },
		`SELECT date_bin('1 hour', at, 'epoch'), 'transfer.paid', count(*) FROM (`+payments+`) payments WHERE at >= @since GROUP BY 1`, args)
}
