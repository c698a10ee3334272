package app

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/reconcile"
)

// lineIndex holds a statement by reference, in about 40 bytes a line and the provider's id for it.
// A line has no pointer, so the garbage collector need not read it.
type lineIndex struct {
	// With shards, growing never needs a second copy of the whole.
	shards [256]lineShard
	traits []lineTraits
	// traitsAt gives each one's place in traits.
	traitsAt map[lineTraits]int64
}

type lineShard struct {
	lines []packedLine
	// details has five varints for each line, and then the provider's id for it.
	details []byte
}

type packedLine struct {
	id        domain.ID
	detailsAt int32
	taken     bool
}

// lineTraits are what most lines have in common.
type lineTraits struct {
	currency         domain.Currency
	state            domain.PayoutState
	sheet            string
	returnedMinor    int64
	credit, wholeDay bool
}

func newLineIndex() *lineIndex { return &lineIndex{traitsAt: map[lineTraits]int64{}} }

// shard goes by the last byte, since some kinds of UUID begin with the time.
func (x *lineIndex) shard(id domain.ID) *lineShard { return &x.shards[id[len(id)-1]] }

func (x *lineIndex) add(id domain.ID, l reconcile.ListedLine) {
	traits := lineTraits{
		currency: l.Amount.Currency, state: l.State, sheet: l.Sheet, returnedMinor: l.ReturnedMinor, credit: l.Credit, wholeDay: l.WholeDay,
	}
	at, known := x.traitsAt[traits]
	if !known {
		at = int64(len(x.traits))
		x.traits, x.traitsAt[traits] = append(x.traits, traits), at
	}
	s := x.shard(id)
	s.lines = append(s.lines, packedLine{id: id, detailsAt: int32(len(s.details))})
	for _, n := range []int64{at, l.Amount.Minor, l.At.Unix(), int64(l.Number), int64(len(l.ProviderRef))} {
		s.details = binary.AppendVarint(s.details, n)
	}
	s.details = append(s.details, l.ProviderRef...)
}

func (x *lineIndex) unpack(p packedLine) reconcile.ListedLine {
	details := x.shard(p.id).details[p.detailsAt:]
	next := func() int64 {
		n, size := binary.Varint(details)
		details = details[size:]
		return n
	}
	traits, minor, unixTime, number, refLength := x.traits[next()], next(), next(), next(), next()
	return reconcile.ListedLine{
		StatementLine: domain.StatementLine{
			Reference: p.id.String(), ProviderRef: string(details[:refLength]), State: traits.state,
			Amount: domain.Money{Minor: minor, Currency: traits.currency}, At: time.Unix(unixTime, 0).UTC(),
		},
		Number: int(number), Sheet: traits.sheet, Credit: traits.credit, WholeDay: traits.wholeDay, ReturnedMinor: traits.returnedMinor,
	}
}

func compareID(p packedLine, id domain.ID) int { return p.id.Compare(id) }

// sort comes after the last add and before the first take.
func (x *lineIndex) sort() {
	for _, s := range x.shards {
		// A later line has a later place in details.
		slices.SortFunc(s.lines, func(a, b packedLine) int {
			return cmp.Or(compareID(a, b.id), cmp.Compare(a.detailsAt, b.detailsAt))
		})
	}
}

// take hands over the lines under a reference, in the statement's order.
func (x *lineIndex) take(id domain.ID) (lines []reconcile.ListedLine) {
	packed := x.shard(id).lines
	for i, _ := slices.BinarySearchFunc(packed, id, compareID); i < len(packed) && packed[i].id == id; i++ {
		packed[i].taken = true
		lines = append(lines, x.unpack(packed[i]))
	}
	return lines
}

// untaken gives the references that are left, up to size at a time.
func (x *lineIndex) untaken(size int) iter.Seq[[]domain.ID] {
	return func(yield func([]domain.ID) bool) {
		for _, s := range x.shards {
			var ids []domain.ID
			for _, p := range s.lines {
				if !p.taken {
					ids = append(ids, p.id)
				}
			}
			for chunk := range slices.Chunk(slices.Compact(ids), size) {
				if !yield(chunk) {
					return
				}
			}
		}
	}
}
