package postgres

import (
	"fmt"
	"slices"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/records"
)

// registration says how one of the domain's kinds, queries or logs is loaded and written.
type registration struct {
	of *records.Declaration
	// load and write queue their statements if there is anything to do. Either may be nil.
	load, write func(*unit)
	// statements is all the SQL that they use.
	statements []string
}

// registry is filled while the package is initialized.
var registry []registration

// checkRegistry names a kind of record whose writes would be dropped.
func checkRegistry() error {
	for _, declared := range records.Declarations() {
		if !slices.ContainsFunc(registry, func(r registration) bool { return r.of == declared }) {
			return fmt.Errorf("no table is registered for %s", declared)
		}
	}
	return nil
}

// lookup says how the rows of some keys are found. It may find others too, which are ignored.
type lookup[K any] struct {
	primaryKey string
	// by has one or two columns, with which the primary key begins.
	by *table[K]
}

// byID finds a customer's record by its id.
func byID(primaryKey string) lookup[domain.Ref] {
	return by(primaryKey, identifier("id", func(r *domain.Ref) *domain.ID { return &r.ID }))
}

func by[K any](primaryKey string, columns ...column[K]) lookup[K] {
	return lookup[K]{primaryKey: primaryKey, by: newTable("", columns...)}
}

func lookupSQL[K, V any](l lookup[K], t *table[V]) string {
	first := l.by.columns[0]
	if len(l.by.columns) == 1 {
		return fmt.Sprintf(`%s%s%s = ANY (%s::%s[])`, t.selectAll, t.where(), first.name, t.parameter(0), first.sqlType)
	}
	// LIMIT keeps each look-up a subquery, which the planner cannot turn into a join.
	second := l.by.columns[1]
	return fmt.Sprintf(`SELECT r.* FROM unnest(%s::%s[], %s::%s[]) AS wanted (a, b), LATERAL (%s%s%s = a AND %s = b LIMIT 1) r`,
		t.parameter(0), first.sqlType, t.parameter(1), second.sqlType, t.selectAll, t.where(), first.name, second.name)
}

// register keeps a kind of record in a table. The table is sharded if its primary key ends in shard.
func register[K comparable, V any](kind *records.Kind[K, V], name string, find lookup[K], columns ...column[V]) *table[V] {
	t := newSealedTable(name, find.primaryKey, columns...)
	registerTable(kind, t, find, func(u *unit, keys []K) { queueLookups(u, kind, t, find, keys) })
	return t
}

func registerTable[K comparable, V any](kind *records.Kind[K, V], t *table[V], find lookup[K], load func(*unit, []K)) {
	sealedTables = append(sealedTables, t)
	t.lookUp = lookupSQL(find, t)
	insert, update := t.inserter(), t.updater()
	r := registration{of: kind.Declaration, statements: []string{t.lookUp, t.insertOf(everyColumn), t.updateOf(everyColumn)}}
	r.load = func(u *unit) {
		if keys := kind.Wanted(u.snapshot); len(keys) > 0 {
			load(u, keys)
		}
	}
	r.write = func(u *unit) {
		added, replaced := kind.Written(u.snapshot)
		if t.beforeSealing != nil && u.vault.keys != nil {
			t.beforeSealing(u.snapshot, added, replaced)
		}
		insert.queue(u, added)
		update.queue(u, replaced)
		if t.afterWriting != nil && len(added)+len(replaced) > 0 {
			t.afterWriting(u, slices.Concat(added, replaced))
		}
	}
	registry = append(registry, r)
}

type owned interface{ Owner() domain.CustomerID }

// queueLookups looks for each key in its owner's shard. One that names no owner is looked for in each of the unit's.
func queueLookups[K comparable, V any](u *unit, kind *records.Kind[K, V], t *table[V], find lookup[K], keys []K) {
	s := u.snapshot
	lookUp := func(one shard, keys []K) {
		eachOrBroken(u.batch, t.targets, func(record V) { kind.Load(s, record) }, spoil(s, kind), t.lookUp, t.args(one, find.by.wholeArrays(keys))...)
	}
	switch _, namesOwner := any(&keys[0]).(owned); {
	case !t.sharded || len(u.locking) == 1:
		lookUp(u.locking[0], keys)
	case namesOwner:
		for one, keys := range byShard(u.shards, keys, func(key *K) *domain.CustomerID { return new(any(key).(owned).Owner()) }) {
			lookUp(one, keys)
		}
	default:
		for _, one := range u.locking {
			lookUp(one, keys)
		}
	}
}

// registerQuery gives a query its SQL: a condition on the customer's rows, and their order.
func registerQuery[K domain.Owned, V any](query *records.Query[domain.CustomerID, K, V], t *table[V], conditionAndOrder string) *table[V] {
	sql := fmt.Sprint(t.selectAll, "WHERE ", inShard, " AND customer_id = $2 AND ", conditionAndOrder, " LIMIT ", records.MaxQueried)
	registry = append(registry, registration{of: query.Declaration, statements: []string{sql}, load: func(u *unit) {
		s := u.snapshot
		for _, customer := range query.Wanted(s) {
			eachOrBroken(u.batch, t.targets, func(record V) { query.Load(s, record) }, func(_ V, err error) { s.Spoil(query.Read(customer), err) },
				sql, u.shards.of(customer), customer)
		}
	}})
	return t
}

// spoil makes a row that cannot be opened fail the decisions that read it, and no others.
func spoil[K comparable, V any](s *domain.Snapshot, kind *records.Kind[K, V]) func(V, error) {
	return func(record V, err error) { s.Spoil(kind.Read(kind.Key(record)), err) }
}

// registerLog keeps a log in a table. The table is sharded if it has a customer_id.
func registerLog[V any](log *records.Log[V], t *table[V]) *table[V] {
	t.sharded = t.owner != nil
	insert := t.inserter()
	registry = append(registry, registration{of: log.Declaration, statements: []string{t.insertOf(everyColumn)}, write: func(u *unit) {
		insert.queue(u, log.Written(u.snapshot))
	}})
	return t
}
