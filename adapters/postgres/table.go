package postgres

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// table derives a table's statements from one list of its columns, so that they cannot drift apart.
type table[T any] struct {
	columns []column[T]
	// names lists the columns, and unnest is a row source with one array parameter for each.
	names, unnest string
	selectAll     string
	insertAll     string
}

func newTable[T any](name string, columns ...column[T]) *table[T] {
	var names, arrays []string
	for i, c := range columns {
		names = append(names, c.name)
		arrays = append(arrays, fmt.Sprintf("unnest($%d::%s[]) AS %s", i+1, c.sqlType, c.name))
	}
	t := &table[T]{columns: columns, names: strings.Join(names, ", "), unnest: "SELECT " + strings.Join(arrays, ", ")}
	t.selectAll = "SELECT " + t.names + " FROM " + name + " "
	t.insertAll = "INSERT INTO " + name + " (" + t.names + ") " + t.unnest + " "
	return t
}

// upsert sets the changing columns of rows that exist. Unlike UPDATE … FROM unnest it has
// no join, so there is no plan that could go bad as the table grows.
func (t *table[T]) upsert(key, changing string) string {
	return t.insertAll + "ON CONFLICT (" + key + ") DO UPDATE SET (" + changing + ") = ROW(" + qualified("excluded", changing) + ")"
}

func qualified(source, names string) string {
	return source + "." + strings.ReplaceAll(names, ", ", ", "+source+".")
}

func (t *table[T]) targets(row *T) []any {
	targets := make([]any, len(t.columns))
	for i, c := range t.columns {
		targets[i] = c.target(row)
	}
	return targets
}

func (t *table[T]) arrays(rows []T) []any {
	arrays := make([]any, len(t.columns))
	for i, c := range t.columns {
		arrays[i] = c.array(rows)
	}
	return arrays
}

// write queues a statement that takes the rows as arrays, unless there are none.
func (t *table[T]) write(batch *pgx.Batch, sql string, rows []T) {
	if len(rows) > 0 {
		batch.Queue(sql, t.arrays(rows)...)
	}
}

// newest keeps the last version of each row, because one statement cannot change a row twice.
func newest[T any, K comparable](rows []T, key func(*T) K) []T {
	if len(rows) < 2 {
		return rows
	}
	seen := make(map[K]bool, len(rows))
	kept := make([]T, 0, len(rows))
	for i := range slices.Backward(rows) {
		if k := key(&rows[i]); !seen[k] {
			seen[k] = true
			kept = append(kept, rows[i])
		}
	}
	return kept
}
