package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// crowd has somebody in each of four shards.
var crowd = []domain.CustomerID{"alice", "bob", "ivan", "victor"}

func TestACustomersShardNeverChanges(t *testing.T) {
	t.Parallel()
	var got shards
	for _, customer := range append([]domain.CustomerID{domain.House}, crowd...) {
		got = append(got, shards{0, 1, 2, 3}.of(customer))
	}
	if want := (shards{0, 3, 2, 0, 1}); !slices.Equal(got, want) {
		t.Errorf("the shards are %v, want %v", got, want)
	}
}

func TestFourShardsGiveTheSameAnswersAndBalancesAsOne(t *testing.T) {
	t.Parallel()
	sharded, whole := newBank(t).distribute(), newBank(t)
	var round int
	rapid.Check(t, func(t *rapid.T) {
		round++
		customers, orders := openingOfPair(round)
		for range rapid.IntRange(5, 20).Draw(t, "orders") {
			orders = append(orders, drawOrder(t, customers))
		}
		for i, o := range orders {
			if got, want := describe(sharded.do(o)), describe(whole.do(o)); got != want {
				t.Fatalf("order %d: %q on four shards, %q on one", i, got, want)
			}
		}
		for _, customer := range customers {
			if got, want := sharded.available(customer), whole.available(customer); got != want {
				t.Fatalf("%s has %d on four shards, %d on one", customer, got, want)
			}
		}
	})
}

func TestKeysAndCursorsFromBeforeDistributingHoldAfterIt(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.open(crowd...)
	for _, customer := range crowd {
		b.must(sendOrder(customer, "sent", 100), keyed(customer, "abandoned", domain.Abandon{}))
	}
	// The first release's claims name no customer.
	b.session(`UPDATE claims SET customer_id = '' WHERE operation = 'abandon'`)
	before := b.feedAfter(ports.Cursor{})

	b = b.distribute()
	for _, customer := range crowd {
		if decision, err := b.do(sendOrder(customer, "sent", 100)); err != nil || decision.Outcome != domain.OutcomeReplayed {
			t.Errorf("%s's retry is %q, %v", customer, decision.Outcome, err)
		}
		if decision, err := b.do(sendOrder(customer, "abandoned", 100)); err != nil || decision.Response.Status != 422 {
			t.Errorf("%s's abandoned key gives %s, %v", customer, decision.Response.Body, err)
		}
		if b.must(sendOrder(customer, "new", 1)); b.available(customer) != 899 {
			t.Errorf("%s has %d, want 899", customer, b.available(customer))
		}
	}
	after := b.feedAfter(*before.Next)
	if len(after.Items) != len(crowd) || b.count(`SELECT count(DISTINCT shard) FROM transfers`) != 4 {
		t.Errorf("the feed goes on with %v", after.Items)
	}
	for _, event := range slices.Concat(before.Items, after.Items) {
		if found, err := b.Event(t.Context(), event.ID); err != nil || found != event {
			t.Errorf("event %s is now %v, %v", event.ID, found, err)
		}
	}
}

func (b *bank) feedAfter(cursor ports.Cursor) ports.Page[domain.Event] {
	b.t.Helper()
	page, err := b.Events(b.t.Context(), domain.House, ports.PageRequest{After: cursor, Limit: 100})
	if err != nil {
		b.t.Fatal(err)
	}
	return page
}

func TestAnInstanceFromBeforeDistributingDecidesNothing(t *testing.T) {
	t.Parallel()
	stale := newBank(t)
	stale.open(crowd...)
	b := stale.distribute()
	for _, customer := range crowd {
		if _, err := stale.do(openingOrders(customer+"2", 1)[0]); err == nil || !strings.Contains(err.Error(), "restart the instance") {
			t.Errorf("creating a customer gives %v", err)
		}
	}
	if err := stale.Ready(t.Context()); err == nil || b.count(`SELECT count(*) FROM customers WHERE id LIKE '%2'`) != 0 {
		t.Errorf("the stale instance is ready (%v), or made a customer", err)
	}
}

