package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// When a commit's wait for a synchronous standby is cancelled, as ours is at its deadline, PostgreSQL
// shows the commit to everyone and reports success with a mere warning. A failover can still lose it.

// Only a transaction that writes waits for the standby, and a row lock is a write. These take one that holds up nobody.
const (
	ifStandby         = ` AND current_setting('synchronous_standby_names') <> '' FOR KEY SHARE`
	awaitStandby      = `SELECT FROM installation WHERE only_row` + ifStandby
	awaitShardStandby = `SELECT FROM shards WHERE shard = $1` + ifStandby
)

// awaitStandbys makes a transaction that only read some shards wait until their standbys have all that it saw.
func awaitStandbys(batch *pgx.Batch, read shards) {
	for _, one := range read {
		batch.Queue(awaitShardStandby, one)
	}
}

const unconfirmed = "unconfirmed"

var errUnconfirmed = errors.New("a synchronous standby or a worker did not confirm the commit")

// noteUnconfirmedCommit knows that warning by its source, since its text may be translated. Citus also only warns of a worker that is lost in a commit.
func noteUnconfirmedCommit(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.SeverityUnlocalized == "WARNING" && (notice.Routine == "SyncRepWaitForLSN" || notice.Routine == "FinishRemoteTransactionCommit") {
		conn.CustomData()[unconfirmed] = true
	}
}

// commitBatch sends the last statements of a transaction, and COMMIT. A nil error means that any synchronous standby has it.
func commitBatch(ctx context.Context, conn *pgx.Conn, batch *pgx.Batch) error {
	batch.Queue(`COMMIT`)
	notes := conn.PgConn().CustomData()
	delete(notes, unconfirmed)
	err := conn.SendBatch(ctx, batch).Close()
	if err == nil && notes[unconfirmed] != nil {
		return errUnconfirmed
	}
	return err
}
