package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sendonce/sendonce/adapters/provider"
)

const (
	// attemptTimeout is longer than the 2 s after which the service answers 409.
	attemptTimeout = 2500 * time.Millisecond
	firstRetryWait = 100 * time.Millisecond
	lastRetryWait  = time.Second
	giveUpAfter    = 2 * time.Minute
)

// request is a POST if it has a key, and otherwise a GET.
type request struct {
	path, customer, key string
	body                any
}

// answer is the API's last word on a request. Its status is zero if the client gave up.
type answer struct {
	status int
	body   string
	fields
}

// fields are the members of a body that clients act on.
type fields struct {
	ID       string `json:"id"`
	Error    string `json:"error"`
	Transfer struct {
		ID string `json:"id"`
	} `json:"transfer"`
}

func (a answer) String() string {
	if a.status == 0 {
		return "no answer"
	}
	return fmt.Sprint(a.status, " ", cmp.Or(a.Error, a.ID, a.Transfer.ID, a.body))
}

// client calls the API as a phone would: it repeats the same request, on one
// instance after another, until it has an answer that settles the matter.
type client struct {
	cluster *cluster
	weather *weather
	report  *report
	http    *http.Client
	// cutOff counts the requests that a kill interrupted, until they end.
	cutOff atomic.Int64
}

func newHTTPClient() *http.Client {
	return &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: phonesAtOnce}}
}

func (c *client) ask(ctx context.Context, r request) answer {
	ctx, cancel := context.WithTimeout(ctx, giveUpAfter)
	defer cancel()
	var killedAt *time.Time
	var measured bool
	for n, wait := rand.N(instanceCount), firstRetryWait; ; n, wait = n+1, min(2*wait, lastRetryWait) {
		to := c.cluster.pick(n)
		a, trouble := c.attempt(ctx, to, r)
		if trouble == "" && killedAt != nil && !measured {
			c.report.addFailover(time.Since(*killedAt))
			measured = true
		}
		switch {
		case trouble == "" && c.weather.strikes(droppedResponses):
			trouble = "response dropped"
		case trouble == "":
			return a
		case killedAt == nil && to != nil && to.killedAt.Load() != nil:
			killedAt = to.killedAt.Load()
			c.cutOff.Add(1)
			defer c.cutOff.Add(-1)
		}
		c.report.retries.add(trouble)
		if !pause(ctx, wait/2+rand.N(wait/2)) {
			return answer{}
		}
	}
}

// attempt returns an answer, or else the reason to try again.
func (c *client) attempt(ctx context.Context, to *process, r request) (_ answer, trouble string) {
	if to == nil {
		return answer{}, "no instance up"
	}
	call := provider.Request{
		Method: http.MethodGet, URL: r.path, Body: r.body,
		Header: http.Header{"Authorization": {"Bearer " + c.cluster.apiKey}},
	}
	if r.customer != "" {
		call.Header.Set("X-Customer-Id", r.customer)
	}
	if r.key != "" {
		call.Method = http.MethodPost
		call.Header.Set("Idempotency-Key", r.key)
	}
	reply, err := to.call(ctx, c.http, call)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return answer{}, "timed out"
	case err != nil:
		return answer{}, "connection lost"
	}
	a := answer{status: reply.Status, body: string(reply.Body)}
	_ = reply.Decode(&a.fields) // The checker objects to an answer that lacks them.
	if a.status == http.StatusConflict || a.status >= http.StatusInternalServerError {
		return answer{}, a.String()
	}
	return a, ""
}

// create makes the requests in turn, and expects 201 of each.
func (c *client) create(ctx context.Context, requests ...request) error {
	for _, r := range requests {
		if a := c.ask(ctx, r); a.status != http.StatusCreated {
			return fmt.Errorf("POST %s: %s", r.path, a)
		}
	}
	return nil
}

// list reads a list to its end. If it can have several pages, the path must have a query.
func list[T any](ctx context.Context, c *client, path, customer string) (all []T, _ error) {
	for cursor := ""; ; {
		var page struct {
			Data       []T    `json:"data"`
			NextCursor string `json:"nextCursor"`
		}
		a := c.ask(ctx, request{path: path + cursor, customer: customer})
		if a.status != http.StatusOK || json.Unmarshal([]byte(a.body), &page) != nil {
			return nil, fmt.Errorf("GET %s: %s", path, a)
		}
		all = append(all, page.Data...)
		if page.NextCursor == "" {
			return all, nil
		}
		cursor = "&cursor=" + page.NextCursor
	}
}

type object = map[string]any

func newCustomer(id string) request {
	return request{path: "/v1/customers", key: id, body: object{"id": id, "kycStatus": "verified"}}
}

func newRecipient(customer, id, currency string, destination object) request {
	body := object{"id": id, "name": "Recipient " + id, "currency": currency, "destination": destination}
	return request{path: "/v1/recipients", customer: customer, key: id, body: body}
}

func newDeposit(w wallet, key string, amount int64) request {
	body := object{"amountMinor": amount, "currency": w.currency, "reference": w.customer + "/" + key}
	return request{path: "/v1/deposits", customer: w.customer, key: key, body: body}
}

func newSend(w wallet, key, recipient string, amount int64) request {
	body := object{"recipientId": recipient, "amountMinor": amount, "currency": w.currency, "memo": key}
	return request{path: "/v1/transfers", customer: w.customer, key: key, body: body}
}

func newAbandon(w wallet, key string) request {
	return request{path: "/v1/transfers/abandon", customer: w.customer, key: key}
}
