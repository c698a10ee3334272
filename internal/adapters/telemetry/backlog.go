package telemetry

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sendonce/sendonce/ports"
)

// backlogTimeout is well inside Prometheus's default of 10 s, so a stuck database costs only these gauges.
const backlogTimeout = 3 * time.Second

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

var (
	databaseUp        = describe("sendonce_database_up", "Whether this scrape could read the backlog. At 0, its gauges are left out.")
	queueDepth        = describe("sendonce_queue_depth", "Tasks in a queue that has any.", "queue")
	queueAge          = describe("sendonce_queue_age_seconds", "How long a queue's oldest task has been due.", "queue")
	oldestUnknown     = describe("sendonce_oldest_unknown_transfer_seconds", "Age of the oldest transfer that is sending.")
	oldestPending     = describe("sendonce_oldest_pending_transfer_seconds", "Age of the oldest transfer that has yet to be sent.")
	shardsDown        = describe("sendonce_shards_down", "How many shards are on a database worker that does not answer.")
	restores          = describe("sendonce_restores", "How many restores and failovers of the database have been noticed.")
	floatMinor        = describe("sendonce_provider_float_minor", "Our balance at a provider as it last gave it, in minor units.", "provider", "currency")
	openCases         = describe("sendonce_open_cases", "Review cases that wait for a person.", "kind")
	heldTransfers     = describe("sendonce_held_transfers", "Transfers that wait for a compliance decision.")
	paused            = describe("sendonce_provider_paused", "Whether dispatch to a provider is paused.", "provider")
	reconciledThrough = describe("sendonce_reconciled_through_timestamp_seconds", "Through when a provider is reconciled, or 0.", "provider", "scheduled")
	reconciledResult  = describe("sendonce_reconciliation_result", "1 for the result of a provider's latest reconciliation.", "provider", "result")
)

// backlog collects the state of the whole installation from the database.
type backlog struct{ overview ports.Overview }

func (backlog) Describe(descriptions chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{databaseUp, reconciledThrough, reconciledResult, queueDepth, queueAge, oldestUnknown, oldestPending, floatMinor, restores, shardsDown, openCases, heldTransfers, paused} {
		descriptions <- d
	}
}

func (b backlog) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(d *prometheus.Desc, value float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, labels...)
	}
	gauge(databaseUp, oneIf(b.read(gauge) == nil))
}

// read reports all the gauges or none: a zero would say that all is well.
func (b backlog) read(gauge func(*prometheus.Desc, float64, ...string)) error {
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	waiting, err := b.overview.Backlog(ctx)
	if err != nil {
		return err
	}
	pauses, err := b.overview.Pauses(ctx)
	if err != nil {
		return err
	}
	floats, err := b.overview.Floats(ctx)
	if err != nil {
		return err
	}
	for _, float := range floats {
		if !float.ReadAt.IsZero() {
			gauge(floatMinor, float64(float.Minor), string(float.Provider), string(float.Currency))
		}
	}
	gauge(restores, float64(waiting.Restores))
	gauge(shardsDown, float64(waiting.ShardsDown))
	gauge(oldestPending, waiting.OldestPending.Seconds())
	gauge(oldestUnknown, waiting.OldestUnknown.Seconds())
	gauge(heldTransfers, float64(waiting.Held))
	for _, q := range waiting.Queues {
		gauge(queueDepth, float64(q.Depth), string(q.Queue))
		gauge(queueAge, q.Age.Seconds(), string(q.Queue))
	}
	for kind, count := range waiting.OpenCases {
		gauge(openCases, float64(count), string(kind))
	}
	for _, p := range waiting.Reconciled {
		gauge(reconciledThrough, float64(max(p.Through.Unix(), 0)), string(p.Provider), strconv.FormatBool(p.Scheduled()))
		if p.Result != "" {
			gauge(reconciledResult, 1, string(p.Provider), string(p.Result))
		}
	}
	for provider, pause := range pauses {
		gauge(paused, oneIf(pause.Paused), string(provider))
	}
	return nil
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
