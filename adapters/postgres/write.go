package postgres

import (
	"slices"
	"sync"

	"github.com/sendonce/sendonce/domain"
)

// serialsPerUnit is the room that a unit's number has for the serials of its tasks, or of its notes.
const serialsPerUnit = 1 << 16

// queueWrites queues all that the unit's decisions have written.
func (u *unit) queueWrites() {
	for customer := range domain.Customers.Known(u.snapshot) {
		if customer.Erased() {
			u.erased = append(u.erased, customer.ID)
		}
	}
	for _, r := range registry {
		if r.write != nil {
			r.write(u)
		}
	}
}

// writer inserts or updates rows, and sends only the columns that they use. PostgreSQL pays for each array, even an empty one.
type writer[T any] struct {
	into    *table[T]
	compose func(sent columnSet) string
	// statements has the SQL for each [columnSet] that has been used.
	statements sync.Map
}

func (t *table[T]) inserter() *writer[T] { return &writer[T]{into: t, compose: t.insertOf} }

func (t *table[T]) updater() *writer[T] { return &writer[T]{into: t, compose: t.updateOf} }

// statement returns the SQL and its parameters, given an array for each column.
func (w *writer[T]) statement(arrays []any) (string, []any) {
	var sent columnSet
	used := arrays[:0]
	for i, a := range arrays {
		if a.(array).length > 0 {
			sent, used = sent|1<<i, append(used, a)
		}
	}
	sql, known := w.statements.Load(sent)
	if !known {
		sql = w.compose(sent)
		w.statements.Store(sent, sql)
	}
	return sql.(string), used
}

// queue adds a statement for each shard that gets any of the rows.
func (w *writer[T]) queue(u *unit, rows []T) {
	if len(rows) == 0 {
		return
	}
	t := w.into
	if len(u.erased) > 0 && t.hasPersonalData() {
		for i := range rows {
			if slices.Contains(u.erased, *t.owner(&rows[i])) {
				t.erase(&rows[i])
			}
		}
	}
	for i := 0; t.serial != nil && i < len(rows); i++ {
		*t.serial(&rows[i]) = u.number*serialsPerUnit + int64(i)
	}
	if !t.sharded {
		u.wroteShared = true
		w.queueIn(u, 0, rows)
		return
	}
	for one, rows := range byShard(u.shards, rows, t.owner) {
		w.queueIn(u, one, rows)
	}
}

func (w *writer[T]) queueIn(u *unit, one shard, rows []T) {
	var arrays []any
	if w.into.key == nil {
		arrays = w.into.arrays(rows)
	} else {
		arrays = w.into.sealedArrays(u.vault, rows)
	}
	sql, used := w.statement(arrays)
	u.batch.Queue(sql, w.into.args(one, used)...)
}
