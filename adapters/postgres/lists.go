package postgres

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// Each list resumes from the sort key of its last row, so a deep page costs what the first does.

var endOfTime = time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC)

// maxPageBytes bounds the memory of one page. A thousand ordinary rows take about a third of it.
const maxPageBytes = 1 << 20

// paged reads one row more than was asked for, to learn whether the list goes on.
func paged[T any](ctx context.Context, s *Store, page ports.PageRequest,
	targets func(*T) []any, cursor func(T) ports.Cursor, sql string, args pgx.NamedArgs,
) (ports.Page[T], error) {
	args["limit"] = page.Limit + 1
	var found ports.Page[T]
	batch := s.newBatch(freshPlans)
	batch.Queue(sql, args).Query(func(rows pgx.Rows) error {
		var row, zero T
		into := targets(&row)
		for bytes := 0; rows.Next(); row = zero {
			if n := len(found.Items); n == page.Limit || bytes > maxPageBytes {
				found.Next, found.Cut = new(cursor(found.Items[n-1])), n < page.Limit
				break
			}
			if err := rows.Scan(into...); err != nil {
				return err
			}
			found.Items = append(found.Items, row)
			for _, value := range rows.RawValues() {
				bytes += len(value)
			}
		}
		return nil
	})
	err := s.send(ctx, batch)
	return found, err
}

// pagedByTime is for a list that is ordered by a time and then an id. With no cursor it starts at the newest. Its query reads @at and @id.
func pagedByTime[T any](ctx context.Context, s *Store, page ports.PageRequest,
	t *table[T], key func(T) (time.Time, domain.ID), sql string, args pgx.NamedArgs,
) (ports.Page[T], error) {
	args["at"], args["id"] = endOfTime, [16]byte{}
	if page.After != (ports.Cursor{}) {
		id, ok := domain.ParseID(page.After.Tie)
		if !ok {
			return ports.Page[T]{}, ports.ErrBadCursor
		}
		args["at"], args["id"] = time.UnixMicro(page.After.Rank), [16]byte(id)
	}
	return paged(ctx, s, page, t.targets, func(row T) ports.Cursor { return timeCursor(key(row)) }, sql, args)
}

const newestFirst = ` ORDER BY created_at DESC, id DESC LIMIT @limit`

// newestOfEachStatus lists a shard's transfers by merging the runs that an index has for @statuses.
func newestOfEachStatus(t *table[domain.Transfer], where string) string {
	return `SELECT t.* FROM unnest(@statuses::text[]) AS wanted, LATERAL (` +
		t.selectAll + where + ` AND shard = @shard AND status = wanted` + newestFirst + `) t` + newestFirst
}

// Transfers implements [ports.Reader].
func (s *Store) Transfers(ctx context.Context, f ports.TransferFilter, page ports.PageRequest) (ports.Page[domain.Transfer], error) {
	statuses := domain.Statuses()
	if f.Status != "" {
		statuses = []domain.Status{f.Status}
	}
	args := pgx.NamedArgs{"statuses": statuses, "from": f.From, "to": cmp.Or(f.To, endOfTime)}
	where := `WHERE kind <> 'collection'`
	if f.Collections {
		where = `WHERE kind = 'collection'`
	}
	searched := s.shards.filteredBy(f.Customer)
	where += ` AND created_at >= @from AND created_at < @to AND created_at <= @at AND (created_at < @at OR id < @id)`
	if f.Customer != domain.House {
		where += ` AND customer_id = @customer`
		args["customer"] = f.Customer
	}

	if !f.Batch.IsZero() {
		ids, home, err := s.transfersOfBatch(ctx, f.Batch)
		if err != nil {
			return ports.Page[domain.Transfer]{}, err
		}
		where += ` AND id = ANY (@batch::uuid[])`
		args["batch"], searched = ids, home
	}

	// OFFSET 0 makes the narrow look-up come first, whatever the planner guesses of the other filters.
	among := func(few string) string {
		return `SELECT * FROM (` + transfers.selectAll + `WHERE shard = @shard AND ` + few + ` OFFSET 0) t ` + where + ` AND status = ANY (@statuses)` + newestFirst
	}
	var sql string
	switch {
	case f.Key != "":
		first, last := f.Key.Range(s.installation)
		if f.Customer != domain.House && !f.Collections {
			first = f.Key.Under(s.installation, f.Customer)
			last = first
		}
		args["first"], args["last"], args["key"] = [16]byte(first), [16]byte(last), f.Key
		sql = among(`id BETWEEN @first AND @last AND idempotency_key = @key`)
	case f.ProviderRef != "":
		args["ref"] = f.ProviderRef
		sql = among(`provider_ref = @ref AND provider_ref <> ''`)
	case !f.Batch.IsZero():
		sql = among(`id = ANY (@batch::uuid[])`)
	default:
		sql = newestOfEachStatus(transfers, where)
	}
	found, err := pagedByTime(ctx, s, page, transfers, transferOrder, searched.merged(sql, newestFirst, args), args)
	if err != nil {
		return found, err
	}
	return found, s.nameRecipients(ctx, found.Items)
}

