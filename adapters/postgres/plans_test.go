package postgres

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sendonce/sendonce/domain"
)

// unbounded lists the tables that a plan reads with no index condition but the shard, which leaves out nothing on one server.
func unbounded(plan map[string]any) (tables []string) {
	table, reads := plan["Relation Name"].(string)
	condition, indexed := plan["Index Cond"].(string)
	indexed = indexed && (table == "shards" || strings.Contains(condition, " AND ") || !strings.HasPrefix(condition, "(shard "))
	if reads && plan["Node Type"] != "ModifyTable" && !indexed && plan["TID Cond"] == nil {
		tables = append(tables, table)
	}
	children, _ := plan["Plans"].([]any)
	for _, child := range children {
		tables = append(tables, unbounded(child.(map[string]any))...)
	}
	return tables
}

func TestAKindOfRecordWithNoTableIsNamed(t *testing.T) {
	whole := registry
	defer func() { registry = whole }()
	registry = slices.DeleteFunc(slices.Clone(whole), func(r registration) bool { return r.of == domain.Cases.Declaration })
	if err := checkRegistry(); err == nil || !strings.Contains(err.Error(), "cases") {
		t.Errorf("got %v", err)
	}
}

// This also fails for a registered table or column that no migration makes.
func TestPlansCachedOnEmptyTablesNeverScanThem(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	// Once vacuumed, a table is known to be empty, and a scan looks free.
	conn := b.session(`VACUUM ANALYZE`)
	b.exec(conn, `BEGIN;`+cachedPlans)
	statements := []string{awaitCustomers, lockCustomers, findCustomers, leaseOldest, leaseInTurn, sortIntoLines, deleteTasks, postponeTasks}
	statements = append(statements, transfersByID, recipientsOf, depositsByID, subjectsOfCases, instrumentsNamed, readEvents)
	statements = append(append(statements, purgeClaims(claims), purgeClaims(unownedClaims), purgeQuotes), retireCommits...)
	for _, r := range registry {
		statements = append(statements, r.statements...)
	}
	for i, sql := range statements {
		var arguments []string
		for regexp.MustCompile(fmt.Sprintf(`\$%d\b`, len(arguments)+1)).MatchString(sql) {
			arguments = append(arguments, "NULL")
		}
		b.exec(conn, fmt.Sprintf(`PREPARE s%d AS %s`, i, sql))
		var explained []byte
		err := conn.QueryRow(t.Context(), fmt.Sprintf(`EXPLAIN (FORMAT JSON) EXECUTE s%d (%s)`, i, strings.Join(arguments, ", "))).Scan(&explained)
		var plans []struct{ Plan map[string]any }
		if err != nil || json.Unmarshal(explained, &plans) != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		if tables := unbounded(plans[0].Plan); len(tables) > 0 {
			t.Errorf("all of %v is read by %s", tables, sql)
		}
	}
}
