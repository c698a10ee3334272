package postgres

import (
	"time"

	"github.com/sendonce/sendonce/domain"
)

// auditDays compares each day's totals with its entries. It takes a first day, and the start of that day and each one after it.
// Each shard reads both at one moment, and only the sums of all shards agree: the totals from before `distribute` stay in shard 0.
const auditDays = `SELECT format('the trial balance has %s %s from %s to %s on %s, but the entries have %s', sum(totalled), currency, debit, credit, day, sum(entered))
	FROM (SELECT shard, day, currency, debit, credit, amount AS totalled, 0::numeric AS entered FROM ` + allFlows + `
		UNION ALL SELECT shard, $1::date + width_bucket(at, $2::timestamptz[]) - 1, currency, debit, credit, 0::numeric, amount::numeric FROM entries) sides
	GROUP BY day, currency, debit, credit HAVING sum(totalled) <> sum(entered)`

// days takes the days from the calendar, because the server's own zone files may be missing or of another age.
func (v *verification) days() {
	var calendar domain.Calendar
	var first, last time.Time
	v.forEachRow([]any{calendarInto{&calendar}}, func() {}, readCalendar)
	v.forEachRow([]any{&first, &last}, func() {}, `SELECT least(min(day), current_date) - 1, greatest(max(day), current_date) + 1 FROM `+allFlows)
	var starts []time.Time
	for day := first; v.err == nil && !day.After(last); day = day.AddDate(0, 0, 1) {
		starts = append(starts, calendar.Start(day))
	}
	v.audit(auditDays, first, starts)
}
