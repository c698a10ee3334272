package records

// recordSet is a workspace's records of one kind.
type recordSet interface {
	// want marks a key to be loaded, unless it has been.
	want(key any)
	// undoLast takes back the newest write.
	undoLast()
	// settle makes the writes so far final.
	settle()
	reset()
}

// cell is what a workspace knows of one key.
type cell[V any] struct {
	record V
	// known is set once the key has been looked up or written, and wanted while it waits for that.
	known, wanted bool
	// stored says that the store has a record under the key, and written that a decision has set one.
	exists, stored, written bool
	// unlocked says that a shared record was loaded before the house's lock was held, so that it may be stale.
	unlocked bool
}

type keyedSet[K comparable, V any] struct {
	places map[K]int
	cells  []cell[V]
	wanted []K
	// recentKey is at recentPlace, unless that is negative. A decision asks for the same record many times in a row.
	recentKey   K
	recentPlace int
	// overwritten has what each write of the running decision replaced.
	overwritten []placedCell[V]
	// added and replaced are kept so that each transaction does not allocate them again.
	added, replaced []V
}

type placedCell[V any] struct {
	place int
	cell[V]
}

func newKeyedSet[K comparable, V any]() recordSet {
	return &keyedSet[K, V]{places: map[K]int{}, recentPlace: -1}
}

// find returns the place of a key's cell, if it has one.
func (s *keyedSet[K, V]) find(key K) (place int, seen bool) {
	if s.recentPlace >= 0 && s.recentKey == key {
		return s.recentPlace, true
	}
	if place, seen = s.places[key]; seen {
		s.recentKey, s.recentPlace = key, place
	}
	return place, seen
}

// place is [keyedSet.find], but gives the key a cell if it has none.
func (s *keyedSet[K, V]) place(key K) int {
	place, seen := s.find(key)
	if !seen {
		place = len(s.cells)
		s.places[key], s.cells = place, append(s.cells, cell[V]{})
	}
	return place
}

func (s *keyedSet[K, V]) want(key any) {
	place := s.place(key.(K))
	if c := &s.cells[place]; !c.known && !c.wanted {
		c.wanted, s.wanted = true, append(s.wanted, key.(K))
	}
}

func (s *keyedSet[K, V]) takeWanted(unlocked bool) []K {
	keys := s.wanted
	for _, key := range keys {
		c := &s.cells[s.places[key]]
		c.known, c.unlocked = true, unlocked
	}
	s.wanted = s.wanted[:0]
	return keys
}

func (s *keyedSet[K, V]) load(place int, record *V) {
	if c := &s.cells[place]; !c.exists {
		c.record, c.known, c.exists, c.stored = *record, true, true, true
	}
}

func (s *keyedSet[K, V]) write(place int, record *V) {
	c := &s.cells[place]
	s.overwritten = append(s.overwritten, placedCell[V]{place, *c})
	c.record, c.known, c.exists, c.written = *record, true, true, true
}

func (s *keyedSet[K, V]) undoLast() {
	last := len(s.overwritten) - 1
	s.cells[s.overwritten[last].place], s.overwritten = s.overwritten[last].cell, s.overwritten[:last]
}

func (s *keyedSet[K, V]) settle() { s.overwritten = s.overwritten[:0] }

func (s *keyedSet[K, V]) reset() {
	clear(s.places)
	s.cells, s.wanted, s.recentPlace = s.cells[:0], s.wanted[:0], -1
}

type appendedSet[V any] struct{ records []V }

func (*appendedSet[V]) want(any)    {}
func (s *appendedSet[V]) undoLast() { s.records = s.records[:len(s.records)-1] }
func (*appendedSet[V]) settle()     {}
func (s *appendedSet[V]) reset()    { s.records = s.records[:0] }
