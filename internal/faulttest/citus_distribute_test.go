//go:build citus

package faulttest

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

// history is what an installation answered before it was distributed.
type history struct {
	sends map[order]answer
	reads map[order]answer // by customer and path
}

// makeHistory has customers send, with some payouts paid and some pending. It leaves no instance running.
func (s citusSite) makeHistory() history {
	h := history{sends: map[order]answer{}, reads: map[order]answer{}}
	customers := []string{"alice", "bob", "carol", "dan", "erin", "frank"}
	api := s.serve()
	api.open(customers...)
	for _, customer := range customers {
		h.sends[order{customer, "paid"}] = api.send(customer, "paid")
		api.expectPaidOnce(h.sends[order{customer, "paid"}].ID)
	}
	api.stop()
	api = s.serve(apiOnly)
	for _, customer := range customers {
		h.sends[order{customer, "pending"}] = api.send(customer, "pending")
		api.post(http.StatusOK, "/v1/transfers/abandon", customer, "abandoned", "")
		for _, path := range []string{"/v1/balances", "/v1/entries", "/v1/transfers", "/v1/recipients"} {
			h.reads[order{customer, path}] = api.get(path, customer)
		}
	}
	for _, path := range []string{"/v1/transfers", "/v1/events?limit=1000", "/v1/trial-balance"} {
		h.reads[order{"", path}] = api.get(path, "")
	}
	api.stop()
	return h
}

func (s citusSite) expectHistory(h history) {
	api := s.serve(apiOnly)
	for read, then := range h.reads {
		if now := api.get(read.key, read.customer); now.text != then.text {
			s.t.Errorf("%v gave %s, and now gives %s", read, then, now)
		}
	}
	api = s.serve()
	workers := map[int]bool{}
	for o, first := range h.sends {
		if again := api.send(o.customer, o.key); !again.replayed() || again.text != first.text {
			s.t.Errorf("%v gives %s, want a replay of %s", o, again, first)
		}
		api.post(http.StatusUnprocessableEntity, "/v1/transfers", o.customer, "abandoned", sendBody)
		api.expectPaidOnce(first.ID)
		api.expectDebits(o.customer, 2)
		workers[s.workerOf(o.customer)] = true
	}
	if !workers[0] || !workers[1] {
		s.t.Errorf("the customers are on workers %v, want some on each", workers)
	}
	s.expectRestores(0)
}

func TestAKeyFromBeforeDistributeReplaysAfterIt(t *testing.T) {
	s := undistributed(t, nil)
	h := s.makeHistory()
	s.distribute()
	s.expectHistory(h)
}

func TestDistributeCanBeKilledAndRunAgain(t *testing.T) {
	s := undistributed(t, nil)
	h := s.makeHistory()

	// A lock stops it as it assigns the shards, and a weaker one later, as it hands a table to Citus.
	for _, lock := range []string{"transfers IN SHARE MODE", "transfers IN ACCESS SHARE MODE"} {
		release := s.session(`BEGIN; LOCK TABLE ` + lock)
		running, kill := context.WithCancel(t.Context())
		ended := make(chan error, 1)
		go func() { ended <- s.Distribute(running, citusShards, true) }()
		eventually(t, "distribute waits for "+lock, func() bool { return len(ended) > 0 || s.backends(`wait_event = 'relation'`) > 0 })
		kill()
		if err := <-ended; !strings.Contains(fmt.Sprint(err), "killed") {
			t.Fatalf("distribute ended with %v before it was killed", err)
		}
		release()
		eventually(t, "its sessions have ended", func() bool { return s.backends(`xact_start IS NOT NULL AND backend_type = 'client backend'`) == 1 })

		if service, err := s.Serve(t.Context(), filepath.Join(t.TempDir(), "log"), s.bank.settings); err == nil {
			service.Kill()
			t.Fatal("an instance started on a half-distributed database")
		} else if !strings.Contains(err.Error(), "distribute") {
			t.Errorf("the instance does not say what to do: %v", err)
		}
	}

	s.distribute()
	s.distribute()
	s.expectHistory(h)
}
