package main

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/internal/rig"
)

const (
	// replayedKeys is how many different sends are replayed in turn.
	replayedKeys = 20_000

	// maxBacklog is the most transfers that may be unpaid at once while paying is timed.
	maxBacklog    = 2_000
	backlogPoll   = 50 * time.Millisecond
	stallPatience = time.Minute
)

// shape is how a load is spread, and what it is up against.
type shape struct {
	instances, connections int
	customers              int64
	delay                  time.Duration // added to each round trip to the database
	oldSnapshot            bool          // held open throughout
	dataKey                string
}

// A trial applies a load of the given length to a running installation.
type trial func(ctx context.Context, in *installation, sends load) (sample, error)

// accepting times new sends on a database with no transfers.
func accepting(s shape) measurement {
	return s.onEmpty(workersOff, accept)
}

// acceptingSealed is [accepting] under a data key.
func acceptingSealed(s shape) measurement {
	s.dataKey = base64.StdEncoding.EncodeToString([]byte(rand.Text() + rand.Text())[:32])
	return accepting(s)
}

// replaying times retries of sends that were already accepted.
func replaying(s shape) measurement {
	return s.onEmpty(workersOff, replay)
}

// paying times the whole life of a transfer.
func paying(s shape) measurement {
	return s.onEmpty(nil, pay)
}

// acceptingOnLarge times new sends on the large database, whose books are checked after the last round.
func acceptingOnLarge(s shape) measurement {
	return func(ctx context.Context, l *lab) (sample, error) {
		in, err := l.installLarge(ctx)
		if err != nil {
			return sample{}, err
		}
		return s.measure(ctx, in, workersOff, accept)
	}
}

func (s shape) onEmpty(settings rig.Settings, try trial) measurement {
	return func(ctx context.Context, l *lab) (sample, error) {
		in, err := l.installUnder(ctx, s.dataKey)
		if err != nil {
			return sample{}, err
		}
		result, err := s.measure(ctx, in, settings, try)
		if err != nil {
			return sample{}, err
		}
		return result, errors.Join(in.audit(ctx), in.drop())
	}
}

// measure runs the trial twice, to warm up and to count.
func (s shape) measure(ctx context.Context, in *installation, settings rig.Settings, try trial) (sample, error) {
	url, release, err := in.behind(s.delay)
	if err != nil {
		return sample{}, err
	}
	defer release()
	all := rig.Settings{"SENDONCE_DATABASE_URL": url}
	maps.Copy(all, settings)
	if s.oldSnapshot {
		conn, err := pgx.Connect(ctx, in.url)
		if err != nil {
			return sample{}, err
		}
		defer conn.Close(ctx)
		if _, err := conn.Exec(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM transfers"); err != nil {
			return sample{}, err
		}
	}
	return in.serve(ctx, s.instances, all, func(addresses []string) (sample, error) {
		lasting := func(d time.Duration) load {
			return load{addresses: addresses, connections: s.connections, calls: in.api.sends(s.customers), duration: d}
		}
		if _, err := try(ctx, in, lasting(warmUp)); err != nil {
			return sample{}, err
		}
		if err := in.exec(ctx, "CHECKPOINT"); err != nil {
			return sample{}, err
		}
		return try(ctx, in, lasting(in.lab.Duration))
	})
}

func accept(ctx context.Context, in *installation, sends load) (sample, error) {
	t, err := in.send(ctx, sends)
	return t.sample(), err
}

func replay(ctx context.Context, in *installation, sends load) (sample, error) {
	if err := in.fill(ctx, sends.addresses, sends.calls, replayedKeys); err != nil {
		return sample{}, err
	}
	sends.calls = sends.calls.replays(replayedKeys)
	t, err := sends.run(ctx)
	return t.sample(), err
}

// pay holds sends back whenever maxBacklog are unpaid, and stops the clock only when the last is paid.
// An unchecked load would only show how fast a queue can grow.
func pay(ctx context.Context, in *installation, sends load) (sample, error) {
	var (
		t        tally
		finished atomic.Bool
		gate     = newGate(maxBacklog)
	)
	sends.gate = gate
	started := time.Now()
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		defer finished.Store(true)
		t, err = in.send(groupCtx, sends)
		return err
	})
	group.Go(func() error {
		return in.with(groupCtx, func(conn *pgx.Conn) error { return followBacklog(groupCtx, conn, gate, &finished) })
	})
	if err := group.Wait(); err != nil {
		return sample{}, err
	}
	t.elapsed = time.Since(started)

	var paid int64
	if err := in.scan(ctx, "SELECT count(*) FROM transfers WHERE status = 'paid'", &paid); err != nil {
		return sample{}, err
	}
	if paid != in.accepted {
		return sample{}, fmt.Errorf("%d sends were accepted, but %d transfers are paid", in.accepted, paid)
	}
	return t.sample(), nil
}

// followBacklog lets one more send through the gate for each transfer that is paid, and returns
// once the load has finished and no work is left.
func followBacklog(ctx context.Context, conn *pgx.Conn, g *gate, finished *atomic.Bool) error {
	var done int64
	// Counting starts a second before the oldest unpaid transfer. Under an old snapshot, a count of
	// everything would wade through every dead row, and take the cores from what is being timed.
	var since time.Time
	for lastProgress := time.Now(); time.Since(lastProgress) < stallPatience; time.Sleep(backlogPoll) {
		// Both are read before the count, so that it covers every send they speak of.
		answered, last := g.answered.Load(), finished.Load()
		if last {
			since = time.Time{}
		}
		var unpaid int64
		var jobsDue bool
		err := conn.QueryRow(ctx, `SELECT count(*), coalesce(min(created_at), now()) - interval '1 second'
			FROM transfers WHERE status IN ('pending', 'sending', 'submitted') AND created_at >= $1`,
			pgx.QueryExecModeExec, since).Scan(&unpaid, &since)
		if err == nil && last {
			err = conn.QueryRow(ctx, `SELECT count(*) > 0 FROM outbox WHERE due_at <= now()`).Scan(&jobsDue)
		}
		if err != nil {
			return err
		}
		if last && unpaid == 0 && !jobsDue {
			return nil
		}
		if newly := answered - unpaid - done; newly > 0 {
			g.admit(newly)
			done, lastProgress = done+newly, time.Now()
		}
	}
	return fmt.Errorf("work is left, but no transfer was paid for %s", stallPatience)
}
