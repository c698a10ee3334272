package postgres

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestScheduledReconciliationReadsNoTableWhole(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	conn := b.session(`VACUUM ANALYZE`)
	b.exec(conn, `SET enable_seqscan = off; SET enable_bitmapscan = off`)
	const period = `0, 'provider:bank', now() - interval '1 hour', now()`
	for i, query := range []struct{ sql, arguments string }{{paidInPeriod, period + `, 'payout'`}, {depositedInPeriod, period}} {
		b.exec(conn, fmt.Sprintf(`PREPARE s%d AS %s`, i, query.sql))
		var explained []byte
		err := conn.QueryRow(t.Context(), fmt.Sprintf(`EXPLAIN (FORMAT JSON) EXECUTE s%d (%s)`, i, query.arguments)).Scan(&explained)
		var plans []struct{ Plan map[string]any }
		if err != nil || json.Unmarshal(explained, &plans) != nil {
			t.Fatalf("%s: %v", query.sql, err)
		}
		if tables := unbounded(plans[0].Plan); len(tables) > 0 || !strings.Contains(string(explained), "entries_by_time") {
			t.Errorf("all of %v is read, or the index by time is not, by %s", tables, explained)
		}
	}
}
