package rig

import (
	"fmt"
	"time"
)

// OnThisNode begins SQL whose objects Citus must not copy to the other nodes. Plain PostgreSQL ignores it.
const OnThisNode = `SET citus.enable_ddl_propagation = off; `

// SteppableClock is SQL that hides PostgreSQL's own clock behind one that adds an offset, for connections that
// are opened afterwards. Names are looked up in pg_catalog first only where the search path does not list it.
// Each node of a cluster has a clock of its own, so run it on each.
const SteppableClock = OnThisNode + `CREATE SCHEMA stepped;
	CREATE TABLE stepped.clock AS SELECT interval '0' AS ahead;
	CREATE FUNCTION stepped.now() RETURNS timestamptz STABLE RETURN pg_catalog.now() + (SELECT ahead FROM stepped.clock);
	CREATE FUNCTION stepped.clock_timestamp() RETURNS timestamptz RETURN pg_catalog.clock_timestamp() + (SELECT ahead FROM stepped.clock);
	CREATE VIEW stepped.pg_stat_activity AS
		SELECT pid, datname, usename, application_name, wait_event, xact_start + ahead AS xact_start FROM pg_catalog.pg_stat_activity, stepped.clock;
	DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET search_path = public, stepped, pg_catalog', current_database()); END $$`

// SetClockAhead returns SQL that sets how far a [SteppableClock] is ahead of the true time.
func SetClockAhead(ahead time.Duration) string {
	return fmt.Sprintf(`UPDATE stepped.clock SET ahead = interval '%d microseconds'`, ahead.Microseconds())
}
