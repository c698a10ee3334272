package postgres

import (
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sendonce/sendonce/domain"
)

var (
	awaitCustomer = `SELECT FROM customers WHERE id = $1 FOR NO KEY UPDATE`
	lockCustomers = customers.selectAll + `WHERE id = ANY($1) FOR NO KEY UPDATE SKIP LOCKED`
	findCustomers = `SELECT id FROM customers WHERE id = ANY($1)`

	loadTransfers   = transfers.selectAll + `WHERE id = ANY($1)`
	loadInstruments = instruments.selectAll + `WHERE id = ANY($1)`
	loadHolds       = holds.selectAll + `WHERE id = ANY($1)`
	loadCases       = cases.selectAll + `WHERE id = ANY($1)`
	loadBookings    = entries.selectAll + `WHERE subject = ANY($1) AND kind <> 'send' ORDER BY kind IN ('deposit_return', 'reclaim_return')`
	loadClaims      = claims.selectAll + `WHERE key_id = ANY($1)`
	// LIMIT keeps each look-up a subquery, which the planner cannot turn into a join.
	loadRecipients = `SELECT r.* FROM unnest($1::text[], $2::text[]) AS want (owner, named), LATERAL (` +
		recipients.selectAll + `WHERE customer_id = owner AND id = named LIMIT 1) r`
	loadPending = fmt.Sprintf(`%sWHERE customer_id = $1 AND status = 'pending' AND kind <> 'collection' ORDER BY created_at LIMIT %d`,
		transfers.selectAll, domain.MaxHeldAtOnce)
)

// wants is what a whole batch needs.
type wants struct {
	customers                                         []string
	recipients                                        map[domain.RecipientRef]bool
	keys, transfers, instruments, holds, cases, books []pgtype.UUID
	pendingOf                                         []domain.CustomerID
}

func wantsOf(jobs []*job) *wants {
	w := &wants{recipients: make(map[domain.RecipientRef]bool, len(jobs))}
	add := func(ids *[]pgtype.UUID, id domain.ID) {
		if !id.IsZero() {
			*ids = append(*ids, uuidOf(id))
		}
	}
	for _, j := range jobs {
		for _, customer := range j.needs.Customers {
			w.customers = append(w.customers, string(customer))
		}
		if j.needs.Recipient.ID != "" {
			w.recipients[j.needs.Recipient] = true
		}
		if j.needs.PendingOf != domain.House {
			w.pendingOf = append(w.pendingOf, j.needs.PendingOf)
		}
		add(&w.keys, j.needs.Claim.Key)
		add(&w.transfers, j.needs.Transfer)
		add(&w.instruments, j.needs.Instrument)
		add(&w.holds, j.needs.Hold)
		add(&w.cases, j.needs.Case)
		add(&w.books, j.needs.Booking)
	}
	slices.Sort(w.customers)
	w.customers = slices.Compact(w.customers)
	return w
}

// queueLoad locks the customers that are free, and fills the snapshot when the batch is sent.
func (w *wants) queueLoad(batch *pgx.Batch, s *domain.Snapshot, walletPlaces places) {
	clear(s.Customers)
	each(batch, customers.targets, func(c domain.Customer) { s.Customers[c.ID] = c }, lockCustomers, w.customers)

	// The rest is read in later statements than the lock: a statement's snapshot predates its locks.
	walletPlaces.queueLoad(batch, s, w.customers)
	if len(w.recipients) > 0 {
		var owners, names []string
		for ref := range w.recipients {
			owners, names = append(owners, string(ref.Customer)), append(names, string(ref.ID))
		}
		each(batch, recipients.targets, func(r domain.Recipient) { s.Recipients[r.RecipientRef] = r }, loadRecipients, owners, names)
	}
	keepTransfer := func(t domain.Transfer) { s.Transfers[t.ID] = t }
	for _, customer := range w.pendingOf {
		each(batch, transfers.targets, keepTransfer, loadPending, customer)
	}
	byID(batch, transfers, keepTransfer, loadTransfers, w.transfers)
	byID(batch, instruments, func(i domain.Instrument) { s.Instruments[i.ID] = i }, loadInstruments, w.instruments)
	byID(batch, holds, func(h domain.CardHold) { s.Holds[h.ID] = h }, loadHolds, w.holds)
	byID(batch, cases, func(c domain.Case) { s.Cases[c.ID] = c }, loadCases, w.cases)
	byID(batch, entries, func(e domain.Entry) { s.Bookings[e.Subject] = e }, loadBookings, w.books)
	// Claims come last, so a replay that holds no lock never sees a transfer without its response.
	byID(batch, claims, func(c domain.Claim) { s.Claims[c.ClaimRef] = c }, loadClaims, w.keys)
}

func byID[T any](batch *pgx.Batch, t *table[T], take func(T), sql string, ids []pgtype.UUID) {
	if len(ids) > 0 {
		each(batch, t.targets, take, sql, pgtype.FlatArray[pgtype.UUID](ids))
	}
}

// unlocked lists the customers that were not locked: they are busy, or do not exist.
func (w *wants) unlocked(s *domain.Snapshot) []string {
	var missing []string
	for _, id := range w.customers {
		if _, locked := s.Customers[domain.CustomerID(id)]; !locked {
			missing = append(missing, id)
		}
	}
	return missing
}
