package faulttest

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"testing"
	"time"
)

// maxSends bounds the load of one caller.
const maxSends = 20_000

// load is callers who send without a pause, each retrying its key until it is accepted.
type load struct {
	t *testing.T
	// finish waits for the sends that have begun.
	finish func()

	mu       sync.Mutex
	accepted map[order]answer
	retries  int
}

type order struct{ customer, key string }

// startLoad has callers for each customer. They pick an instance anew for each try.
func startLoad(t *testing.T, pick func() *instance, callers int, customers ...string) *load {
	sending, stop := context.WithTimeout(t.Context(), 3*patience)
	var running sync.WaitGroup
	l := &load{t: t, accepted: map[order]answer{}, finish: func() {
		stop()
		running.Wait()
	}}
	t.Cleanup(l.finish)
	for caller := range callers * len(customers) {
		running.Go(func() {
			for n := 0; n < maxSends && sending.Err() == nil && !t.Failed(); n++ {
				l.place(pick, order{customers[caller%len(customers)], fmt.Sprint("load ", caller, "/", n)})
				time.Sleep(time.Millisecond)
			}
		})
	}
	return l
}

func (l *load) place(pick func() *instance, o order) {
	tries := 0
	a := insist(l.t, http.StatusAccepted, func() answer {
		tries++
		return pick().try(o.customer, o.key)
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.accepted[o], l.retries = a, l.retries+tries-1
}

func (l *load) acknowledged() map[order]answer {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.accepted)
}

// await waits until n more sends have been accepted.
func (l *load) await(n int) {
	l.t.Helper()
	goal := len(l.acknowledged()) + n
	eventually(l.t, "the load makes headway", func() bool { return len(l.acknowledged()) >= goal })
}

// expectEachOnce ends the load. Every acknowledgement must replay byte for byte, and be the only debit of its key.
func (l *load) expectEachOnce(i *instance) (ids []string) {
	l.t.Helper()
	l.finish()
	debits := map[string]int{}
	slots := make(chan struct{}, 32)
	var replays sync.WaitGroup
	for o, first := range l.accepted {
		debits[o.customer]++
		ids = append(ids, first.ID)
		slots <- struct{}{}
		replays.Go(func() {
			defer func() { <-slots }()
			if again := i.send(o.customer, o.key); !again.replayed() || again.text != first.text {
				l.t.Errorf("%v was acknowledged as %s, and is now %s (replayed: %t)", o, first, again, again.replayed())
			}
		})
	}
	replays.Wait()
	for customer, n := range debits {
		i.expectDebits(customer, n)
	}
	l.t.Logf("%d sends took %d retries", len(ids), l.retries)
	return ids
}
