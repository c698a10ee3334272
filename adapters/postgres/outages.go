package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/ports"
)

// probeEvery is how soon a worker that is back gets work again.
const probeEvery = 200 * time.Millisecond

// outages are the shards whose worker does not answer. Work for those is refused
// at once, or it would hold every connection while it waited, and stop the others' too.
type outages struct {
	down atomic.Pointer[shards]
	// suspicion is sent to after a failure that a lost worker could have caused. It is nil on one server.
	suspicion chan struct{}
}

var errShardDown = fmt.Errorf("%w: a database worker does not answer", ports.ErrUnavailable)

func (o *outages) known() shards {
	if down := o.down.Load(); down != nil {
		return *down
	}
	return nil
}

// check fails if any of the shards is down.
func (o *outages) check(needed ...shard) error {
	for _, down := range o.known() {
		if slices.Contains(needed, down) {
			return errShardDown
		}
	}
	return nil
}

// checkBatch fails if a statement has a shard that is down among its parameters.
func (o *outages) checkBatch(batch *pgx.Batch) error {
	if len(o.known()) == 0 {
		return nil
	}
	var needed shards
	for _, query := range batch.QueuedQueries {
		needed = append(needed, shardsAmong(query.Arguments)...)
	}
	return o.check(needed...)
}

func shardsAmong(args []any) (found shards) {
	for _, arg := range args {
		switch arg := arg.(type) {
		case shard:
			found = append(found, arg)
		case shards:
			found = append(found, arg...)
		case pgx.NamedArgs:
			found = append(found, shardsAmong(slices.Collect(maps.Values(arg)))...)
		}
	}
	return found
}

// suspect has the workers probed if the error is a lost connection, a shutdown or a timeout.
func (o *outages) suspect(err error) {
	state := sqlState(err)
	if strings.HasPrefix(state, "08") || strings.HasPrefix(state, "57") || errors.Is(err, context.DeadlineExceeded) {
		select {
		case o.suspicion <- struct{}{}:
		default:
		}
	}
}

// reachable lists the shards that are up. If some are not, unsure is the answer to a search that finds nothing in these.
func (s *Store) reachable() (up shards, unsure error) {
	down := s.outages.known()
	if len(down) == 0 {
		return s.shards, nil
	}
	return slices.DeleteFunc(slices.Clone(s.shards), func(one shard) bool { return slices.Contains(down, one) }), errShardDown
}

// watchWorkers probes after each suspicion, and for as long as a worker is down.
func (s *Store) watchWorkers(ctx context.Context) {
	for ctx.Err() == nil {
		if len(s.outages.known()) == 0 {
			select {
			case <-s.outages.suspicion:
			case <-ctx.Done():
			}
		}
		s.probeWorkers(ctx)
		select {
		case <-time.After(probeEvery):
		case <-ctx.Done():
		}
	}
}

func (s *Store) probeWorkers(ctx context.Context) {
	workers, err := s.servers(ctx)
	if err != nil {
		// The coordinator is away, which says nothing of the workers.
		return
	}
	for _, worker := range workers {
		batch := s.newBatch(cachedPlans)
		batch.Queue(`SELECT FROM shards WHERE shard = $1`, worker.shards[0])
		down := slices.DeleteFunc(slices.Clone(s.outages.known()), func(one shard) bool { return slices.Contains(worker.shards, one) })
		if sendOn(ctx, s.pool, batch) != nil {
			down = append(down, worker.shards...)
		}
		s.outages.down.Store(&down)
	}
}
