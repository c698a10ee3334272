package postgres

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/records"
	"github.com/sendonce/sendonce/ports"
)

const (
	// maxJobs bounds the calls that have been let in and not yet answered.
	maxJobs = 4096
	// patience is how long a job waits for its customer.
	patience = 2 * time.Second
)

// job is one call of Do.
type job struct {
	// The work's reads grow as its decision shows what else it reads.
	domain.Work
	// customers are those that the job was known to lock when it was queued.
	customers []domain.CustomerID
	// shards are those of all whom its reads lock. Jobs share a transaction only if they have the same.
	shards   shards
	caller   context.Context
	giveUpAt time.Time
	done     chan struct{}
	// room is what a large job has taken of [UnitOfWork.room].
	room int64

	decision  domain.Decision
	err       error
	blockedOn *domain.CustomerID
	// timesParked counts the times that a busy customer has blocked the job, since a wait last ran out.
	timesParked int
}

func (u *UnitOfWork) newJob(ctx context.Context, work domain.Work) *job {
	j := &job{Work: work, caller: ctx, giveUpAt: time.Now().Add(patience), done: make(chan struct{})}
	u.findCustomers(j)
	return j
}

func (u *UnitOfWork) findCustomers(j *job) {
	j.customers = records.Owners[domain.CustomerID](j.Reads)
	j.shards = u.store.shards.having(j.customers...)
}

// UnitOfWork implements [ports.UnitOfWork] by group commit. A lane is a slot for one running
// transaction, and a free one takes whatever is queued. There is no timer: a single
// request is committed at once, and batches grow with the load.
type UnitOfWork struct {
	store    *Store
	monitor  ports.Monitor
	admitted atomic.Int64
	// mostlyRetries is set during a storm of retries, as after an outage.
	mostlyRetries atomic.Bool
	// waitSlots bounds the connections that wait for a lock.
	waitSlots chan struct{}
	// room bounds the large jobs that are queued or running.
	room *semaphore.Weighted
	// lingering hands a batch to a goroutine that has finished one.
	lingering chan []*job

	mu        sync.Mutex
	queue     []*job
	freeLanes int
	// running counts the jobs in the lanes.
	running int
	// inLane has the customers of the running lanes. Their jobs stay queued for the next batch.
	inLane map[domain.CustomerID]bool
	// parked has the jobs whose customer is locked elsewhere, by that customer.
	parked map[domain.CustomerID][]*job
}

// NewUnitOfWork returns the store's unit of work. It runs no goroutine while it is idle.
func NewUnitOfWork(store *Store, monitor ports.Monitor) *UnitOfWork {
	thirdOfPool := max(int(store.writes.Config().MaxConns)/3, 1)
	// With two, one decides while the other commits. More only make batches smaller, unless there are cores or shards for them.
	lanes := min(max(runtime.GOMAXPROCS(0)/2, 2, len(store.shards)), thirdOfPool)
	return &UnitOfWork{
		store:     store,
		monitor:   monitor,
		waitSlots: make(chan struct{}, thirdOfPool),
		room:      semaphore.NewWeighted(int64(lanes+1) * maxReads),
		lingering: make(chan []*job),
		freeLanes: lanes,
		inLane:    map[domain.CustomerID]bool{},
		parked:    map[domain.CustomerID][]*job{},
	}
}

// Do implements [ports.UnitOfWork].
func (u *UnitOfWork) Do(ctx context.Context, work domain.Work) (domain.Decision, error) {
	decision, err := u.submit(ctx, work)
	if sqlState(err) == uniqueViolation {
		// The same thing was just stored under another customer's lock. This time it will be seen.
		return u.submit(ctx, work)
	}
	return decision, err
}

func (u *UnitOfWork) submit(ctx context.Context, work domain.Work) (domain.Decision, error) {
	if u.admitted.Add(1) > maxJobs {
		u.admitted.Add(-1)
		return domain.Decision{}, ports.ErrOverloaded
	}
	room, err := u.awaitRoom(ctx, len(work.Reads))
	if err != nil {
		u.admitted.Add(-1)
		return domain.Decision{}, err
	}
	j := u.newJob(ctx, work)
	j.room = room
	if !u.runAlone(j) {
		u.enqueue(j)
	}
	select {
	case <-j.done:
		return j.decision, j.err
	case <-ctx.Done():
		return domain.Decision{}, fmt.Errorf("%w: %w", ports.ErrUnavailable, ctx.Err())
	}
}

func (u *UnitOfWork) answer(j *job) {
	u.admitted.Add(-1)
	if j.room > 0 {
		u.room.Release(j.room)
	}
	close(j.done)
}

func (u *UnitOfWork) fail(j *job, err error) {
	j.decision, j.err = domain.Decision{}, err
	u.answer(j)
}

// commit runs a batch and answers its jobs, except those that it returns, which wait for a lock.
func (u *UnitOfWork) commit(batch []*job, awaited []domain.CustomerID) (blocked []*job) {
	live := make([]*job, 0, len(batch))
	for _, j := range batch {
		if err := j.caller.Err(); err != nil {
			u.fail(j, fmt.Errorf("%w: %w", ports.ErrUnavailable, err))
		} else if err := u.store.outages.check(j.shards...); err != nil {
			u.fail(j, err)
		} else {
			live = append(live, j)
		}
	}
	if len(live) > 0 && u.mostlyRetries.Load() {
		live = u.replayStored(live)
	}
	if len(live) == 0 {
		return nil
	}
	err := u.store.transactOnCopy(live, awaited)
	state := sqlState(err)
	if err == nil {
		u.monitor.Committed(len(live))
		if mostlyReplayed(live) {
			u.mostlyRetries.Store(true)
		}
	} else if !isDataError(state) {
		err = u.store.unavailable(err)
	}
	for _, j := range live {
		switch {
		case err == nil && j.blockedOn == nil:
			u.answer(j)
		case err == nil:
			blocked = append(blocked, j)
		case state == lockNotAvailable || state == deadlockDetected:
			// Whose lock it was is not known, so each customer's jobs go on apart from the others'.
			// Parking brings the count to zero, so the job next waits for one customer at a time.
			j.blockedOn, j.timesParked = &j.customers[len(j.customers)-1], -1
			blocked = append(blocked, j)
		case isDataError(state) && len(live) > 1:
			blocked = append(blocked, u.commit([]*job{j}, nil)...)
		case isDataError(state) || j.decision.Result == nil:
			u.fail(j, err)
		default:
			u.fail(j, &ports.UnconfirmedError{Decision: j.decision, Cause: err})
		}
	}
	return blocked
}

// isDataError reports whether the server rolled back because of what some job wrote:
// a bad value, a constraint, a size limit or a trigger.
func isDataError(state string) bool {
	return slices.ContainsFunc([]string{"21", "22", "23", "54", "P0"}, func(class string) bool { return strings.HasPrefix(state, class) })
}
