package postgres

import (
	"fmt"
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
	encode  func([]byte, *T) []byte
}

func text[T any, S ~string](name string, field func(*T) *S) column[T] {
	return column[T]{name, "text", pgtype.TextOID,
		func(row *T) any { return field(row) },
		func(buffer []byte, row *T) []byte { return appendBytes(buffer, *field(row)) }}
}

func integer[T any, N ~int | ~int16 | ~int64](name string, field func(*T) *N) column[T] {
	return column[T]{name, "bigint", pgtype.Int8OID,
		func(row *T) any { return field(row) },
		func(buffer []byte, row *T) []byte { return appendInt64(buffer, int64(*field(row))) }}
}

func boolean[T any](name string, field func(*T) *bool) column[T] {
	return column[T]{name, "boolean", pgtype.BoolOID,
		func(row *T) any { return field(row) },
		func(buffer []byte, row *T) []byte {
			if *field(row) {
				return appendBytes(buffer, "\x01")
			}
			return appendBytes(buffer, "\x00")
		}}
}

// blob stores nil as NULL.
func blob[T any](name string, field func(*T) *[]byte) column[T] {
	return column[T]{name, "bytea", pgtype.ByteaOID,
		func(row *T) any { return field(row) },
		func(buffer []byte, row *T) []byte {
			if value := *field(row); value != nil {
				return appendBytes(buffer, value)
			}
			return appendNull(buffer)
		}}
}

// instant stores the zero time as NULL.
func instant[T any](name string, field func(*T) *time.Time) column[T] {
	return column[T]{name, "timestamptz", pgtype.TimestamptzOID,
		func(row *T) any { return (*zeronull.Timestamptz)(field(row)) },
		func(buffer []byte, row *T) []byte {
			if value := field(row); !value.IsZero() {
				return appendInt64(buffer, value.UnixMicro()-epochMicros)
			}
			return appendNull(buffer)
		}}
}

// identifier stores the zero ID as NULL.
func identifier[T any](name string, field func(*T) *domain.ID) column[T] {
	return column[T]{name, "uuid", pgtype.UUIDOID,
		func(row *T) any { return (*zeronull.UUID)(field(row)) },
		func(buffer []byte, row *T) []byte {
			if value := field(row); !value.IsZero() {
				return appendBytes(buffer, value[:])
			}
			return appendNull(buffer)
		}}
}

func uuidOf(id domain.ID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: !id.IsZero()} }

func fingerprint[T any](field func(*T) *domain.Fingerprint) column[T] {
	return column[T]{"fingerprint", "bytea", pgtype.ByteaOID,
		func(row *T) any { return fixedBytes(field(row)[:]) },
		func(buffer []byte, row *T) []byte { return appendBytes(buffer, field(row)[:]) }}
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

// members is json rather than jsonb, which the server would turn back into text on every read.
func members[T any, M ~map[string]string](name string, field func(*T) *M) column[T] {
	return column[T]{name, "json", pgtype.JSONOID,
		func(row *T) any { return jsonInto{field(row)} },
		func(buffer []byte, row *T) []byte {
			value, _ := json.Marshal(*field(row), jsontext.AllowInvalidUTF8(true)) // Strings cannot fail.
			return appendBytes(buffer, value)
		}}
}

type jsonInto struct{ target any }

// ScanBytes implements [pgtype.BytesScanner].
func (j jsonInto) ScanBytes(stored []byte) error { return json.Unmarshal(stored, j.target) }

// array is the column's values in the given rows, as one parameter.
func (c column[T]) array(rows []T) array {
	return array{c.oid, len(rows), func(buffer []byte, i int) []byte { return c.encode(buffer, &rows[i]) }}
}
