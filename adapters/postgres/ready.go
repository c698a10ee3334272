package postgres

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/singleflight"
)

const (
	readyTimeout = 3 * time.Second
	// unreadyAfterDiskFull is how long one write that found the disk full counts against readiness.
	unreadyAfterDiskFull = 5 * time.Second
	checkSpaceEvery      = time.Second
)

// takeSpace makes the server write a temporary file of about 250 KiB. A small row would prove nothing: it can fit in a page that exists.
const takeSpace = `SELECT count(*) FROM generate_series(1, 20000)`

var errDiskFull = errors.New("a write has just found its disk full")

// readiness lets any number of callers share one check, and so one connection.
type readiness struct {
	checks      singleflight.Group
	spaceSeenAt time.Time
	diskFullAt  atomic.Pointer[time.Time]
}

// Ready reports whether a write could commit now: the database takes writes, has
// space, agrees with this instance's clock, and hears from any synchronous standby.
// On a cluster that is the coordinator, since a worker that is down stops only its own customers.
func (s *Store) Ready(ctx context.Context) error {
	if at := s.readiness.diskFullAt.Load(); at != nil && time.Since(*at) < unreadyAfterDiskFull {
		return s.unavailable(errDiskFull)
	}
	_, err, _ := s.readiness.checks.Do("", func() (any, error) { return nil, s.checkReady(context.WithoutCancel(ctx)) })
	return err
}

func (s *Store) checkReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	batch := s.newBatch(cachedPlans)
	batch.Queue(`SELECT clock_timestamp(), cardinality(shards) FROM installation WHERE only_row`).QueryRow(func(row pgx.Row) error {
		var now time.Time
		var shardCount int
		if err := row.Scan(&now, &shardCount); err != nil {
			return err
		}
		return s.checkAgreement(now, shardCount)
	})
	if r := &s.readiness; time.Since(r.spaceSeenAt) > checkSpaceEvery {
		batch.Queue(`SET LOCAL work_mem = '64kB'`)
		each(batch, scalar, func(int) { r.spaceSeenAt = time.Now() }, takeSpace)
	}
	// Where there is no standby this locks no row, but a node that takes no writes refuses it all the same.
	batch.Queue(awaitStandby)
	return s.send(ctx, batch)
}
