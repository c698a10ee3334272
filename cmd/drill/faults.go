package main

import (
	"context"
	"slices"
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
	clockAhead           faultName = "clock-ahead"
	clockBehind          faultName = "clock-behind"
	clockFarAhead        faultName = "clock-far-ahead"
	clockFarBehind       faultName = "clock-far-behind"
	standbyRestart       faultName = "standby-restart"
	failover             faultName = "failover"
	restoreDatabase      faultName = "restore"
	crashWorker          faultName = "crash-worker"
	rebalance            faultName = "rebalance"
	bankOutage           faultName = "outage"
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

// need is what the database must have for a fault.
type need int

const (
	nothing need = iota
	steppableClock
	standby
	workers
)

// The service goes on through a step of the clock under 30 s, and stops for a larger one.
const (
	smallStep = 25 * time.Second
	largeStep = 30 * 24 * time.Hour
)

type faultKind struct {
	name    faultName
	track   track
	needs   need
	longest time.Duration
	inject  func(*round, context.Context, fault) error
}

// The longest freeze and partition outlast a lease and the look-up delay, so other instances take the work over.
var faultKinds = []faultKind{
	{killInstance, machineTrack, nothing, 500 * time.Millisecond, (*round).kill},
	{freezeInstance, machineTrack, nothing, 5 * time.Second, (*round).freeze},
	{crashDatabase, machineTrack, nothing, 300 * time.Millisecond, (*round).crash},
	{partition, machineTrack, nothing, 5 * time.Second, (*round).partition},
	{cutBeforeCommit, machineTrack, nothing, time.Second, trapping((*faultproxy.Proxy).CutBeforeCommit, 20*time.Millisecond)},
	{cutAfterCommit, machineTrack, nothing, time.Second, trapping((*faultproxy.Proxy).CutAfterCommit, 20*time.Millisecond)},
	{holdCommitReply, machineTrack, nothing, 2 * time.Second, trapping((*faultproxy.Proxy).HoldCommitReply, 200*time.Millisecond)},
	{clockAhead, machineTrack, steppableClock, 3 * time.Second, steppingClock(smallStep)},
	{clockBehind, machineTrack, steppableClock, 2 * time.Second, steppingClock(-smallStep)},
	{clockFarAhead, machineTrack, steppableClock, time.Second, steppingClock(largeStep)},
	{clockFarBehind, machineTrack, steppableClock, time.Second, steppingClock(-largeStep)},
	{standbyRestart, machineTrack, standby, 3 * time.Second, (*round).restartStandby},
	{failover, machineTrack, standby, 300 * time.Millisecond, (*round).failOver},
	{restoreDatabase, machineTrack, standby, 3 * time.Second, (*round).restore},
	{crashWorker, machineTrack, workers, 3 * time.Second, (*round).crashWorker},
	{rebalance, machineTrack, workers, time.Second, (*round).rebalance},
	{bankOutage, callTrack, nothing, 8 * time.Second, (*round).takeBankDown},
	{droppedResponses, callTrack, nothing, 2 * time.Second, (*round).spoilWeather},
	{lostAcknowledgements, callTrack, nothing, 2 * time.Second, (*round).spoilWeather},
	{slowBank, callTrack, nothing, 2 * time.Second, (*round).spoilWeather},
	{failingBank, callTrack, nothing, 2 * time.Second, (*round).spoilWeather},
	{repeatedWebhooks, webhookTrack, nothing, 2 * time.Second, (*round).spoilWeather},
	{reorderedWebhooks, webhookTrack, nothing, 3 * time.Second, (*round).spoilWeather},
	{missingWebhooks, webhookTrack, nothing, 3 * time.Second, (*round).spoilWeather},
}

// appliesTo is false for a worker's fault on plain PostgreSQL, and for a standby's on a cluster, where the drill starts none.
func (k faultKind) appliesTo(o options) bool {
	if o.Citus {
		return k.needs != standby
	}
	return k.needs != workers
}

// kinds are the faults that the options ask for.
func (o options) kinds() []faultKind {
	return slices.DeleteFunc(slices.Clone(faultKinds), func(k faultKind) bool {
		return !k.appliesTo(o) || len(o.Only) > 0 && !slices.Contains(o.Only, k.name)
	})
}

func faultNames(kinds []faultKind) (names []string) {
	for _, kind := range kinds {
		names = append(names, string(kind.name))
	}
	return names
}
