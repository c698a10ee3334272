package postgres

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
)

// recheckAfter is time enough for a commit in two phases to reach every worker.
const recheckAfter = 2 * time.Second

// Verify checks the books, and hands each break to report. On one server all of it is one snapshot. A cluster
// has none across its workers, so there a break that spans shards is reported only if it is still there a moment later.
func (s *Store) Verify(ctx context.Context, report func(problem string)) error {
	suspects := map[domain.ID]bool{}
	err := inSnapshot(ctx, s, func(tx pgx.Tx) error {
		v := verification{ctx: ctx, tx: tx, report: report}
		// Audits join whole tables. With statistics that are out of date, a nested loop looks cheap and takes hours.
		_, v.err = tx.Exec(ctx, `SET LOCAL enable_nestloop = off`)
		v.withinShards(s.shards)
		v.acrossShards(func(subject domain.ID, problem string) {
			if s.clustered {
				suspects[subject] = true
			} else {
				report(problem)
			}
		})
		v.days(s.shards)
		v.homes(s.shards)
		if v.err != nil {
			return v.err
		}
		return s.verifySeals(ctx, tx, report)
	})
	if err != nil || len(suspects) == 0 {
		return err
	}
	time.Sleep(recheckAfter)
	return inSnapshot(ctx, s, func(tx pgx.Tx) error {
		v := verification{ctx: ctx, tx: tx}
		v.acrossShards(func(subject domain.ID, problem string) {
			if suspects[subject] {
				report(problem)
			}
		})
		return v.err
	})
}

// verification is one run of the audits. After an error it runs no more.
type verification struct {
	ctx    context.Context
	tx     pgx.Tx
	report func(problem string)
	err    error
}

func (v *verification) forEachRow(targets []any, take func(), sql string, args ...any) {
	if v.err == nil {
		rows, _ := v.tx.Query(v.ctx, sql, args...)
		_, v.err = pgx.ForEachRow(rows, targets, func() error { take(); return nil })
	}
}

func (v *verification) audit(sql string, args ...any) {
	var problem string
	v.forEachRow([]any{&problem}, func() { v.report(problem) }, sql, args...)
}

func (v *verification) withinShards(all shards) {
	var lost []domain.ID
	var reference domain.ID
	v.forEachRow(idTarget(&reference), func() { lost = append(lost, reference) }, `SELECT reference FROM lost_payouts`)
	for _, one := range all {
		for _, audit := range audits {
			v.audit(seeingOneShard(audit), one)
		}
		v.audit(seeingOneShard(auditBatches), one, ids.array(lost))
	}
}

var auditedTable = regexp.MustCompile(`(?:FROM|JOIN) (wallets|entries|transfers|quotes|outbox|batches|card_holds|customers)\b`)

// seeingOneShard hides each table of an audit behind its rows in the shard $1.
func seeingOneShard(audit string) string {
	var views []string
	for _, match := range auditedTable.FindAllStringSubmatch(audit, -1) {
		views = append(views, fmt.Sprintf(`%[1]s AS NOT MATERIALIZED (SELECT * FROM %[1]s WHERE shard = $1)`, match[1]))
	}
	slices.Sort(views)
	return `WITH ` + strings.Join(slices.Compact(views), ", ") + ` ` + audit
}

func (v *verification) acrossShards(take func(subject domain.ID, problem string)) {
	var subject domain.ID
	var problem string
	for _, audit := range spanningAudits {
		v.forEachRow([]any{ids.target(&subject), &problem}, func() { take(subject, problem) }, audit)
	}
}

// homes finds a customer who is not in the shard where the service looks.
func (v *verification) homes(all shards) {
	var customer domain.CustomerID
	var stored shard
	v.forEachRow([]any{&customer, &stored}, func() {
		if home := all.of(customer); home != stored {
			v.report(fmt.Sprintf("customer '%s' is in shard %d, and belongs in %d", customer, stored, home))
		}
	}, `SELECT id, shard FROM customers`)
}
