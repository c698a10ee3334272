package postgres

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/domain"
)

// table derives a table's statements from one list of its columns, so that they cannot drift apart.
type table[T any] struct {
	// relation is the table in the database. Only a second table of the same rows has another name.
	name, relation string
	columns        []column[T]
	// sharded is set if the table has a shard column, which is not among its columns here.
	sharded bool
	// owner is nil if the table has no customer_id, and serial if it has no serial.
	owner  func(*T) *domain.CustomerID
	serial func(*T) *int64
	// stored is the columns, and then the seal if there is one.
	stored    []column[T]
	names     string
	selectAll string
	// lookUp loads the records of a registered kind by their keys.
	lookUp string

	// The rest is set on a table with seals. Its key is the columns of its primary key.
	key        *table[T]
	appendOnly bool
	// erase removes a row's personal data. Unless it is replaced, it empties every personal column.
	erase func(*T)
	// beforeSealing may change the rows that a transaction writes under a data key.
	beforeSealing func(s *domain.Snapshot, added, replaced []T)
	// afterWriting may queue statements that keep another table in step.
	afterWriting func(u *unit, rows []T)
}

func newTable[T any](name string, columns ...column[T]) *table[T] {
	t := &table[T]{name: name, relation: name, columns: columns}
	t.compose(columns)
	return t
}

// newSealedTable returns a table that has a seal after its columns.
func newSealedTable[T any](name, primaryKey string, columns ...column[T]) *table[T] {
	t := &table[T]{name: name, relation: name, columns: columns, sharded: strings.HasSuffix(primaryKey, "shard")}
	t.compose(append(slices.Clip(columns), column[T]{name: sealColumn.name, sqlType: sealColumn.sqlType}))
	t.key = newTable(name, slices.DeleteFunc(slices.Clone(columns), func(c column[T]) bool {
		return !slices.Contains(strings.Split(primaryKey, ", "), c.name)
	})...)
	t.key.sharded, t.erase = t.sharded, t.emptyPersonal
	return t
}

func (t *table[T]) compose(stored []column[T]) {
	names := make([]string, len(stored))
	for i, c := range stored {
		switch names[i] = c.name; {
		case c.name == "customer_id", t.name == "customers" && c.name == "id":
			t.owner = func(row *T) *domain.CustomerID { return c.target(row).(*domain.CustomerID) }
		case c.name == "serial":
			t.serial = func(row *T) *int64 { return c.target(row).(*int64) }
		}
	}
	t.stored, t.names = stored, strings.Join(names, ", ")
	t.selectAll = "SELECT " + t.names + " FROM " + t.relation + " "
}

// where begins a condition on the table. That of a sharded table takes the shard as $1.
func (t *table[T]) where() string {
	if t.sharded {
		return "WHERE shard = $1 AND "
	}
	return "WHERE "
}

// whereUnindexed is [table.where] with [inShard].
func (t *table[T]) whereUnindexed() string {
	return strings.Replace(t.where(), "shard = $1", inShard, 1)
}

// args are the parameters of a statement that is built on [table.where] or [table.unnestOf].
func (t *table[T]) args(one shard, others []any) []any {
	if t.sharded {
		return slices.Insert(others, 0, any(one))
	}
	return others
}

// parameter names the nth of those others, from 0.
func (t *table[T]) parameter(n int) string {
	if t.sharded {
		n++
	}
	return fmt.Sprint("$", n+1)
}

// columnSet has a bit for each of a table's columns, so a table has at most 64.
type columnSet uint64

const everyColumn = ^columnSet(0)

// unnestOf gives rows back from an array for each column that is sent. The other columns get their zero value.
func (t *table[T]) unnestOf(sent columnSet) string {
	var arrays, values []string
	for i, c := range t.stored {
		value := cmp.Or(c.zero, "NULL") + "::" + c.sqlType
		if sent&(1<<i) != 0 {
			value, arrays = c.value("sent"), append(arrays, fmt.Sprintf("unnest(%s::%s[]) AS %s", t.parameter(len(arrays)), c.sqlType, c.name))
		}
		values = append(values, value+" AS "+c.name)
	}
	return "SELECT " + strings.Join(values, ", ") + " FROM (SELECT " + strings.Join(arrays, ", ") + ") AS sent "
}

func (t *table[T]) insertOf(sent columnSet) string {
	if t.sharded {
		return "INSERT INTO " + t.relation + " (shard, " + t.names + ") SELECT shard, given.* FROM shards, (" + t.unnestOf(sent) + ") given WHERE shard = $1 "
	}
	return "INSERT INTO " + t.relation + " (" + t.names + ") " + t.unnestOf(sent)
}

// updateOf replaces the rows that its arrays hold. In an append-only table it sets only the personal columns and the seal.
// It matches keys with BETWEEN, on which PostgreSQL can neither hash nor merge. So each row
// is looked up by its key, even under a plan that was made while the table was empty. A worker of Citus plans
// each time and knows $1, as with [inShard], so it also sees an equality, without which it would read the whole shard.
func (t *table[T]) updateOf(sent columnSet) string {
	var assignments, matches []string
	for _, c := range t.stored {
		switch isKey := slices.ContainsFunc(t.key.columns, func(k column[T]) bool { return k.name == c.name }); {
		case isKey:
			matches = append(matches, fmt.Sprintf("%[1]s.%[2]s BETWEEN given.%[2]s AND given.%[2]s", t.relation, c.name))
			if t.sharded {
				matches = append(matches, fmt.Sprintf("(%[1]s.%[2]s = given.%[2]s OR $1 < 0)", t.relation, c.name))
			}
		case c.personal || c.name == sealColumn.name || !t.appendOnly:
			assignments = append(assignments, c.name+" = given."+c.name)
		}
	}
	return "UPDATE " + t.relation + " SET " + strings.Join(assignments, ", ") + " FROM (" + t.unnestOf(sent) + ") given " + t.whereUnindexed() + strings.Join(matches, " AND ")
}

func (t *table[T]) targets(row *T) []any {
	targets := make([]any, len(t.columns))
	for i := range t.columns {
		targets[i] = t.columns[i].target(row)
	}
	if t.key != nil {
		targets = append(targets, &rowSeal[T]{table: t, row: row})
	}
	return targets
}

// arrays are the parameters of unnest. The first is sent whole, because it sets the number of rows.
func (t *table[T]) arrays(rows []T) []any {
	arrays := append(make([]any, 0, len(t.columns)+2), t.columns[0].array(rows))
	for i := 1; i < len(t.columns); i++ {
		arrays = append(arrays, t.columns[i].shortArray(rows))
	}
	return arrays
}

// wholeArrays are for a statement that uses the arrays as they are.
func (t *table[T]) wholeArrays(rows []T) (arrays []any) {
	for i := range t.columns {
		arrays = append(arrays, t.columns[i].array(rows))
	}
	return arrays
}
