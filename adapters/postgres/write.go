package postgres

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
)

var (
	saveCustomers   = customers.upsert("id", "kyc_status, tier, frozen")
	saveInstruments = instruments.upsert("id", "status, external_id, handle, details")
	saveHolds       = holds.upsert("id", "held, currency")
	savePauses      = pauses.upsert("provider", "paused, reason")
	saveTransfers   = transfers.upsert("id", "provider_ref, status, version, attempt, calling, lease_ends_at, "+
		"unanswered, round, first_called_at, first_sent_at, send_ends_at, overdue")
	openCases   = cases.insertAll + `ON CONFLICT DO NOTHING`
	resolveCase = `UPDATE cases SET action = $2, actor = $3, reason = $4, resolved_at = $5 WHERE id = $1 AND action = ''`

	// Its last two parameters follow the seven arrays of events.
	logCommit = `WITH commit AS (INSERT INTO commits (has_events, flows) VALUES ($8, $9) RETURNING id)
		INSERT INTO commit_events (commit_id, ` + events.names + `) SELECT id, $1, $2, $3, $4, $5, $6, $7 FROM commit WHERE $8`
)

// queueWrites queues one statement for each table that the changes touch. COMMIT follows
// in the same round trip, so every guard is a constraint that raises, never a row count.
func queueWrites(batch *pgx.Batch, c *domain.Changes, loaded places) {
	claims.write(batch, claims.insertAll, c.Claims)
	customers.write(batch, saveCustomers, newest(c.Customers, func(c *domain.Customer) domain.CustomerID { return c.ID }))
	loaded.queueWrite(batch, c.Wallets)
	recipients.write(batch, recipients.insertAll, c.Recipients)
	accepted.write(batch, accepted.insertAll, c.NewTransfers)
	transfers.write(batch, saveTransfers, newest(c.Transfers, func(t *domain.Transfer) domain.ID { return t.ID }))
	instruments.write(batch, saveInstruments, newest(c.Instruments, func(i *domain.Instrument) domain.ID { return i.ID }))
	holds.write(batch, saveHolds, newest(c.Holds, func(h *domain.CardHold) domain.ID { return h.ID }))
	pauses.write(batch, savePauses, newest(c.Pauses, func(p *domain.Pause) domain.ProviderName { return p.Provider }))
	entries.write(batch, entries.insertAll, c.Entries)
	tasks.write(batch, tasks.insertAll, c.Tasks)
	notes.write(batch, notes.insertAll, c.Notes)
	cases.write(batch, openCases, c.NewCases)
	for _, r := range c.Resolutions {
		batch.Queue(resolveCase, uuidOf(r.Case), r.Action, r.Actor, r.Reason, r.At)
	}
	if len(c.Events)+len(c.Entries) > 0 {
		batch.Queue(logCommit, append(events.arrays(c.Events), len(c.Events) > 0, flowsOf(c.Entries))...)
	}
}

// flow is what one commit moved between two accounts on one UTC day.
type flow struct {
	Day      time.Time       `json:"day"`
	Currency domain.Currency `json:"currency"`
	Debit    domain.Account  `json:"debit"`
	Credit   domain.Account  `json:"credit"`
	Amount   int64           `json:"amount"`
}

// flowColumns reads a commit's flows back.
const flowColumns = `json_to_recordset(flows) AS f (day date, currency text, debit text, credit text, amount numeric)`

// flowsOf cannot overflow: a batch has too few entries for that, even at the largest amount.
func flowsOf(posted []domain.Entry) []flow {
	flows := []flow{}
	for _, e := range posted {
		next := flow{Day: e.At.UTC().Truncate(24 * time.Hour), Currency: e.Amount.Currency, Debit: e.Debit, Credit: e.Credit}
		i := slices.IndexFunc(flows, func(f flow) bool { f.Amount = 0; return f == next })
		if i < 0 {
			i, flows = len(flows), append(flows, next)
		}
		flows[i].Amount += e.Amount.Minor
	}
	return flows
}
