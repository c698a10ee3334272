package apptest

import (
	"fmt"
	"time"

	"github.com/sendonce/sendonce/internal/rig"
)

// SteppableClock returns a way to set how far the database's clock is ahead of the true time.
// Call it before any instance starts, since a connection that is already open keeps the true clock.
func (in *Installation) SteppableClock() (setAhead func(time.Duration)) {
	in.t.Helper()
	in.SQLOnEachNode(rig.SteppableClock)
	return func(ahead time.Duration) {
		in.t.Helper()
		in.SQLOnEachNode(rig.SetClockAhead(ahead))
	}
}

// AddUptime makes it as if the installation had run for so much longer, which ends the waits that
// protect money, such as a provider's look-up delay. The wall clock and the outbox stay as they are.
func (in *Installation) AddUptime(d time.Duration) {
	in.t.Helper()
	in.SQL(fmt.Sprintf(`UPDATE uptime SET nanoseconds = nanoseconds + %d`, d))
}

// HurryTasks makes every task of the outbox due now.
func (in *Installation) HurryTasks() {
	in.t.Helper()
	in.SQL(`UPDATE outbox SET due_at = now() WHERE due_at > now()`)
}
