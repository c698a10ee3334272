package postgres

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/sendonce/sendonce/domain"
)

// column ties a column to a field of T, for reading and for writing many rows as one array.
type column[T any] struct {
	name    string
	sqlType string
	target  func(*T) any
	array   func([]T) any
}

// encoded is a column whose values are written as W, a type that pgx encodes without reflection.
func encoded[T, V, W any](name, sqlType string, field func(*T) *V, target func(*V) any, encode func(*V) W) column[T] {
	return column[T]{
		name: name, sqlType: sqlType,
		target: func(row *T) any { return target(field(row)) },
		array: func(rows []T) any {
			values := make(pgtype.FlatArray[W], len(rows))
			for i := range rows {
				values[i] = encode(field(&rows[i]))
			}
			return values
		},
	}
}

func itself[V any](v *V) any { return v }

func plain[T, V any](name, sqlType string, field func(*T) *V) column[T] {
	return encoded(name, sqlType, field, itself, func(v *V) V { return *v })
}

func text[T any, S ~string](name string, field func(*T) *S) column[T] {
	return encoded(name, "text", field, itself, func(s *S) string { return string(*s) })
}

func integer[T any, N ~int | ~int16 | ~int64](name string, field func(*T) *N) column[T] {
	return encoded(name, "bigint", field, itself, func(n *N) int64 { return int64(*n) })
}

// instant stores the zero time as NULL.
func instant[T any](name string, field func(*T) *time.Time) column[T] {
	return encoded(name, "timestamptz", field,
		func(t *time.Time) any { return (*zeronull.Timestamptz)(t) },
		func(t *time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: *t, Valid: !t.IsZero()} })
}

// identifier stores the zero ID as NULL.
func identifier[T any](name string, field func(*T) *domain.ID) column[T] {
	return encoded(name, "uuid", field,
		func(id *domain.ID) any { return (*zeronull.UUID)(id) },
		func(id *domain.ID) pgtype.UUID { return uuidOf(*id) })
}

func uuidOf(id domain.ID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: !id.IsZero()} }

func fingerprint[T any](field func(*T) *domain.Fingerprint) column[T] {
	return encoded("fingerprint", "bytea", field,
		func(f *domain.Fingerprint) any { return fixedBytes(f[:]) },
		func(f *domain.Fingerprint) []byte { return f[:] })
}

// fixedBytes scans into the array behind it.
type fixedBytes []byte

// ScanBytes implements [pgtype.BytesScanner].
func (b fixedBytes) ScanBytes(stored []byte) error {
	if len(stored) != len(b) {
		return fmt.Errorf("stored %d bytes where %d belong", len(stored), len(b))
	}
	copy(b, stored)
	return nil
}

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
	return t.insertAll + "ON CONFLICT (" + key + ") DO UPDATE SET (" + changing + ") = ROW(excluded." +
		strings.ReplaceAll(changing, ", ", ", excluded.") + ")"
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
