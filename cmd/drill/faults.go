package main

import (
	"context"
	"errors"
	"time"

	"github.com/sendonce/sendonce/internal/faultproxy"
)

type faultName string

const (
	killInstance         faultName = "kill"
	freezeInstance       faultName = "freeze"
	crashDatabase        faultName = "crash"
	partition            faultName = "partition"
	cutBeforeCommit      faultName = "cut-before-commit"
	cutAfterCommit       faultName = "cut-after-commit"
	holdCommitReply      faultName = "hold-commit-reply"
	droppedResponses     faultName = "dropped-responses"
	lostAcknowledgements faultName = "lost-acks"
	slowBank             faultName = "slow-bank"
	failingBank          faultName = "failing-bank"
	repeatedWebhooks     faultName = "repeated-webhooks"
	reorderedWebhooks    faultName = "reordered-webhooks"
	missingWebhooks      faultName = "missing-webhooks"
)

// track is a line of faults that come one at a time. Those of different tracks overlap.
type track int

const (
	machineTrack track = iota
	callTrack
	webhookTrack
	trackCount
)

type faultKind struct {
	name    faultName
	track   track
	longest time.Duration
	inject  func(*round, context.Context, fault) error
}

// The longest freeze and partition outlast a lease and the look-up delay, so other instances take the work over.
var faultKinds = []faultKind{
	{killInstance, machineTrack, 500 * time.Millisecond, (*round).kill},
	{freezeInstance, machineTrack, 5 * time.Second, (*round).freeze},
	{crashDatabase, machineTrack, 300 * time.Millisecond, (*round).crash},
	{partition, machineTrack, 5 * time.Second, (*round).partition},
	{cutBeforeCommit, machineTrack, time.Second, trapping((*faultproxy.Proxy).CutBeforeCommit, 20*time.Millisecond)},
	{cutAfterCommit, machineTrack, time.Second, trapping((*faultproxy.Proxy).CutAfterCommit, 20*time.Millisecond)},
	{holdCommitReply, machineTrack, 2 * time.Second, trapping((*faultproxy.Proxy).HoldCommitReply, 200*time.Millisecond)},
	{droppedResponses, callTrack, 2 * time.Second, (*round).spoilWeather},
	{lostAcknowledgements, callTrack, 2 * time.Second, (*round).spoilWeather},
	{slowBank, callTrack, 2 * time.Second, (*round).spoilWeather},
	{failingBank, callTrack, 2 * time.Second, (*round).spoilWeather},
	{repeatedWebhooks, webhookTrack, 2 * time.Second, (*round).spoilWeather},
	{reorderedWebhooks, webhookTrack, 3 * time.Second, (*round).spoilWeather},
	{missingWebhooks, webhookTrack, 3 * time.Second, (*round).spoilWeather},
}

func faultNames() (names []string) {
	for _, kind := range faultKinds {
		names = append(names, string(kind.name))
	}
	return names
}

func (r *round) kill(ctx context.Context, f fault) error {
	victim := &r.cluster.instances[f.instance]
	// A slow database first makes sure that requests die in the middle of their transactions.
	victim.proxy.SetDelay(30 * time.Millisecond)
	pause(ctx, 150*time.Millisecond)
	p := victim.running.Swap(nil)
	p.killedAt.Store(new(time.Now()))
	diedByItself := p.Signal(thawSignal) != nil
	p.Kill()
	if diedByItself {
		return errors.Join(errors.New("an instance exited by itself"), p.Wait())
	}
	victim.proxy.SetDelay(0)
	pause(ctx, f.lasts)
	err := r.cluster.launch(ctx, victim)
	// The next fault waits for the retries, or their time would not be that of a failover.
	await(ctx, func() bool { return r.client.cutOff.Load() == 0 })
	return err
}

func (r *round) freeze(ctx context.Context, f fault) error {
	p := r.cluster.instances[f.instance].running.Load()
	if err := p.Signal(freezeSignal); err != nil {
		return errors.Join(err, p.Wait())
	}
	pause(ctx, f.lasts)
	return p.Signal(thawSignal)
}

func (r *round) crash(ctx context.Context, f fault) error {
	if err := r.cluster.database.Crash(); err != nil {
		return err
	}
	pause(ctx, f.lasts)
	return r.cluster.database.Restart(ctx)
}

func (r *round) partition(ctx context.Context, f fault) error {
	heal := r.cluster.instances[f.instance].proxy.Blackhole()
	defer heal()
	pause(ctx, f.lasts)
	return nil
}

// trapping sets one trap after another, a gap apart, for the commits of one instance.
func trapping(set func(*faultproxy.Proxy) *faultproxy.Trap, gap time.Duration) func(*round, context.Context, fault) error {
	return func(r *round, ctx context.Context, f fault) error {
		ctx, cancel := context.WithTimeout(ctx, f.lasts)
		defer cancel()
		for pause(ctx, gap) {
			trap := set(r.cluster.instances[f.instance].proxy)
			context.AfterFunc(ctx, trap.Release)
			select {
			case <-trap.Sprung():
				r.report.struck.add(f.name)
			case <-ctx.Done():
			}
		}
		return nil
	}
}

func (r *round) spoilWeather(ctx context.Context, f fault) error {
	r.weather.chances.Store(f.name, f.chance)
	defer r.weather.chances.Delete(f.name)
	pause(ctx, f.lasts)
	return nil
}
