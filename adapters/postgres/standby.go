package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// When a commit's wait for a synchronous standby is cancelled, as ours is at its deadline, PostgreSQL
// shows the commit to everyone and reports success with a mere warning. A failover can still lose it.

// awaitStandby makes a transaction that only read wait until the standby has all that it saw.
// Only a transaction that writes waits, so it adds an empty commit for the publisher to delete.
const awaitStandby = `INSERT INTO commits (has_events, flows) SELECT false, '[]' WHERE current_setting('synchronous_standby_names') <> ''`

const unreplicated = "unreplicated"

var errUnreplicated = errors.New("the wait for the synchronous standby was cancelled")

// noteCancelledWait knows the warning by its source, since its text may be translated.
func noteCancelledWait(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Routine == "SyncRepWaitForLSN" && notice.SeverityUnlocalized == "WARNING" {
		conn.CustomData()[unreplicated] = true
	}
}

// commitBatch sends the last statements of a transaction, and COMMIT. A nil error means that any synchronous standby has it.
func commitBatch(ctx context.Context, conn *pgx.Conn, batch *pgx.Batch) error {
	batch.Queue(`COMMIT`)
	notes := conn.PgConn().CustomData()
	delete(notes, unreplicated)
	err := conn.SendBatch(ctx, batch).Close()
	if err == nil && notes[unreplicated] != nil {
		return errUnreplicated
	}
	return err
}
