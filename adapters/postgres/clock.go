package postgres

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/sendonce/sendonce/domain"
)

// maxClockSkew is how far the database's clock may be from this instance's. Past it, one of
// them is wrong and there is no telling which, so nothing is decided until they agree again.
const maxClockSkew = 30 * time.Second

// latestTrueTime caps the database's clock in statements that decide nothing, so that a clock that is far ahead leaves no trace.
func latestTrueTime() time.Time { return time.Now().Add(maxClockSkew) }

func checkClock(database time.Time) error {
	if skew := time.Until(database); skew.Abs() > maxClockSkew {
		return fmt.Errorf("its clock differs from this instance's by %s: correct the one that is wrong", skew.Round(time.Second))
	}
	return nil
}

// uptimeReading is the uptime that this instance last saw, and a moment by which it had seen it.
type uptimeReading struct {
	mu          sync.Mutex
	nanoseconds int64
	at          time.Time
}

// Tick implements [ports.Housekeeper]. It adds the time since this instance's last reading, unless
// another instance has added some since then. So the uptime never runs faster than real time.
func (s *Store) Tick(ctx context.Context) (more bool, err error) {
	last := &s.uptime
	last.mu.Lock()
	defer last.mu.Unlock()
	batch := s.newBatch(cachedPlans)
	if !last.at.IsZero() {
		batch.Queue(`UPDATE uptime SET nanoseconds = nanoseconds + $2 WHERE only_row AND nanoseconds = $1`,
			last.nanoseconds, int64(min(time.Since(last.at), domain.MaxUptimeStep)))
	}
	s.queueKeyTick(batch)
	each(batch, scalar, func(n int64) { last.nanoseconds, last.at = n, time.Now() }, `SELECT nanoseconds FROM uptime WHERE only_row`)
	return false, s.send(ctx, batch)
}

// stillTicks reports whether a running instance is adding to a counter that [Store.Tick] adds to.
func stillTicks(ctx context.Context, db rowQuerier, counter string, args ...any) (bool, error) {
	var before, after int64
	if err := db.QueryRow(ctx, counter, args...).Scan(&before); err != nil || before == 0 {
		return false, err
	}
	select {
	case <-time.After(2 * domain.MaxUptimeStep): // An instance ticks four times in this while.
	case <-ctx.Done():
	}
	err := db.QueryRow(ctx, counter, args...).Scan(&after)
	return err == nil && after != before, err
}
