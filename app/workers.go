package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/cards"
	"github.com/sendonce/sendonce/domain/closure"
	"github.com/sendonce/sendonce/domain/delivery"
	"github.com/sendonce/sendonce/ports"
)

const (
	choresEvery = 500 * time.Millisecond
	// eventSlots is gentle on a receiver that is the team's own backend.
	eventSlots = 32
)

// Workers do everything that happens after a commit.
type Workers struct {
	Service     *Service
	Outbox      ports.Outbox
	Housekeeper ports.Housekeeper
	Feed        ports.EventFeed
	// Sender is nil when the team takes no webhooks.
	Sender ports.EventSender
	// Slots caps the calls at once to each provider. With none, only the chores are done.
	Slots int
	// ReconcileEvery is the rest between a provider's scheduled reconciliations. With none, there is no schedule.
	ReconcileEvery time.Duration
	Log            *zap.Logger
}

// Run works until ctx ends, and returns when the calls that had begun are recorded.
func (w *Workers) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { w.repeat(ctx, "purge", choresEvery, w.Housekeeper.Purge) })
	running.Go(func() { w.repeat(ctx, "publish", choresEvery, w.Housekeeper.Publish) })
	running.Go(func() { w.repeat(ctx, "evict", choresEvery, w.Housekeeper.Evict) })
	running.Go(func() { w.repeat(ctx, "tick", domain.MaxUptimeStep/2, w.Housekeeper.Tick) })
	if w.Slots == 0 {
		return
	}
	for name := range w.Service.Providers {
		worker := w.newWorker(domain.Queue(name), w.Service.terms(name).MaxInFlight, w.Service.throttle(name))
		worker.detour = func() bool { return w.Service.hasDetour(name) }
		running.Go(func() { w.Service.keepProbing(ctx, name) })
		running.Go(func() { w.keepReconciling(ctx, name) })
		running.Go(func() { worker.run(ctx) })
	}
	running.Go(func() { w.newWorker(domain.ClockQueue, w.Slots, newThrottle(0)).run(ctx) })
	if w.Sender != nil {
		running.Go(func() { w.repeat(ctx, "queue deliveries", choresEvery, w.Feed.QueueDeliveries) })
		running.Go(func() { w.newWorker(domain.EventQueue, eventSlots, newThrottle(0)).run(ctx) })
	}
}

// newWorker returns a worker with at most the given slots, or with zero, as many as any.
func (w *Workers) newWorker(queue domain.Queue, slots int, throttle *throttle) *queueWorker {
	return &queueWorker{
		queue: queue, outbox: w.Outbox, slots: min(w.Slots, cmp.Or(slots, w.Slots)), lease: w.Service.Timing.Lease(),
		throttle: throttle, log: w.Log.With(zap.String("queue", string(queue))), work: w.work,
	}
}

func (w *Workers) work(ctx context.Context, t *leasedTask) (time.Duration, error) {
	switch t.Kind {
	case domain.TaskPayout, domain.TaskCollection:
		return w.Service.dispatch(ctx, t)
	case domain.TaskInstrument:
		return w.Service.followInstrument(ctx, t)
	case domain.TaskFindArrivals:
		return w.Service.findArrivals(ctx, t)
	case domain.TaskExpireHold:
		_, err := record(ctx, w.Service, t, cards.ExpireHold{Hold: t.Subject, Term: t.Ref})
		return 0, err
	case closure.TaskErase:
		return 0, w.Service.Eraser.Erase(ctx, t.Customer)
	case domain.TaskDeliverEvent:
		return w.deliver(ctx, t)
	}
	// It stays queued: during an upgrade, a newer instance knows it.
	return 0, fmt.Errorf("unknown kind of task %q", t.Kind)
}

func (w *Workers) deliver(ctx context.Context, t *leasedTask) (time.Duration, error) {
	event, err := w.Feed.Event(ctx, t.Ref)
	if err != nil {
		return 0, err
	}
	_, err = call(ctx, t, time.Now().Add(w.Service.Timing.CallTimeout), func(ctx context.Context) (struct{}, error) {
		return struct{}{}, w.Sender.Deliver(ctx, event)
	})
	switch {
	case err == nil:
		return 0, nil
	case errors.Is(err, ports.ErrReceiverGone):
		if t.throttle.stop() {
			t.log.Error("the events receiver answered 410, so this instance has stopped delivering: correct SENDONCE_EVENTS_URL and restart")
		}
		return probeEvery, nil
	case errors.Is(err, ports.ErrEventRefused):
		// The receiver is up, so other events must not wait.
		t.health = nil
	}
	wait, again := delivery.AfterFailure(t.Task)
	if !again {
		t.log.Error("event given up; it stays in the feed and can be redelivered", zap.String("event", event.ID))
	}
	return wait, nil
}

// repeat does a chore until none of it is left, and again after each pause.
func (w *Workers) repeat(ctx context.Context, name string, pause time.Duration, chore func(context.Context) (more bool, err error)) {
	for ctx.Err() == nil {
		more, err := chore(context.WithoutCancel(ctx))
		if err != nil {
			w.Log.Warn("chore failed", zap.String("chore", name), zap.Error(err))
		}
		if !more {
			select {
			case <-time.After(pause):
			case <-ctx.Done():
			}
		}
	}
}
