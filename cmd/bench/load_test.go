package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
)

func serveStub(t *testing.T, handler http.HandlerFunc) []string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return []string{server.Listener.Addr().String()}
}

func TestSendsHaveFreshKeysAndReplaysRepeatThem(t *testing.T) {
	var mu sync.Mutex
	keys, senders := map[string]string{}, map[string]bool{}
	addresses := serveStub(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		key, customer := r.Header.Get("Idempotency-Key"), r.Header.Get("X-Customer-Id")
		if id, err := uuid.Parse(key); err != nil || id.Version() != 4 || r.Header.Get("Authorization") != "Bearer secret" {
			t.Errorf("bad headers: %v", r.Header)
		}
		if keys[key] == customer {
			w.Header().Set("Idempotent-Replayed", "true")
		}
		keys[key], senders[customer] = customer, true
		w.WriteHeader(http.StatusAccepted)
	})
	sends := load{addresses: addresses, connections: 8, calls: api{"secret"}.sends(10), count: 500}
	if err := sends.complete(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := sends.run(t.Context()); err == nil {
		t.Error("replays were counted as new sends")
	}
	sends.calls, sends.count = sends.calls.replays(500), 1200
	if err := sends.complete(t.Context()); err != nil {
		t.Error(err)
	}
	if len(keys) != 500 || len(senders) != 10 {
		t.Errorf("saw %d keys from %d customers, want 500 from 10", len(keys), len(senders))
	}
}

func TestEveryAnswerIsTalliedAndOnlySuccessesCount(t *testing.T) {
	var calls, accepted atomic.Int64
	addresses := serveStub(t, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1)%3 == 0 {
			w.Header().Set("Connection", "close")
			http.Error(w, "overloaded", http.StatusServiceUnavailable)
			return
		}
		w.WriteHeader(http.StatusAccepted)
		// Long bodies are chunked and short ones are not.
		_, _ = io.WriteString(w, strings.Repeat("x", int(accepted.Add(1)%2)*9000+10))
	})
	got, err := load{addresses: addresses, connections: 4, calls: api{}.sends(1), count: 300}.run(t.Context())
	if err != nil || got.succeeded() != 200 || got.failed != 100 || !strings.Contains(got.firstFailure, "overloaded") {
		t.Errorf("got %d successes, %d failures (%s), %v; want 200 and 100", got.succeeded(), got.failed, got.firstFailure, err)
	}
}

func TestAnswerThatLacksWhatWasAskedForIsAFailure(t *testing.T) {
	var calls atomic.Int64
	addresses := serveStub(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, []string{`{"responseCode":"00"}`, `{"responseCode":"51"}`}[calls.Add(1)%2])
	})
	got, err := load{addresses: addresses, connections: 2, calls: authorizations(), count: 10}.run(t.Context())
	if err != nil || got.succeeded() != 5 || got.failed != 5 {
		t.Errorf("got %d approvals, %d failures, %v; want 5 and 5", got.succeeded(), got.failed, err)
	}
}

func TestGateHoldsCallsBack(t *testing.T) {
	addresses := serveStub(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) })
	got, err := load{addresses: addresses, connections: 4, calls: api{}.sends(1), duration: time.Second, gate: newGate(7)}.run(t.Context())
	if err != nil || got.succeeded() > 7 {
		t.Errorf("%d calls passed a gate of 7: %v", got.succeeded(), err)
	}
}

func TestLostAnswerFailsTheRun(t *testing.T) {
	var calls atomic.Int64
	addresses := serveStub(t, func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 5 {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(http.StatusAccepted)
	})
	if _, err := (load{addresses: addresses, connections: 2, calls: api{}.sends(1), count: 50}).run(t.Context()); err == nil {
		t.Error("the run passed with an outcome unknown")
	}
}
