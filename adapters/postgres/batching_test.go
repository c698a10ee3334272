package postgres

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/domaintest"
	"github.com/sendonce/sendonce/domain/issuing"
	"github.com/sendonce/sendonce/domain/recipients"
)

// openingOfPair makes two new customers, with all that [drawOrder] uses.
func openingOfPair(round int) ([]domain.CustomerID, []domain.Work) {
	customers := []domain.CustomerID{domain.CustomerID(fmt.Sprint("a", round)), domain.CustomerID(fmt.Sprint("b", round))}
	orders := append(openingOrders(customers[0], 1000), openingOrders(customers[1], 1000)...)
	orders = append(orders, keyed(customers[0], "friend", recipients.Add{
		ID: "friend", Name: "F", Currency: "USD", Destination: domain.Destination{"customerId": string(customers[1])},
	}))
	for _, customer := range customers {
		for _, kind := range []domain.InstrumentKind{domain.Card, domain.Mandate, domain.VirtualAccount} {
			orders = append(orders, keyed(customer, domain.Key(kind), issuing.AddInstrument{
				Provider: "bank", Kind: kind, Currency: "USD", ExternalID: string(customer) + string(kind),
			}))
		}
	}
	return customers, orders
}

func describe(d domain.Decision, err error) string {
	return fmt.Sprintf("%s %s %v", d.Outcome, d.Response.Body, err)
}

func TestBatchedAndSerialRunsGiveTheSameAnswersAndBalances(t *testing.T) {
	t.Parallel()
	batched, serial := newBank(t), newBank(t)
	var round int
	rapid.Check(t, func(t *rapid.T) {
		round++
		customers, orders := openingOfPair(round)
		opening := len(orders)
		for range rapid.IntRange(20, 60).Draw(t, "orders") {
			orders = append(orders, drawOrder(t, customers))
		}
		// A job that reads what it did not announce is decided after the others, so the serial run follows the batch's order.
		var runs int
		decidedAt, noted := make([]int, len(orders)), slices.Clone(orders)
		for i, o := range orders {
			noted[i].Decide = func(s *domain.Snapshot) (domain.Decision, error) {
				runs++
				decidedAt[i] = runs
				return o.Decide(s)
			}
		}
		jobs := batched.together(noted[:opening]...)

		batched.work.mostlyRetries.Store(false)
		before := batched.batches.commits.Load()
		cut := rapid.IntRange(opening+1, len(orders)-1).Draw(t, "cut")
		jobs = slices.Concat(jobs, batched.together(noted[opening:cut]...), batched.together(noted[cut:]...))
		if commits := batched.batches.commits.Load() - before; commits > 2 {
			t.Fatalf("two batches took %d commits", commits)
		}
		inOrder := make([]int, len(orders))
		for i := range inOrder {
			inOrder[i] = i
		}
		slices.SortFunc(inOrder, func(a, b int) int { return cmp.Compare(decidedAt[a], decidedAt[b]) })
		for _, i := range inOrder {
			if got, want := describe(jobs[i].decision, jobs[i].err), describe(serial.do(orders[i])); got != want {
				t.Fatalf("order %d: %q in a batch, %q alone", i, got, want)
			}
		}
		for _, customer := range customers {
			if got, want := batched.available(customer), serial.available(customer); got != want {
				t.Fatalf("%s has %d after batches, %d after single runs", customer, got, want)
			}
		}
	})
}

func TestAStormOfRetriesTakesNoLockAndChangesNoAnswer(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.open("alice")
	retry := sendOrder("alice", "k", 100)
	b.must(retry, sendOrder("alice", "purged", 100))
	b.session(`DELETE FROM claims WHERE key_id = '%s'`, domaintest.Request("alice", "purged").KeyID)
	b.together(retry, retry, retry)

	before := b.batches.commits.Load()
	b.together(retry, retry, retry)
	if commits := b.batches.commits.Load() - before; commits != 0 {
		t.Errorf("the retries took %d full transactions", commits)
	}
	want := []domain.Outcome{domain.OutcomeReplayed, domain.OutcomeReused, domain.OutcomeReplayed, domain.OutcomeNew}
	for i, j := range b.together(retry, sendOrder("alice", "k", 101), sendOrder("alice", "purged", 100), sendOrder("alice", "new", 100)) {
		if j.err != nil || j.decision.Outcome != want[i] {
			t.Errorf("job %d: %q, %v; want %q", i, j.decision.Outcome, j.err, want[i])
		}
	}
	if got := b.available("alice"); got != 700 {
		t.Errorf("alice has %d, want 700", got)
	}
}
