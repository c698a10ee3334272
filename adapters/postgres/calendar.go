package postgres

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
)

// Every unit of work reads the calendar, so all instances use the same one whatever their settings.
const readCalendar = `SELECT zones::text FROM calendar WHERE only_row`

type storedZone struct {
	Zone     string    `json:"zone"`
	FirstDay time.Time `json:"firstDay,omitzero"`
	At       time.Time `json:"at,omitzero"`
}

// calendarInto scans the stored calendar.
type calendarInto struct{ target *domain.Calendar }

type parsedCalendar struct {
	stored   string
	calendar domain.Calendar
}

// lastCalendar saves loading the same zones for each transaction.
var lastCalendar atomic.Pointer[parsedCalendar]

// ScanBytes implements [pgtype.BytesScanner].
func (c calendarInto) ScanBytes(stored []byte) error {
	if last := lastCalendar.Load(); last != nil && last.stored == string(stored) {
		*c.target = last.calendar
		return nil
	}
	var zones []storedZone
	if err := json.Unmarshal(stored, &zones); err != nil {
		return err
	}
	*c.target = nil
	for _, z := range zones {
		zone, err := time.LoadLocation(z.Zone)
		if err != nil {
			return fmt.Errorf("the stored calendar: %w", err)
		}
		*c.target = append(*c.target, domain.ZoneChange{Zone: zone, FirstDay: z.FirstDay, At: z.At})
	}
	lastCalendar.Store(&parsedCalendar{stored: string(stored), calendar: *c.target})
	return nil
}

// Calendar implements [ports.Reader].
func (s *Store) Calendar(ctx context.Context) (calendar domain.Calendar, _ error) {
	batch := s.newBatch(cachedPlans)
	batch.Queue(readCalendar).QueryRow(func(row pgx.Row) error { return row.Scan(calendarInto{&calendar}) })
	err := s.send(ctx, batch)
	return calendar, err
}

// SetTimeZone makes a zone the business day's: from tomorrow, or at once while the ledger is empty.
func (s *Store) SetTimeZone(ctx context.Context, zone *time.Location) (calendar domain.Calendar, _ error) {
	err := pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, cachedPlans+`, set_config('lock_timeout', '3s', true)`); err != nil {
			return err
		}
		empty, err := s.lockCalendar(ctx, tx)
		if err != nil {
			return err
		}
		var now time.Time
		if err := tx.QueryRow(ctx, `SELECT clock_timestamp(), (`+readCalendar+`)`).Scan(&now, calendarInto{&calendar}); err != nil {
			return err
		}
		if calendar = calendar.Change(zone, now); empty {
			calendar = domain.Calendar{{Zone: zone}}
		}
		zones := make([]storedZone, len(calendar))
		for i, change := range calendar {
			zones[i] = storedZone{Zone: change.Zone.String(), FirstDay: change.FirstDay, At: change.At}
		}
		if _, err := tx.Exec(ctx, `UPDATE calendar SET zones = $1 WHERE only_row`, zones); err != nil {
			return err
		}
		return checkClock(now)
	})
	return calendar, err
}

// lockCalendar keeps out other changes of zone, and reports whether the ledger is empty. An empty one stays
// so until the transaction ends, because the stronger lock waits for every unit of work that has read the calendar.
func (s *Store) lockCalendar(ctx context.Context, tx pgx.Tx) (empty bool, _ error) {
	for _, mode := range []string{"EXCLUSIVE", "ACCESS EXCLUSIVE"} {
		if _, err := tx.Exec(ctx, `LOCK calendar IN `+mode+` MODE`); err != nil {
			return false, err
		}
		if len(s.outages.known()) > 0 {
			// A shard that is down may have entries.
			return false, nil
		}
		if err := tx.QueryRow(ctx, `SELECT NOT EXISTS (SELECT shard FROM entries LIMIT 1)`).Scan(&empty); err != nil || !empty {
			return false, err
		}
	}
	return true, nil
}
