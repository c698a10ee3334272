package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// surveyEvery is how often a queue's shards are asked for tasks that this instance has not heard of.
const surveyEvery = 150 * time.Millisecond

// Each of these gives the shard if it has a task of that sort. They are apart so that Citus need not plan them.
const (
	hasDueTask = `SELECT shard` + inQueue + ` AND line = '' AND due_at <= now() ORDER BY due_at LIMIT 1`
	hasLines   = `SELECT shard` + inQueue + ` AND line > '' ORDER BY line LIMIT 1`
)

// rota is one queue across the shards, which take turns.
type rota struct {
	// wakeup reaches workers in this process. NOTIFY would reach the others too, but it serialises commits.
	wakeup chan struct{}

	mu sync.Mutex
	// busy has the shards that may have a task due. last had the last turn.
	busy       map[shard]bool
	last       shard
	surveyedAt time.Time
}

func (s *Store) rotaOf(queue domain.Queue) *rota {
	known, found := s.rotas.Load(queue)
	if !found {
		known, _ = s.rotas.LoadOrStore(queue, &rota{wakeup: make(chan struct{}, 1), busy: map[shard]bool{}})
	}
	return known.(*rota)
}

// signal tells this instance's workers of tasks that it has just committed.
func (s *Store) signal(added []domain.Task) {
	var queue domain.Queue
	var home shard
	for _, task := range added {
		if one := s.shards.of(task.Customer); task.Queue != queue || one != home {
			queue, home = task.Queue, one
			r := s.rotaOf(queue)
			r.markBusy(one)
			select {
			case r.wakeup <- struct{}{}:
			default:
			}
		}
	}
}

func (r *rota) markBusy(one shard) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.busy[one] = true
}

// next gives the turn to the next busy shard among some. If none is busy and a turn is needed, the next of any has it.
func (r *rota) next(some shards, needed bool) (_ shard, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	after, _ := slices.BinarySearch(some, r.last+1)
	order := slices.Concat(some[after:], some[:after])
	i := slices.IndexFunc(order, func(one shard) bool { return r.busy[one] })
	if len(order) == 0 || i < 0 && !needed {
		return 0, false
	}
	r.last = order[max(i, 0)]
	delete(r.busy, r.last)
	return r.last, true
}

func (r *rota) surveyDue() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	due := time.Since(r.surveyedAt) > surveyEvery
	if due {
		r.surveyedAt = time.Now()
	}
	return due
}

// lease gives shards their turns until the request is full. At least one has a turn, which also finds a pause.
func (o *Outbox) lease(ctx context.Context, queue domain.Queue, request leaseRequest) (leased []domain.Task, err error) {
	r := o.store.rotaOf(queue)
	left, err := o.store.reachable()
	if len(left) > 0 {
		err = nil
	}
	if len(left) > 1 && r.surveyDue() {
		batch := o.store.newBatch(cachedPlans)
		eachIn(left, batch, scalar, r.markBusy, hasDueTask, queue)
		eachIn(left, batch, scalar, r.markBusy, hasLines, queue)
		err = o.store.send(ctx, batch)
	}
	for one, found := r.next(left, true); found; one, found = r.next(left, false) {
		got, failure := o.leaser(queue, one).lease(ctx, request)
		leased, request.limit, err = append(leased, got...), request.limit-len(got), cmp.Or(failure, err)
		if request.limit == 0 || errors.Is(failure, ports.ErrPaused) {
			r.markBusy(one)
			break
		}
		left = slices.DeleteFunc(slices.Clone(left), func(other shard) bool { return other == one })
	}
	if len(leased) > 0 {
		// These are leased, whatever became of a later statement.
		return leased, nil
	}
	return nil, err
}