// Instruments implements [ports.Reader].
func (s *Store) Instruments(ctx context.Context, customer domain.CustomerID, page ports.PageRequest) (ports.Page[domain.Instrument], error) {
	return pagedByTime(ctx, s, page, instruments, func(i domain.Instrument) (time.Time, domain.ID) { return i.CreatedAt, i.ID },
		instruments.selectAll+`WHERE shard = @shard AND customer_id = @customer AND (created_at, id) < (@at, @id) ORDER BY created_at DESC, id DESC LIMIT @limit`,
		pgx.NamedArgs{"shard": s.shards.of(customer), "customer": customer})
}

// Cases implements [ports.Reader].
func (s *Store) Cases(ctx context.Context, resolved bool, page ports.PageRequest) (ports.Page[domain.Case], error) {
	where := `WHERE resolved_at IS NULL`
	if resolved {
		where = `WHERE resolved_at IS NOT NULL`
	}
	return pagedByTime(ctx, s, page, cases, func(c domain.Case) (time.Time, domain.ID) { return c.OpenedAt, c.ID },
		cases.selectAll+where+` AND (opened_at, id) < (@at, @id) ORDER BY opened_at DESC, id DESC LIMIT @limit`, pgx.NamedArgs{})
}

// Recipients implements [ports.Reader].
func (s *Store) Recipients(ctx context.Context, customer domain.CustomerID, page ports.PageRequest) (ports.Page[domain.Recipient], error) {
	return paged(ctx, s, page, recipientRows.targets, func(r domain.Recipient) ports.Cursor { return ports.Cursor{Tie: string(r.ID)} },
		recipientRows.selectAll+`WHERE shard = @shard AND customer_id = @customer AND id > @id AND NOT deleted ORDER BY id LIMIT @limit`,
		pgx.NamedArgs{"shard": s.shards.of(customer), "customer": customer, "id": page.After.Tie})
}

// Notes implements [ports.Reader].
func (s *Store) Notes(ctx context.Context, subject domain.ID, page ports.PageRequest) (ports.Page[domain.AuditRecord], error) {
	return paged(ctx, s, page, notes.targets, func(n domain.AuditRecord) ports.Cursor { return ports.Cursor{Rank: n.Serial} },
		notes.selectAll+`WHERE subject = @subject AND serial < @serial ORDER BY serial DESC LIMIT @limit`,
		pgx.NamedArgs{"subject": uuidOf(subject), "serial": cmp.Or(page.After.Rank, math.MaxInt64)})
}

// Statement implements [ports.Reader].
func (s *Store) Statement(ctx context.Context, f ports.StatementFilter, page ports.PageRequest) (ports.Page[domain.Entry], error) {
	beyond, order, at := "<", " DESC", endOfTime
	if f.OldestFirst {
		beyond, order, at = ">", "", time.Time{}
	}
	if page.After != (ports.Cursor{}) {
		at = time.UnixMicro(page.After.Rank)
	}
	return paged(ctx, s, page, entries.targets,
		func(e domain.Entry) ports.Cursor {
			return ports.Cursor{Rank: e.At.UnixMicro(), Tie: string(e.Amount.Currency)}
		}, `
		SELECT e.* FROM wallets w, LATERAL (`+entries.selectAll+`
			WHERE shard = @shard AND customer_id = w.customer_id AND currency = w.currency AND 'wallet' IN (debit, credit)
			AND at >= @from AND at < @to AND at `+beyond+`= @at AND (at <> @at OR currency `+beyond+` @tie)
			ORDER BY at`+order+` LIMIT @limit) e
		WHERE w.shard = @shard AND w.customer_id = @customer AND @currency IN (w.currency, '')
		ORDER BY e.at`+order+`, e.currency`+order+` LIMIT @limit`,
		pgx.NamedArgs{
			"shard": s.shards.of(f.Customer), "customer": f.Customer, "currency": f.Currency, "from": f.From, "to": cmp.Or(f.To, endOfTime), "at": at, "tie": page.After.Tie,
		})
}
