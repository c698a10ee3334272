package postgres

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// array is one column of many rows, which writes itself in PostgreSQL's binary form. pgx's own
// array codec boxes every element, which took a sixth of the service's time on a send.
type array struct {
	elementOID uint32
	length     int
	// appendElement appends the ith element with its length.
	appendElement func(buffer []byte, i int) []byte
}

// arrayCodec is one of pgx's array codecs, taught to send an [array].
type arrayCodec struct{ pgtype.Codec }

func registerArrays(conn *pgx.Conn) {
	types := conn.TypeMap()
	for _, name := range []string{"_text", "_int8", "_bool", "_bytea", "_timestamptz", "_uuid", "_json"} {
		builtIn, _ := types.TypeForName(name)
		types.RegisterType(&pgtype.Type{Name: name, OID: builtIn.OID, Codec: arrayCodec{builtIn.Codec}})
	}
}

// PreferredFormat implements [pgtype.Codec].
func (arrayCodec) PreferredFormat() int16 { return pgtype.BinaryFormatCode }

// PlanEncode implements [pgtype.Codec].
func (c arrayCodec) PlanEncode(m *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, isArray := value.(array); isArray && format == pgtype.BinaryFormatCode {
		return arrayPlan{}
	}
	return c.Codec.PlanEncode(m, oid, format, value)
}

type arrayPlan struct{}

// Encode implements [pgtype.EncodePlan].
func (arrayPlan) Encode(value any, buffer []byte) ([]byte, error) {
	a := value.(array)
	if usualSize := 32 + 24*a.length; cap(buffer)-len(buffer) < usualSize {
		// A statement's other columns follow in the same buffer, so it grows faster than append would make it.
		buffer = slices.Grow(buffer, max(usualSize, 2*len(buffer)))
	}
	const dimensions, mayHaveNulls, lowerBound = 1, 1, 1
	for _, word := range [...]uint32{dimensions, mayHaveNulls, a.elementOID, uint32(a.length), lowerBound} {
		buffer = binary.BigEndian.AppendUint32(buffer, word)
	}
	for i := range a.length {
		buffer = a.appendElement(buffer, i)
	}
	return buffer, nil
}

func appendNull(buffer []byte) []byte { return append(buffer, 0xff, 0xff, 0xff, 0xff) }

func appendBytes[B ~string | ~[]byte](buffer []byte, value B) []byte {
	return append(binary.BigEndian.AppendUint32(buffer, uint32(len(value))), value...)
}

func appendInt64(buffer []byte, value int64) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(buffer, 8), uint64(value))
}

// epochMicros is where PostgreSQL's time begins.
var epochMicros = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
