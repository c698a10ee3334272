package postgres

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sendonce/sendonce/internal/seal"
	"github.com/sendonce/sendonce/ports"
)

// With a data key, each row of a registered table has a seal: its personal columns, encrypted, with
// all its other columns as the context. The personal columns themselves are then stored empty.

// vault is the data keys of a store.
type vault struct {
	// keys is nil when the installation has none.
	keys *seal.Keys
	// sealedOnly is set once every row has a seal, so that one without is a forgery.
	sealedOnly atomic.Bool
}

// usualContext is room for the context of most rows, so that a buffer need not grow a step at a time.
const usualContext = 512

var errUnsealed = errors.New("it has no seal")

// personal marks a column that is encrypted under a data key, and emptied when its customer is erased.
func personal[T any](c column[T]) column[T] {
	c.personal = true
	return c
}

// searchable is [personal] for a column that rows are found by. With a data key it holds the value's digest.
func searchable[T any](c column[T]) column[T] {
	c.personal, c.searchable = true, true
	return c
}

// unsealed marks a column that the seal does not cover, because the database or another column gives its value.
func unsealed[T any](c column[T]) column[T] {
	c.unsealed = true
	return c
}

// appendColumns appends the name and value of each personal column, or of each other. It leaves
// out zero values, so that rows sealed before a column was added still open.
func (t *table[T]) appendColumns(buffer []byte, row *T, personal bool) []byte {
	for i := range t.columns {
		if c := &t.columns[i]; c.personal == personal && !c.unsealed && !c.isZero(row) {
			buffer = c.encode(append(append(buffer, byte(len(c.name))), c.name...), row)
		}
	}
	return buffer
}

func (t *table[T]) appendContext(buffer []byte, row *T) []byte {
	return t.appendColumns(append(append(buffer, t.name...), 0), row, false)
}

// sealedArrays is [table.arrays] for a table with seals.
func (t *table[T]) sealedArrays(v *vault, rows []T) []any {
	arrays := t.arrays(rows)
	if v.keys == nil {
		return append(arrays, sealColumn.array(nil))
	}
	for i := range t.columns {
		switch c := &t.columns[i]; {
		case c.searchable:
			arrays[i] = array{c.oid, len(rows), func(buffer []byte, row int) []byte {
				if c.isZero(&rows[row]) {
					return appendNull(buffer)
				}
				return appendBytes(buffer, v.keys.Digests(*c.target(&rows[row]).(*string))[0])
			}}
		case c.personal:
			arrays[i] = c.array(nil)
		}
	}
	plain := make([]byte, 0, 2*usualContext)
	return append(arrays, array{sealColumn.oid, len(rows), func(buffer []byte, i int) []byte {
		plain = t.appendContext(plain[:0], &rows[i])
		context := len(plain)
		plain = t.appendColumns(plain, &rows[i], true)
		size := len(plain) - context + seal.Overhead
		buffer = slices.Grow(binary.BigEndian.AppendUint32(buffer, uint32(size)), size)
		return v.keys.Seal(buffer, plain[context:], plain[:context])
	}})
}

var sealColumn = blob("seal", func(sealed *[]byte) *[]byte { return sealed })

// sealCodec is pgx's codec for bytea, taught to open a row when its seal is scanned. So no query can forget to.
type sealCodec struct {
	pgtype.ByteaCodec
	vault *vault
}

func registerSeals(conn *pgx.Conn, v *vault) {
	conn.TypeMap().RegisterType(&pgtype.Type{Name: "bytea", OID: pgtype.ByteaOID, Codec: sealCodec{vault: v}})
}

// PlanScan implements [pgtype.Codec].
func (c sealCodec) PlanScan(m *pgtype.Map, oid uint32, format int16, target any) pgtype.ScanPlan {
	if _, isSeal := target.(opener); isSeal && format == pgtype.BinaryFormatCode {
		return c
	}
	return c.ByteaCodec.PlanScan(m, oid, format, target)
}

// Scan implements [pgtype.ScanPlan].
func (c sealCodec) Scan(sealed []byte, target any) error {
	return target.(opener).open(c.vault, sealed)
}

// opener is the scan target of a seal, which comes after the row's other columns.
type opener interface {
	open(v *vault, sealed []byte) error
	// divert has a row that cannot be opened set unopened, and not fail the query.
	divert(unopened *error)
}

type rowSeal[T any] struct {
	table    *table[T]
	row      *T
	context  []byte
	unopened *error
}

func (s *rowSeal[T]) divert(unopened *error) { s.unopened = unopened }

// open checks the row against its seal, and fills in its personal columns.
func (s *rowSeal[T]) open(v *vault, sealed []byte) error {
	err := errUnsealed
	switch {
	case sealed == nil && !v.sealedOnly.Load():
		return nil
	case sealed == nil:
	case v.keys == nil:
		err = seal.ErrUnknownKey
	default:
		var secret []byte
		s.context = s.table.appendContext(slices.Grow(s.context[:0], usualContext), s.row)
		if secret, err = v.keys.Open(sealed, s.context); err == nil {
			return s.table.restore(s.row, secret)
		}
	}
	err = &sealError{row: s.table.describe(s.row), cause: err}
	if s.unopened != nil {
		*s.unopened, err = err, nil
	}
	return err
}

// restore sets every personal column from what [table.appendColumns] wrote, whatever the database had there.
func (t *table[T]) restore(row *T, secret []byte) error {
	t.emptyPersonal(row)
	for len(secret) > 0 {
		name, rest := secret[1:1+secret[0]], secret[1+secret[0]:]
		end := 4 + binary.BigEndian.Uint32(rest)
		i := slices.IndexFunc(t.columns, func(c column[T]) bool { return c.name == string(name) })
		if i < 0 {
			return fmt.Errorf("%s has the column %s, which a later release added", t.describe(row), name)
		}
		if err := t.columns[i].set(row, rest[4:end:end]); err != nil {
			return err
		}
		secret = rest[end:]
	}
	return nil
}

func (t *table[T]) emptyPersonal(row *T) {
	for i := range t.columns {
		if c := &t.columns[i]; c.personal {
			_ = c.set(row, nil) // Emptying cannot fail.
		}
	}
}

// describe names a row by its key.
func (t *table[T]) describe(row *T) string {
	var key []string
	for _, c := range t.key.columns {
		key = append(key, c.name+" "+c.show(row))
	}
	return "the row of " + t.name + " with " + strings.Join(key, ", ")
}

// sealError is a row that cannot be trusted or read.
type sealError struct {
	row   string
	cause error
}

func (e *sealError) Error() string   { return e.row + " cannot be used: " + e.cause.Error() }
func (e *sealError) Unwrap() []error { return []error{e.cause, ports.ErrSealed} }
