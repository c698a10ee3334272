package app

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/domain"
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
	Log   *zap.Logger
}

// Run works until ctx ends, and returns when the calls that had begun are recorded.
func (w *Workers) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { w.repeat(ctx, "purge", w.Housekeeper.Purge) })
	running.Go(func() { w.repeat(ctx, "publish", w.Housekeeper.Publish) })
	running.Go(func() { w.repeat(ctx, "evict", w.Housekeeper.Evict) })
	if w.Slots == 0 {
		return
	}
	start := func(queue domain.Queue, terms domain.ProviderTerms) {
		log := w.Log.With(zap.String("queue", string(queue)))
		l := &lane{
			queue: queue, outbox: w.Outbox, slots: min(w.Slots, cmp.Or(terms.MaxInFlight, w.Slots)),
			lease: w.Service.Timing.Lease(), gate: newGate(terms.CallsPerSecond, log), log: log, work: w.work,
		}
		running.Go(func() { l.run(ctx) })
	}
	for name, provider := range w.Service.Providers {
		var terms domain.ProviderTerms
		if declarer, ok := provider.(interface{ Terms() domain.ProviderTerms }); ok {
			terms = declarer.Terms()
		}
		start(domain.Queue(name), terms)
	}
	start(domain.ClockQueue, domain.ProviderTerms{})
	if w.Sender != nil {
		running.Go(func() { w.repeat(ctx, "queue deliveries", w.Feed.QueueDeliveries) })
		start(domain.EventQueue, domain.ProviderTerms{MaxInFlight: eventSlots})
	}
}

func (w *Workers) work(ctx context.Context, t *turn) (time.Duration, error) {
	switch t.Kind {
	case domain.TaskPayout, domain.TaskCollection:
		return w.Service.dispatch(ctx, t)
	case domain.TaskInstrument:
		return w.Service.followInstrument(ctx, t)
	case domain.TaskFindArrivals:
		return w.Service.findArrivals(ctx, t)
	case domain.TaskExpireHold:
		_, err := record(ctx, w.Service, t, domain.ExpireHold{Hold: t.Subject})
		return 0, err
	case domain.TaskDeliverEvent:
		return w.deliver(ctx, t)
	}
	// It stays queued: during an upgrade, a newer instance knows it.
	return 0, fmt.Errorf("unknown kind of task %q", t.Kind)
}

func (w *Workers) deliver(ctx context.Context, t *turn) (time.Duration, error) {
	event, err := w.Feed.Event(ctx, t.Ref)
	if err != nil {
		return 0, err
	}
	_, err = call(ctx, t, time.Now().Add(w.Service.Timing.CallTimeout), func(ctx context.Context) (struct{}, error) {
		return struct{}{}, w.Sender.Deliver(ctx, event)
	})
	if err == nil {
		return 0, nil
	}
	wait, again := t.AfterFailedDelivery()
	if !again {
		t.log.Error("event given up; it stays in the feed and can be redelivered", zap.String("event", event.ID))
	}
	return wait, nil
}

// repeat does a chore until none of it is left, and again after each pause.
func (w *Workers) repeat(ctx context.Context, name string, chore func(context.Context) (more bool, err error)) {
	for ctx.Err() == nil {
		more, err := chore(context.WithoutCancel(ctx))
		if err != nil {
			w.Log.Warn("chore failed", zap.String("chore", name), zap.Error(err))
		}
		if !more {
			select {
			case <-time.After(choresEvery):
			case <-ctx.Done():
			}
		}
	}
}
