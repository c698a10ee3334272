package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/sendonce/sendonce/adapters/http/client"
	"github.com/sendonce/sendonce/adapters/http/client/api"
)

// reply is what a network says to every request.
type reply struct {
	status                      int
	body, mediaType, retryAfter string
	hangs                       bool
}

func problem(status int, code string) reply {
	return reply{status: status, mediaType: "application/problem+json", body: fmt.Sprintf(`{"status":%d,"error":%q}`, status, code)}
}

// client returns one that opens no connection, and the times of its requests.
func (r reply) client(store client.Store) (*client.Client, *[]time.Time) {
	var times []time.Time
	network := transport(func(request *http.Request) (*http.Response, error) {
		if times = append(times, time.Now()); r.hangs {
			<-request.Context().Done()
			return nil, request.Context().Err()
		}
		header := http.Header{"Content-Type": {r.mediaType}, "Retry-After": {r.retryAfter}, "Location": {"/login"}}
		return &http.Response{StatusCode: r.status, Header: header, Body: io.NopCloser(strings.NewReader(r.body))}, nil
	})
	return must(client.New(client.Config{URL: "http://127.0.0.1", Credential: client.Bearer("secret"), Store: store, Transport: network})), &times
}

func TestAnAnswerThatProvesNothingLeavesTheSendSaved(t *testing.T) {
	for name, c := range map[string]struct {
		reply
		retried bool
	}{
		"silence":               {reply: reply{hangs: true}, retried: true},
		"a portal's 200":        {reply: reply{status: 200, body: "{}"}, retried: true},
		"a queue's 202":         {reply: reply{status: 202, body: "{}"}, retried: true},
		"a redirect":            {reply: reply{status: 302}, retried: true},
		"a proxy's 400":         {reply: reply{status: 400, body: "<h1>Bad Request</h1>"}, retried: true},
		"a gateway's problem":   {reply: problem(422, "schema_violation"), retried: true},
		"a 422 of another type": {reply: reply{status: 422, body: problem(422, "limit_exceeded").body}, retried: true},
		"in progress":           {reply: problem(409, "request_in_progress"), retried: true},
		"rate limited":          {reply: problem(429, "rate_limited"), retried: true},
		"an internal error":     {reply: problem(500, "internal_error"), retried: true},
		"unauthorized":          {reply: problem(401, "unauthorized")},
		"forbidden":             {reply: problem(403, "forbidden")},
		"a wrong path":          {reply: problem(404, "not_found")},
		"a key reused":          {reply: problem(422, "idempotency_key_reused")},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				sendonce, times := c.client(must(client.NewFileStore(t.TempDir())))
				send := must(sendonce.Confirm(t.Context(), "alice", usd(1)))
				for _, settle := range []func(context.Context, client.Send) (*api.Transfer, error){sendonce.Send, sendonce.Abandon} {
					*times = nil
					_, err := settle(t.Context(), send)
					if !errors.As(err, new(*client.UnknownError)) || len(*times) > 1 != c.retried {
						t.Errorf("got %v after %d requests, want an unknown outcome, retried: %t", err, len(*times), c.retried)
					}
					wantUnsettled(t, sendonce, 1)
				}
			})
		})
	}
}

func TestRetriesWaitAsToldAndEverLonger(t *testing.T) {
	// The clock in a synctest bubble starts at midnight on this day.
	for retryAfter, least := range map[string]time.Duration{"": 0, "7": 7 * time.Second, "Sat, 01 Jan 2000 00:00:20 GMT": 20 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			c, times := reply{status: 503, retryAfter: retryAfter}.client(must(client.NewFileStore(t.TempDir())))
			_, err := c.Send(t.Context(), must(c.Confirm(t.Context(), "alice", usd(1))))
			if first := (*times)[1].Sub((*times)[0]); first <= least || len(*times) > 25 || !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("Retry-After %q: waited %v first, made %d requests in a minute, and ended with %v", retryAfter, first, len(*times), err)
			}
		})
	}
}

// faultyStore does the work, and then may report that it failed.
type faultyStore struct {
	client.Store
	save, delete error
}

func (s faultyStore) Save(ctx context.Context, send client.Send) error {
	return errors.Join(s.Store.Save(ctx, send), s.save)
}

func (s faultyStore) Delete(ctx context.Context, key uuid.UUID) error {
	return errors.Join(s.Store.Delete(ctx, key), s.delete)
}

func TestASendThatWasNotConfirmedIsNeverMade(t *testing.T) {
	c, times := reply{}.client(faultyStore{Store: must(client.NewFileStore(t.TempDir())), save: io.ErrShortWrite})
	if _, err := c.Confirm(t.Context(), "alice ", usd(1)); err == nil || !strings.Contains(err.Error(), "customer") {
		t.Errorf("got %v, want the customer refused", err)
	}
	send, err := c.Confirm(t.Context(), "alice", usd(1))
	if !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v, want the store's error", err)
	}
	if _, err := c.Send(t.Context(), send); err == nil || len(*times) > 0 {
		t.Errorf("got %v after %d requests, want an error and none", err, len(*times))
	}
	wantUnsettled(t, c, 0)
}

func TestARefusalIsNotReportedWhileARestartCouldSendItAgain(t *testing.T) {
	c, _ := problem(422, "insufficient_funds").client(faultyStore{Store: must(client.NewFileStore(t.TempDir())), delete: io.ErrShortWrite})
	if _, err := c.Send(t.Context(), must(c.Confirm(t.Context(), "alice", usd(1)))); !errors.As(err, new(*client.UnknownError)) {
		t.Errorf("got %v, want an unknown outcome", err)
	}
}
