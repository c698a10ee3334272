package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// pgx drops its buffers after every use, and growing them again for each batch was a third of
// all allocation. So each connection keeps two, which a larger batch simply outgrows.
const (
	parameterBufferSize = 32 << 10
	sendBufferSize      = 128 << 10
	sendBufferName      = "send buffer"
)

func prepareConnection(_ context.Context, conn *pgx.Conn) error {
	arrays := arrayPlan{scratch: make([]byte, 0, parameterBufferSize)}
	types := conn.TypeMap()
	types.TryWrapEncodePlanFuncs = slices.Insert(types.TryWrapEncodePlanFuncs, 0, pgtype.TryWrapEncodePlanFunc(arrays.plan))
	conn.PgConn().CustomData()[sendBufferName] = make(sendBuffer, 0, sendBufferSize)
	return nil
}

// sendBuffer is a protocol message of no bytes, which leaves what follows it to be encoded into itself.
type sendBuffer []byte

func (sendBuffer) Frontend()                              {}
func (sendBuffer) Decode([]byte) error                    { return nil }
func (b sendBuffer) Encode(queued []byte) ([]byte, error) { return append(b, queued...), nil }

func lendSendBuffer(conn *pgx.Conn) {
	conn.PgConn().Frontend().Send(conn.PgConn().CustomData()[sendBufferName].(sendBuffer))
}
