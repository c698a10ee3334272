package main

import (
	"context"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/sendonce/sendonce/adapters/provider"
)

const (
	secretHeader     = "Bank-Secret"
	webhooksAtOnce   = 256
	webhookRetryWait = 500 * time.Millisecond
)

// webhooks carries the banks' news to the instances, and tries each until it is taken.
type webhooks struct {
	alive   context.Context
	cluster *cluster
	weather *weather
	client  *http.Client
	slots   chan struct{}
	owed    atomic.Int64
}

func newWebhooks(ctx context.Context, c *cluster, w *weather) *webhooks {
	return &webhooks{alive: ctx, cluster: c, weather: w, client: newHTTPClient(), slots: make(chan struct{}, webhooksAtOnce)}
}

func (h *webhooks) announce(bank string, news payout) {
	// A return is never lost: nobody polls a paid transfer, so only a statement would show it.
	if news.State != returned && h.weather.strikes(missingWebhooks) {
		return
	}
	copies := 1
	if h.weather.strikes(repeatedWebhooks) {
		copies += 1 + rand.N(3)
	}
	var delay time.Duration
	if h.weather.strikes(reorderedWebhooks) {
		delay = rand.N(3 * time.Second)
	}
	for range copies {
		h.owed.Add(1)
		time.AfterFunc(delay, func() {
			defer h.owed.Add(-1)
			for !h.deliver(bank, news) && pause(h.alive, webhookRetryWait) {
			}
		})
	}
}

func (h *webhooks) deliver(bank string, news payout) bool {
	h.slots <- struct{}{}
	defer func() { <-h.slots }()
	to := h.cluster.pick(rand.N(instanceCount))
	if to == nil {
		return false
	}
	reply, err := to.call(h.alive, h.client, provider.Request{
		Method: http.MethodPost, URL: "/webhooks/" + bank, Body: news,
		Header: http.Header{secretHeader: {h.cluster.webhookSecret}},
	})
	return err == nil && reply.Status == http.StatusOK
}
