package app

import (
	"context"
	"sync"
	"time"

	"github.com/sony/gobreaker/v2"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// pollEvery is how soon work that another instance queued, or that has come due, is found.
const pollEvery = 200 * time.Millisecond

// lane works through one queue. It shares no slot and no limit with any other.
type lane struct {
	queue  domain.Queue
	outbox ports.Outbox
	slots  int
	lease  time.Duration
	gate   *gate
	log    *zap.Logger
	// work returns how long until the task is due again, or zero when it is done.
	work func(context.Context, *turn) (time.Duration, error)
}

// run leases and works until ctx ends, and then sees through what it has begun:
// to cut a call short would turn its outcome into an unknown.
func (l *lane) run(ctx context.Context) {
	uncut := context.WithoutCancel(ctx)
	ended := make(chan ports.Turn, l.slots)
	freed := make(chan struct{}, l.slots)
	var finisher, turns sync.WaitGroup
	finisher.Go(func() { l.finish(uncut, ended) })

	for free := l.slots; ctx.Err() == nil; {
		for ; len(freed) > 0; free++ {
			<-freed
		}
		room := l.gate.room(free)
		tasks := l.take(uncut, room)
		free -= len(tasks)
		for _, task := range tasks {
			turns.Go(func() {
				ended <- ports.Turn{Task: task, Wait: l.turn(uncut, task)}
				freed <- struct{}{}
			})
		}

		var slot, news <-chan struct{}
		switch {
		case free == 0:
			slot = freed
		case room == 0:
		case len(tasks) == room:
			continue
		default:
			news = l.outbox.Wakeups(l.queue)
		}
		select {
		case <-slot:
			free++
		case <-news:
		case <-time.After(pollEvery):
		case <-ctx.Done():
		}
	}
	turns.Wait()
	close(ended)
	finisher.Wait()
}

func (l *lane) take(ctx context.Context, room int) []domain.Task {
	if room == 0 {
		return nil
	}
	tasks, err := l.outbox.Lease(ctx, l.queue, room, l.lease)
	if err != nil {
		l.log.Warn("cannot lease tasks", zap.Error(err))
	}
	l.gate.spend(len(tasks))
	return tasks
}

func (l *lane) turn(ctx context.Context, task domain.Task) time.Duration {
	report, err := l.gate.breaker.Allow()
	if err != nil {
		return probeEvery
	}
	t := &turn{Task: task, gate: l.gate, log: l.log, health: errNoCall, probe: l.gate.breaker.State() == gobreaker.StateHalfOpen}
	wait, err := l.work(ctx, t)
	report(t.health)
	if err != nil {
		l.log.Warn("task postponed", zap.String("kind", string(task.Kind)), zap.Stringer("subject", task.Subject), zap.Error(err))
		return task.Backoff(domain.MaxBackoff)
	}
	return wait
}

// finish ends leases in batches. One that it fails to end simply runs out.
func (l *lane) finish(ctx context.Context, ended <-chan ports.Turn) {
	for first := range ended {
		turns := []ports.Turn{first}
		for range len(ended) {
			turns = append(turns, <-ended)
		}
		if err := l.outbox.Finish(ctx, turns); err != nil {
			l.log.Warn("cannot finish tasks", zap.Error(err))
		}
	}
}
