package records

import (
	"fmt"
	"iter"
)

// Kind is a kind of record of type V, found by a key of type K.
type Kind[K comparable, V any] struct {
	*Declaration
	// Key gives a record's key.
	Key func(V) K
	// owner is nil for a shared kind.
	owner func(K) string
}

// NewKind declares a kind of record. Reading or writing one locks its owner. With a nil owner, the kind is shared.
func NewKind[K comparable, V any](name string, key func(V) K, owner func(K) string) *Kind[K, V] {
	return &Kind[K, V]{Declaration: declare(name, newKeyedSet[K, V]), Key: key, owner: owner}
}

// Read names a record, so that it is loaded before the decision first runs.
func (k *Kind[K, V]) Read(key K) Read {
	read := Read{of: k.Declaration, key: key}
	if k.owner != nil {
		read.owner, read.locks = k.owner(key), true
	}
	return read
}

// Get returns a record as the decisions so far have left it, and whether it exists.
func (k *Kind[K, V]) Get(h Holder, key K) (record V, exists bool) {
	w := h.workspace()
	set := k.in(w)
	place, seen := set.find(key)
	switch {
	case k.owner != nil && !w.lock(k.owner(key)), !w.complete && (!seen || !set.cells[place].known):
		w.unread = append(w.unread, k.Read(key))
	case w.spoiled != nil && w.spoiled[k.Read(key)] != nil:
		w.unusable = w.spoiled[k.Read(key)]
	case seen:
		return set.cells[place].record, set.cells[place].exists
	}
	return record, false
}

// Find is [Kind.Get] for a caller to whom a missing record is the zero value.
func (k *Kind[K, V]) Find(h Holder, key K) V {
	record, _ := k.Get(h, key)
	return record
}

// Insert adds a record. If it exists, the decision fails.
func (k *Kind[K, V]) Insert(h Holder, record V) {
	w, key := h.workspace(), k.Key(record)
	if k.owner != nil {
		w.lock(k.owner(key))
	}
	set := k.in(w)
	place := set.place(key)
	if set.cells[place].exists {
		w.Fail(fmt.Errorf("%s: %v exists already", k.name, key))
	}
	set.write(place, &record)
	w.undo = append(w.undo, set)
}

// Put adds or replaces a record.
func (k *Kind[K, V]) Put(h Holder, record V) {
	w, key := h.workspace(), k.Key(record)
	set := k.in(w)
	_, exists := k.Get(h, key)
	place := set.place(key)
	if c := &set.cells[place]; exists && k.owner == nil && (!w.lock(house) || (c.unlocked && !c.written)) {
		// Somebody else may have changed it since it was read, so it is read again under the lock.
		if !c.written {
			*c = cell[V]{}
		}
		w.unread = append(w.unread, k.Read(key))
		return
	}
	set.write(place, &record)
	w.undo = append(w.undo, set)
}

func (k *Kind[K, V]) in(h Holder) *keyedSet[K, V] {
	return h.workspace().sets[k.index].(*keyedSet[K, V])
}

// Wanted hands a store the keys to load. Those for which it gives no record do not exist.
func (k *Kind[K, V]) Wanted(h Holder) []K {
	return k.in(h).takeWanted(k.owner == nil && !h.workspace().holds(house))
}

// Load takes a stored record that was wanted, and ignores any other.
func (k *Kind[K, V]) Load(h Holder, record V) {
	set := k.in(h)
	if place, wanted := set.places[k.Key(record)]; wanted && set.cells[place].known {
		set.load(place, &record)
	}
}

// Preload takes a stored record whether or not it was wanted.
func (k *Kind[K, V]) Preload(h Holder, record V) {
	set := k.in(h)
	set.load(set.place(k.Key(record)), &record)
}

// Drop forgets a record, for a workspace that is its own store.
func (k *Kind[K, V]) Drop(h Holder, key K) {
	set := k.in(h)
	set.cells[set.place(key)] = cell[V]{}
}

// Written gives a store the records that decisions have added, and those that replace stored ones.
func (k *Kind[K, V]) Written(h Holder) (added, replaced []V) {
	set := k.in(h)
	set.added, set.replaced = set.added[:0], set.replaced[:0]
	for i := range set.cells {
		switch c := &set.cells[i]; {
		case c.written && c.stored:
			set.replaced = append(set.replaced, c.record)
		case c.written:
			set.added = append(set.added, c.record)
		}
	}
	return set.added, set.replaced
}

// Known gives each record that is loaded or written.
func (k *Kind[K, V]) Known(h Holder) iter.Seq[*V] {
	return func(yield func(*V) bool) {
		cells := k.in(h).cells
		for i := range cells {
			if cells[i].exists && !yield(&cells[i].record) {
				return
			}
		}
	}
}
