package postgres

import (
	"fmt"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/sendonce/sendonce/domain"
)

// column ties a column to a field of T, for reading it and for writing it as an array's element.
type column[T any] struct {
	name    string
	sqlType string
	oid     uint32
	target  func(*T) any
	// isZero reports whether the field has its zero value, which is stored as the SQL in zero, or else as NULL.
	isZero func(*T) bool
	zero   string
	encode func([]byte, *T) []byte
	// set takes back what encode wrote, less its length, or with nil empties the field. Only a personal column needs it.
	set func(*T, []byte) error

	personal, searchable, unsealed bool
}

// show writes the column's value for a message.
func (c *column[T]) show(row *T) string {
	if id, isID := c.target(row).(*zeronull.UUID); isID {
		return domain.ID(*id).String()
	}
	return fmt.Sprintf("'%v'", reflect.Indirect(reflect.ValueOf(c.target(row))))
}

func text[T any, S ~string](name string, field func(*T) *S) column[T] {
	return column[T]{
		name: name, sqlType: "text", oid: pgtype.TextOID, zero: "''",
		target: func(row *T) any { return field(row) },
		isZero: func(row *T) bool { return *field(row) == "" },
		encode: func(buffer []byte, row *T) []byte { return appendBytes(buffer, *field(row)) },
		set:    func(row *T, value []byte) error { *field(row) = S(value); return nil },
	}
}

func integer[T any, N ~int | ~int16 | ~int64](name string, field func(*T) *N) column[T] {
	return column[T]{
		name: name, sqlType: "bigint", oid: pgtype.Int8OID, zero: "0",
		target: func(row *T) any { return field(row) },
		isZero: func(row *T) bool { return *field(row) == 0 },
		encode: func(buffer []byte, row *T) []byte { return appendInt64(buffer, int64(*field(row))) },
	}
}

// sparseInteger stores zero as NULL, which takes no room.
func sparseInteger[T any](name string, field func(*T) *int64) column[T] {
	c := integer(name, field)
	c.zero, c.target = "", func(row *T) any { return (*zeronull.Int8)(field(row)) }
	return c
}

func boolean[T any](name string, field func(*T) *bool) column[T] {
	return column[T]{
		name: name, sqlType: "boolean", oid: pgtype.BoolOID, zero: "false",
		target: func(row *T) any { return field(row) },
		isZero: func(row *T) bool { return !*field(row) },
		encode: func(buffer []byte, row *T) []byte {
			if *field(row) {
				return appendBytes(buffer, "\x01")
			}
			return appendBytes(buffer, "\x00")
		},
	}
}

func blob[T any](name string, field func(*T) *[]byte) column[T] {
	return column[T]{
		name: name, sqlType: "bytea", oid: pgtype.ByteaOID,
		target: func(row *T) any { return field(row) },
		isZero: func(row *T) bool { return *field(row) == nil },
		encode: func(buffer []byte, row *T) []byte { return appendBytes(buffer, *field(row)) },
		set:    func(row *T, value []byte) error { *field(row) = value; return nil },
	}
}

func instant[T any](name string, field func(*T) *time.Time) column[T] {
	return column[T]{
		name: name, sqlType: "timestamptz", oid: pgtype.TimestamptzOID,
		target: func(row *T) any { return (*zeronull.Timestamptz)(field(row)) },
		isZero: func(row *T) bool { return field(row).IsZero() },
		encode: func(buffer []byte, row *T) []byte { return appendInt64(buffer, field(row).UnixMicro()-epochMicros) },
	}
}

func identifier[T any](name string, field func(*T) *domain.ID) column[T] {
	return column[T]{
		name: name, sqlType: "uuid", oid: pgtype.UUIDOID,
		target: func(row *T) any { return (*zeronull.UUID)(field(row)) },
		isZero: func(row *T) bool { return field(row).IsZero() },
		encode: func(buffer []byte, row *T) []byte { return appendBytes(buffer, field(row)[:]) },
	}
}

func uuidOf(id domain.ID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: !id.IsZero()} }

func fingerprint[T any](field func(*T) *domain.Fingerprint) column[T] {
	return column[T]{
		name: "fingerprint", sqlType: "bytea", oid: pgtype.ByteaOID, zero: "''",
		// A digest of a request is personal, since the request can be guessed from it.
		personal: true,
		set:      func(row *T, value []byte) error { return fixedBytes(field(row)[:]).ScanBytes(value) },
		target:   func(row *T) any { return fixedBytes(field(row)[:]) },
		isZero:   func(row *T) bool { return *field(row) == domain.Fingerprint{} },
		encode:   func(buffer []byte, row *T) []byte { return appendBytes(buffer, field(row)[:]) },
	}
}

// fixedBytes scans into the array behind it. No bytes are its zero value.
type fixedBytes []byte

// ScanBytes implements [pgtype.BytesScanner].
func (b fixedBytes) ScanBytes(stored []byte) error {
	if clear(b); len(stored) != len(b) && len(stored) != 0 {
		return fmt.Errorf("stored %d bytes where %d belong", len(stored), len(b))
	}
	copy(b, stored)
	return nil
}

// members is json rather than jsonb, which the server would turn back into text on every read.
func members[T any, M ~map[string]V, V string | int64](name string, field func(*T) *M) column[T] {
	set := func(row *T, value []byte) error {
		// Under a data key, the column itself is always empty.
		if *field(row) = (M{}); value == nil || string(value) == "{}" {
			return nil
		}
		return json.Unmarshal(value, field(row))
	}
	return column[T]{
		name: name, sqlType: "json", oid: pgtype.JSONOID, zero: "'{}'",
		target: func(row *T) any { return scanFunc(func(stored []byte) error { return set(row, stored) }) },
		isZero: func(row *T) bool { return len(*field(row)) == 0 },
		set:    set,
		encode: func(buffer []byte, row *T) []byte {
			value, _ := json.Marshal(*field(row), jsontext.AllowInvalidUTF8(true), json.Deterministic(true)) // Strings and integers cannot fail.
			return appendBytes(buffer, value)
		},
	}
}

type scanFunc func(stored []byte) error

// ScanBytes implements [pgtype.BytesScanner].
func (f scanFunc) ScanBytes(stored []byte) error { return f(stored) }

type jsonInto struct{ target any }

// ScanBytes implements [pgtype.BytesScanner].
func (j jsonInto) ScanBytes(stored []byte) error { return json.Unmarshal(stored, j.target) }

// array is the column's values in the given rows, as one parameter.
func (c *column[T]) array(rows []T) array {
	return array{c.oid, len(rows), func(buffer []byte, i int) []byte {
		if c.zero == "" && c.isZero(&rows[i]) {
			return appendNull(buffer)
		}
		return c.encode(buffer, &rows[i])
	}}
}

// shortArray leaves out the zero values at the end, since unnest pads a short array with NULL.
// A column that none of the rows uses then costs almost nothing.
func (c *column[T]) shortArray(rows []T) array {
	for len(rows) > 0 && c.isZero(&rows[len(rows)-1]) {
		rows = rows[:len(rows)-1]
	}
	return c.array(rows)
}

// value is the SQL for the column's value, where source is a row of unnested arrays.
func (c *column[T]) value(source string) string {
	if c.zero == "" {
		return source + "." + c.name
	}
	return "coalesce(" + source + "." + c.name + ", " + c.zero + ")"
}
