package postgres

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/sendonce/sendonce/domain"
)

var events = newTable("events",
	text("type", func(e *domain.Event) *domain.EventType { return &e.Type }),
	text("customer_id", func(e *domain.Event) *domain.CustomerID { return &e.Customer }),
	identifier("subject", func(e *domain.Event) *domain.ID { return &e.Subject }),
	integer("version", func(e *domain.Event) *int { return &e.Version }),
	integer("amount", func(e *domain.Event) *int64 { return &e.Amount.Minor }),
	text("currency", func(e *domain.Event) *domain.Currency { return &e.Amount.Currency }),
	instant("at", func(e *domain.Event) *time.Time { return &e.At }),
	sparseInteger("payout_amount", func(e *domain.Event) *int64 { return &e.Converted.Minor }),
	text("payout_currency", func(e *domain.Event) *domain.Currency { return &e.Converted.Currency }),
)

// In each shard, a commit has one row with the sums of its entries, and one with its events.
var (
	logCommit = `INSERT INTO commits (shard, id, has_events, flows) VALUES ($1, $2, $3, $4)`
	logEvents = `INSERT INTO commit_events (shard, commit_id, ` + events.names + `) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`
)

func init() {
	registry = append(registry, registration{of: domain.Events.Declaration, statements: []string{logCommit, logEvents}, write: queueCommit})
}

func queueCommit(u *unit) {
	posted := maps.Collect(byShard(u.shards, domain.Entries.Written(u.snapshot), entries.owner))
	for one, emitted := range byShard(u.shards, domain.Events.Written(u.snapshot), events.owner) {
		// The payout's two arrays are empty unless the commit has a conversion.
		arrays := events.wholeArrays(emitted)
		arrays[7], arrays[8] = events.columns[7].shortArray(emitted), events.columns[8].shortArray(emitted)
		u.batch.Queue(logEvents, append([]any{one, u.number}, arrays...)...)
		u.batch.Queue(logCommit, one, u.number, true, flowsOf(posted[one], u.snapshot.Calendar))
		delete(posted, one)
	}
	for one, unannounced := range posted {
		u.batch.Queue(logCommit, one, u.number, false, flowsOf(unannounced, u.snapshot.Calendar))
	}
}

// flow is what one commit moved between two accounts on one business day.
type flow struct {
	Day      time.Time       `json:"day"`
	Currency domain.Currency `json:"currency"`
	Debit    domain.Account  `json:"debit"`
	Credit   domain.Account  `json:"credit"`
	Amount   int64           `json:"amount"`
}

// flowColumns reads a commit's flows back.
const flowColumns = `json_to_recordset(flows) AS f (day date, currency text, debit text, credit text, amount numeric)`

// flowsOf sums entries. A sum that would pass 64 bits goes on in a second flow, and the database adds the two.
func flowsOf(posted []domain.Entry, calendar domain.Calendar) []flow {
	flows := []flow{}
	for _, e := range posted {
		next := flow{Day: calendar.Day(e.At), Currency: e.Amount.Currency, Debit: e.Debit, Credit: e.Credit}
		i := slices.IndexFunc(flows, func(f flow) bool {
			fits := f.Amount <= math.MaxInt64-e.Amount.Minor
			f.Amount = 0
			return fits && f == next
		})
		if i < 0 {
			i, flows = len(flows), append(flows, next)
		}
		flows[i].Amount += e.Amount.Minor
	}
	return flows
}