func TestDistributeSaysWhatIsWrongAndChangesNothing(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	refused := func(d Distribution, cause string) {
		t.Helper()
		before := b.count(`SELECT count(*) FROM shards`)
		if err := Distribute(t.Context(), b.url, d); err == nil || !strings.Contains(err.Error(), cause) || b.count(`SELECT count(*) FROM shards`) != before {
			t.Errorf("got %v, want a refusal that says %q", err, cause)
		}
	}
	refused(Distribution{Shards: 4}, "does not have Citus")
	refused(Distribution{Shards: 1, WithoutCitus: true}, "from 2 to 256")

	running, stop := context.WithCancel(t.Context())
	var instance sync.WaitGroup
	instance.Go(func() {
		for ; running.Err() == nil; time.Sleep(50 * time.Millisecond) {
			_, _ = b.Tick(running)
		}
	})
	eventually(t, "the instance has run", func() bool { return b.count(`SELECT nanoseconds FROM uptime`) > 0 })
	refused(Distribution{Shards: 4, WithoutCitus: true}, "still running")
	stop()
	instance.Wait()

	b = b.distribute()
	refused(Distribution{Shards: 8, WithoutCitus: true}, "has 4 shards")
}

func TestACommitThatIsPlacedTwiceIsAnnouncedAndCountedOnce(t *testing.T) {
	t.Parallel()
	b := newBank(t).distribute()
	b.open(crowd...)
	// A publisher stops after its first step.
	batch := b.newBatch(cachedPlans)
	batch.Queue(placeCommits, b.shards, publishChunk, latestTrueTime())
	if err := b.send(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
	waiting := map[shard][]int64{}
	for _, one := range b.shards {
		waiting[one], _ = list(t.Context(), b.Store, scalar[int64], `SELECT id FROM commits WHERE shard = $1`, one)
	}
	if events := b.feedAfter(ports.Cursor{}).Items; len(events) != 2*len(crowd) {
		t.Errorf("the feed has %v", events)
	}
	// It takes its second step late.
	for one, commits := range waiting {
		if err := b.send(t.Context(), b.retire(one, commits)); err != nil {
			t.Fatal(err)
		}
	}
	if total := b.count(`SELECT sum(amount) FROM daily_flows`); total != 1000*len(crowd) || b.count(`SELECT sum(count) FROM hourly_activity`) != 2*len(crowd) {
		t.Errorf("the totals have %d, or count an event twice", total)
	}
}

func TestAShardWithABacklogDoesNotHoldUpAnother(t *testing.T) {
	t.Parallel()
	b := newBank(t).distribute()
	b.open(crowd...)
	for n := range 30 {
		b.must(sendOrder("alice", domain.Key(fmt.Sprint(n)), 1))
	}
	b.must(sendOrder("bob", "k", 1))
	// Another instance has heard of neither.
	outbox := NewOutbox(openBank(t, b.url).Store)
	leased := slices.Concat(b.leaseFrom(outbox, 5), b.leaseFrom(outbox, 5))
	if len(leased) != 10 || !slices.ContainsFunc(leased, func(task domain.Task) bool { return task.Customer == "bob" }) {
		t.Errorf("two leases gave %v", leased)
	}
}

func TestADatabaseThatLacksAShardsRowDoesNotOpen(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	conn := b.session(`SELECT`)
	if _, err := conn.Exec(t.Context(), `DELETE FROM shards`); err == nil {
		t.Error("a shard's row could be deleted")
	}
	b.exec(conn, `SET session_replication_role = replica; DELETE FROM shards`)
	if _, err := Open(t.Context(), b.url, Sealing{}); err == nil || !strings.Contains(err.Error(), "shards lacks") {
		t.Errorf("got %v", err)
	}
}
