package postgres

import (
	"encoding/binary"
	"time"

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

// arrayPlan implements [pgtype.WrappedEncodePlanNextSetter], and needs no next plan.
type arrayPlan struct {
	// scratch is the connection's, for one statement's parameters at a time.
	scratch []byte
}

func (p arrayPlan) plan(value any) (pgtype.WrappedEncodePlanNextSetter, any, bool) {
	_, isArray := value.(array)
	return p, pgtype.FlatArray[any]{}, isArray
}

func (arrayPlan) SetNext(pgtype.EncodePlan) {}

func (p arrayPlan) Encode(value any, buffer []byte) ([]byte, error) {
	if len(buffer) == 0 {
		buffer = p.scratch
	}
	a := value.(array)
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
