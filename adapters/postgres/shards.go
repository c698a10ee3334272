package postgres

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
)

// shard is the part of the database that has some customers, with all that they own. A statement
// about one shard takes it as $1 or @shard, and Citus then hands the whole statement to one worker.
type shard int16

// shards are in ascending order. An installation has only shard 0 until it is distributed.
type shards []shard

// These conditions are for a statement with a kept plan that must not use the primary key. PostgreSQL cannot take
// them to an index, which it would if it planned for an empty table. Citus knows $1, and so finds the shards in them.
const (
	inShard  = `(shard = $1 OR $1 < 0)`
	inShards = `(shard = ANY ($1) OR $1 IS NULL)`
)

// of is the shard that has a customer, among all the installation's. Stored rows depend on this rule: it can never change.
func (all shards) of(customer domain.CustomerID) shard {
	if len(all) == 1 || customer == domain.House {
		return all[0]
	}
	sum := sha256.Sum256([]byte(customer))
	return all[binary.BigEndian.Uint64(sum[:])%uint64(len(all))]
}

// having lists the shards that have any of the customers.
func (all shards) having(customers ...domain.CustomerID) shards {
	if len(all) == 1 {
		return all
	}
	some := make(shards, len(customers))
	for i, customer := range customers {
		some[i] = all.of(customer)
	}
	slices.Sort(some)
	return slices.Compact(some)
}

// filteredBy is the customer's shard, or every shard for a filter that names no customer.
func (all shards) filteredBy(customer domain.CustomerID) shards {
	if customer == domain.House {
		return all
	}
	return all.having(customer)
}

// byShard deals rows among their owners' shards, and keeps their order. It leaves out a shard that gets none.
func byShard[T any](all shards, rows []T, owner func(*T) *domain.CustomerID) iter.Seq2[shard, []T] {
	return func(yield func(shard, []T) bool) {
		if len(all) == 1 && len(rows) > 0 {
			yield(all[0], rows)
			return
		}
		dealt := map[shard][]T{}
		for i := range rows {
			home := all.of(*owner(&rows[i]))
			dealt[home] = append(dealt[home], rows[i])
		}
		for _, home := range slices.Sorted(maps.Keys(dealt)) {
			if !yield(home, dealt[home]) {
				return
			}
		}
	}
}

func itself[T any](value *T) *T { return value }

// merged turns a query for one @shard into one for all of these. The query ends with orderAndLimit.
func (all shards) merged(sql, orderAndLimit string, args pgx.NamedArgs) string {
	if len(all) == 1 {
		args["shard"] = all[0]
		return sql
	}
	var parts, reads []string
	for i, one := range all {
		name := fmt.Sprint("shard", i)
		args[name] = one
		parts = append(parts, name+" AS MATERIALIZED ("+strings.ReplaceAll(sql, "@shard", "@"+name)+")")
		reads = append(reads, "TABLE "+name)
	}
	return "WITH " + strings.Join(parts, ", ") + " SELECT * FROM (" + strings.Join(reads, " UNION ALL ") + ") merged " + orderAndLimit
}

// eachIn is [each] on one shard after another. The query takes the shard as $1.
func eachIn[T any](some shards, batch *pgx.Batch, targets func(*T) []any, take func(T), sql string, args ...any) {
	for _, one := range some {
		each(batch, targets, take, sql, append([]any{one}, args...)...)
	}
}
