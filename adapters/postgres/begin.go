package postgres

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// readState is the guards, and then all that every decision depends on. It is one statement, since each costs a send time.
const readState = cachedPlans + `, (` + readCalendar + `), (SELECT nanoseconds FROM uptime WHERE only_row),
	(SELECT cardinality(shards) FROM installation WHERE only_row), ARRAY (SELECT incarnation FROM workers), ` + restoreColumns + `,
	serial > 0 AND EXISTS (SELECT FROM lost_payouts), ` + mayBeCopy + ` FROM (SELECT *` + latestRestore + `) latest`

// checkAgreement fails if the database's clock or its number of shards is not this instance's.
func (s *Store) checkAgreement(now time.Time, shardCount int) error {
	if shardCount != len(s.shards) {
		return errors.New("it has been distributed since this instance started: restart the instance")
	}
	return checkClock(now)
}

// begin opens a unit of work, and reads both clocks, the calendar and the latest restore into its snapshot.
// Each unit checks for a new restore itself, because a database can be restored under a connection that stays open.
func (u *unit) begin() {
	s := u.snapshot
	var checked []string
	u.batch.Queue(begin)
	u.batch.Queue(readState).Query(func(rows pgx.Rows) error {
		var shardCount int
		var changed bool
		state := slices.Concat([]any{calendarInto{&s.Calendar}, (*int64)(&s.Uptime), &shardCount, &checked}, restoreTargets(&s.Restore), []any{&s.Restore.AnyLost, &changed})
		targets := make([]any, max(len(rows.FieldDescriptions()), len(state)+1))
		targets[0] = &s.Now
		copy(targets[len(targets)-len(state):], state)
		switch _, err := pgx.CollectExactlyOneRow(rows, func(row pgx.CollectableRow) (any, error) { return nil, row.Scan(targets...) }); {
		case err != nil:
			return err
		case changed:
			return cmp.Or(u.checkAgreement(s.Now, shardCount), errRestored)
		}
		return u.checkAgreement(s.Now, shardCount)
	})
	if u.clustered {
		u.batch.Queue(reachWorkers)
		u.holdShards()
		u.checkWorkers(&checked)
	}
}
