package app

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const (
	// pollEvery is how soon work that another instance queued, or that has come due, is found.
	pollEvery = 200 * time.Millisecond
	// gatherFor is how long a busy queue collects tasks for one lease, and results for one finish.
	// Each of those is a transaction, which costs as much as twenty of its rows.
	gatherFor = 20 * time.Millisecond
	// longestDatabaseWait is the longest that a task waits after the database has held it up.
	longestDatabaseWait = 5 * time.Second
)

// queueWorker works through one queue. It shares no slot and no limit with any other.
type queueWorker struct {
	queue    domain.Queue
	outbox   ports.Outbox
	slots    int
	lease    time.Duration
	throttle *throttle
	log      *zap.Logger
	// work returns how long until the task is due again, or zero when it is done.
	work func(context.Context, *leasedTask) (time.Duration, error)
	// detour reports whether another provider could take some of the queue's payouts now. It may be nil.
	detour func() bool
	// breakerState is the last that was logged.
	breakerState gobreaker.State
}

// run leases and works until ctx ends, and then waits for the tasks that it has begun.
// A call that was cut short would have an unknown outcome.
func (w *queueWorker) run(ctx context.Context) {
	uncut := context.WithoutCancel(ctx)
	ended := make(chan ports.TaskResult, w.slots+detourBatch)
	var finisher, detours sync.WaitGroup
	finisher.Go(func() { w.finish(uncut, ended) })
	if w.detour != nil {
		detours.Go(func() { w.runDetours(ctx, ended) })
	}

	slots := newSlotPool(w.slots)
	for ctx.Err() == nil {
		w.logBreaker()
		room := w.throttle.room(slots.free())
		tasks := w.take(uncut, room)
		for _, task := range tasks {
			work := w.admit(ctx, task)
			slots.start(func() { ended <- ports.TaskResult{Task: task, Wait: work()} })
		}

		switch {
		case room == 0:
			// A task that ends frees its slot, and if it made no call, its share of the rate.
			slots.await(ctx, slots.busy-1, pollEvery)
		case len(tasks) == room:
			// More is due, so the next lease waits only until an eighth of the slots are free.
			slots.await(ctx, w.slots-1-w.slots/8, gatherFor)
		default:
			if len(tasks) > 0 {
				time.Sleep(gatherFor)
			}
			select {
			case <-w.outbox.Wakeups(w.queue):
			case <-time.After(pollEvery):
			case <-ctx.Done():
			}
		}
	}
	slots.close()
	detours.Wait()
	close(ended)
	finisher.Wait()
}

func (w *queueWorker) logBreaker() {
	if state := w.throttle.breaker.State(); state != w.breakerState {
		w.breakerState = state
		w.log.Warn("breaker changed", zap.Stringer("state", state))
	}
}

func (w *queueWorker) take(ctx context.Context, room int) []domain.Task {
	if room == 0 {
		return nil
	}
	tasks, err := w.outbox.Lease(ctx, w.queue, room, w.lease)
	if paused := errors.Is(err, ports.ErrPaused); paused || err == nil {
		w.throttle.paused.Store(paused)
	} else {
		w.log.Warn("cannot lease tasks", zap.Error(err))
	}
	w.throttle.backlogged.Store(len(tasks) == room)
	return tasks
}

// admit counts a task with the breaker and the rate limit before the next lease asks them for room, and returns the task's work.
func (w *queueWorker) admit(ctx context.Context, task domain.Task) func() time.Duration {
	report, err := w.throttle.breaker.Allow()
	if err != nil {
		return func() time.Duration { return probeEvery }
	}
	t := w.newTask(ctx, task)
	t.probe = w.throttle.breaker.State() == gobreaker.StateHalfOpen
	t.reserveCall()
	return func() time.Duration {
		wait := w.attempt(ctx, t)
		t.releaseCall()
		report(t.health)
		return wait
	}
}

func (w *queueWorker) newTask(ctx context.Context, task domain.Task) *leasedTask {
	return &leasedTask{Task: task, stopping: ctx, throttle: w.throttle, log: w.log, health: errNoCall}
}

func (w *queueWorker) attempt(ctx context.Context, t *leasedTask) time.Duration {
	wait, err := w.work(context.WithoutCancel(ctx), t)
	if err == nil {
		return wait
	}
	w.log.Warn("task postponed", zap.String("kind", string(t.Kind)), zap.Stringer("subject", t.Subject), zap.Error(err))
	if callFailed := errors.Is(err, t.health); ports.Retryable(err) && !callFailed && !errors.Is(err, ports.ErrSealed) {
		// Nothing is wrong with the task or its provider, however often it has been tried.
		return t.Backoff(longestDatabaseWait)
	}
	return t.Backoff(domain.MaxBackoff)
}

// finish ends leases in batches. One that it fails to end simply runs out.
func (w *queueWorker) finish(ctx context.Context, ended <-chan ports.TaskResult) {
	for first := range ended {
		if len(ended) < cap(ended)/4 {
			time.Sleep(gatherFor)
		}
		results := append(make([]ports.TaskResult, 0, 1+len(ended)), first)
		for range len(ended) {
			results = append(results, <-ended)
		}
		if err := w.outbox.Finish(ctx, results); err != nil {
			w.log.Warn("cannot finish tasks", zap.Error(err))
		}
	}
}
