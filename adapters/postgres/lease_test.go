package postgres

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/domaintest"
	"github.com/sendonce/sendonce/domain/treasury"
	"github.com/sendonce/sendonce/ports"
)

// queueUp adds n tasks that came due a second ago, in the order of their references. customer is SQL, in terms of i.
func (b *bank) queueUp(n int, customer string) {
	b.session(`INSERT INTO outbox (queue, due_at, kind, customer_id, reference, trace, serial)
		SELECT 'bank', now() - interval '1s' + i * interval '1us', 'instrument', %s, i, '', i FROM generate_series(1, %d) i`, customer, n)
}

func (b *bank) leaseFrom(outbox *Outbox, limit int) []domain.Task {
	b.t.Helper()
	leased, err := outbox.Lease(b.t.Context(), "bank", limit, time.Hour)
	if err != nil {
		b.t.Error(err)
	}
	return leased
}

func byCustomer(leased []domain.Task) map[domain.CustomerID]int {
	counts := map[domain.CustomerID]int{}
	for _, task := range leased {
		counts[task.Customer]++
	}
	return counts
}

func TestACustomerBehindAnothersBacklogIsInTheNextLease(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.open("bob")
	b.queueUp(2*sortChunk+1, `'alice'`)
	outbox := NewOutbox(b.Store)
	b.leaseFrom(outbox, 10)
	for key, instance := range []*Outbox{outbox, outbox, NewOutbox(b.Store)} {
		b.must(sendOrder("bob", domain.Key(fmt.Sprint(key)), 1))
		// The lease is full too: the backlog loses none of the rate to the turns.
		if got := byCustomer(b.leaseFrom(instance, 10)); got["bob"] != 1 || got["alice"] != 9 {
			t.Errorf("lease %d has %v, want 9 of alice's and bob's one", key, got)
		}
	}
}

func TestCustomersTakeTurnsEachWithTheirOldestTask(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.queueUp(300, `(ARRAY['alice', 'bob', ''])[(i - 1) / 100 + 1]`)
	outbox := NewOutbox(b.Store)
	b.leaseFrom(outbox, 2)
	var order []string
	for range 6 {
		order = append(order, b.leaseFrom(outbox, 1)[0].Ref)
	}
	if got, want := fmt.Sprint(order), "[201 3 101 202 4 102]"; got != want {
		t.Errorf("the tasks came in the order %s, want %s", got, want)
	}
}

func TestAPauseEndsWithCustomersAlreadyTakingTurns(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.must(keyed(domain.House, "pause", treasury.Pause{Provider: "bank", Paused: true, Reason: "test"}))
	b.queueUp(101, `CASE WHEN i > 100 THEN 'bob' ELSE 'alice' END`)
	outbox := NewOutbox(b.Store)
	for range 2 {
		if leased, err := outbox.Lease(t.Context(), "bank", 2, time.Hour); len(leased) > 0 || !errors.Is(err, ports.ErrPaused) {
			t.Fatalf("a paused queue gave %d tasks, %v", len(leased), err)
		}
	}
	leased, err := outbox.LeaseDespitePause(t.Context(), "bank", 2, time.Hour)
	if got := byCustomer(leased); err != nil || !maps.Equal(got, map[domain.CustomerID]int{"alice": 1, "bob": 1}) {
		t.Errorf("got %v, %v; want one task of each customer", got, err)
	}
}

func TestTasksInLinesAreEachLeasedOnceAndCanBeFinished(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.queueUp(600, `'c' || i / 50`)
	var workers sync.WaitGroup
	var seen sync.Map
	for range 3 {
		workers.Go(func() {
			outbox := NewOutbox(b.Store)
			for leased := b.leaseFrom(outbox, 7); len(leased) > 0; leased = b.leaseFrom(outbox, 7) {
				var results []ports.TaskResult
				for _, task := range leased {
					if _, twice := seen.LoadOrStore(task.Serial, true); twice {
						t.Errorf("task %s was leased twice", task.Ref)
					}
					results = append(results, ports.TaskResult{Task: task})
				}
				if err := outbox.Finish(t.Context(), results); err != nil {
					t.Error(err)
				}
			}
		})
	}
	workers.Wait()
	if left := b.count(`SELECT count(*) FROM outbox`); left != 0 {
		t.Errorf("%d tasks are left", left)
	}
}

func TestALeaseReadsNoMoreWithManyCustomersWaitingThanWithFew(t *testing.T) {
	t.Parallel()
	pagesRead := func(customers int) int {
		b := newBank(t)
		conn := b.session(`INSERT INTO outbox (queue, line, due_at, kind, customer_id, reference, trace, serial)
			SELECT 'bank', '/' || i %% %d, now(), 'instrument', '', '', '', i FROM generate_series(1, 30000) i`, customers)
		b.exec(conn, `BEGIN;`+cachedPlans+`; PREPARE lease AS `+leaseInTurn)
		var explained []byte
		var plans []struct {
			Plan struct {
				Rows  float64 `json:"Actual Rows"`
				Pages int     `json:"Shared Hit Blocks"`
			}
		}
		err := conn.QueryRow(t.Context(), `EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) EXECUTE lease (0, 'bank', '', 50, 'infinity', '1h', false)`).Scan(&explained)
		if err != nil || json.Unmarshal(explained, &plans) != nil || plans[0].Plan.Rows != 50 {
			t.Fatalf("%s, %v", explained, err)
		}
		return plans[0].Plan.Pages
	}
	if few, many := pagesRead(100), pagesRead(30000); many > few*5/4 {
		t.Errorf("a lease reads %d pages with 100 customers waiting, and %d with 30,000", few, many)
	}
}

func TestAShortBacklogOfManyCustomersIsLeftInOrder(t *testing.T) {
	t.Parallel()
	var c crowding
	for n := range 1000 {
		if c.observe([]domain.Task{{Customer: domain.CustomerID(fmt.Sprint(n))}}, time.Second) {
			t.Fatalf("turns began after %d tasks of different customers", n)
		}
	}
	if !c.observe([]domain.Task{{Customer: "alice"}}, time.Minute) {
		t.Error("a queue that is a minute behind takes no turns")
	}
}

func TestCancelledTransfersAreNotCountedAsQueued(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.open("alice")
	b.must(sendOrder("alice", "kept", 1), sendOrder("alice", "cancelled", 1),
		keyed("alice", "cancel", domain.Cancel{Transfer: domaintest.Request("alice", "cancelled").KeyID}))
	for _, line := range []string{"", "/alice"} {
		b.session(`UPDATE outbox SET line = '%s'`, line)
		if backlog, err := b.Backlog(t.Context()); err != nil || len(backlog.Queues) != 1 || backlog.Queues[0].Depth != 1 {
			t.Errorf("the queues are %+v, %v; want one task", backlog.Queues, err)
		}
	}
}
