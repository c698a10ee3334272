package postgres

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
)

// shardDays gives one shard's totals beside its entries, read at one moment. It takes a first day, and the start of that day and each one after it.
const shardDays = `SELECT day, currency, debit, credit, sum(totalled) AS totalled, sum(entered) AS entered
	FROM (SELECT day, currency, debit, credit, amount AS totalled, 0::numeric AS entered FROM (` + shardFlows + `) flows
		UNION ALL SELECT @first::date + width_bucket(at, @starts::timestamptz[]) - 1, currency, debit, credit, 0::numeric, amount::numeric
		FROM entries WHERE shard = @shard) sides
	GROUP BY day, currency, debit, credit`

// days takes the days from the calendar, because the server's own zone files may be missing or of another age.
func (v *verification) days(all shards) {
	var calendar domain.Calendar
	var first, last time.Time
	v.forEachRow([]any{calendarInto{&calendar}}, func() {}, readCalendar)
	args := pgx.NamedArgs{}
	v.forEachRow([]any{&first, &last}, func() {}, `SELECT least(min(day), current_date) - 1, greatest(max(day), current_date) + 1
		FROM (`+all.merged(shardFlows, "", args)+`) flows`, args)
	var starts []time.Time
	for day := first; v.err == nil && !day.After(last); day = day.AddDate(0, 0, 1) {
		starts = append(starts, calendar.Start(day))
	}
	// Only the sums of all shards agree: the totals from before `distribute` stay in shard 0.
	args["first"], args["starts"] = first, starts
	v.audit(`SELECT format('the trial balance has %s %s from %s to %s on %s, but the entries have %s', sum(totalled), currency, debit, credit, day, sum(entered))
		FROM (`+all.merged(shardDays, "", args)+`) days GROUP BY day, currency, debit, credit HAVING sum(totalled) <> sum(entered)`, args)
}
