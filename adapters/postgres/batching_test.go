package postgres

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/domaintest"
)

// drawOrder picks from few keys, customers and amounts, so that the orders of one batch collide in every way.
func drawOrder(t *rapid.T, customers []domain.CustomerID) order {
	customer := rapid.SampledFrom(customers).Draw(t, "customer")
	key := domain.Key(rapid.SampledFrom([]string{"a", "b", "c", "d", "e"}).Draw(t, "key"))
	minor := rapid.SampledFrom([]int64{100, 400, 900}).Draw(t, "amount")
	sent := domaintest.Request(customer, key).KeyID
	switch rapid.IntRange(0, 9).Draw(t, "kind") {
	case 0:
		return keyed(customer, key, domain.Deposit{Amount: usd(minor), Reference: rapid.SampledFrom([]string{"x", "y"}).Draw(t, "reference")})
	case 1:
		return keyed(customer, key, domain.Cancel{Transfer: sent})
	case 2:
		return keyed(customer, key, domain.Abandon{})
	case 3:
		needs, decide := domain.Plan(domain.Request{Customer: customer}, domain.UpdateCustomer{Frozen: new(rapid.Bool().Draw(t, "frozen"))})
		return order{needs, decide}
	case 4:
		state := rapid.SampledFrom([]domain.PayoutState{domain.PayoutPaid, domain.PayoutFailed, domain.PayoutReturned}).Draw(t, "state")
		fact := domain.PayoutFact{Report: domain.PayoutReport{State: state}}
		return keyed(customer, key+domain.Key(state), domain.Hear{Provider: "bank", Notice: domain.Notice{ID: "n", Fact: fact}, Subject: sent})
	case 5:
		return keyed(customers[0], key, domain.Send{
			SendIntent: domain.SendIntent{Recipient: "friend", Amount: usd(minor)}, Policy: &domain.Policy{}, Payee: customers[1],
		})
	}
	return sendOrder(customer, key, minor)
}

func TestBatchedAndSerialRunsGiveTheSameAnswersAndBalances(t *testing.T) {
	t.Parallel()
	batched, serial := newBank(t), newBank(t)
	var round int
	rapid.Check(t, func(t *rapid.T) {
		round++
		customers := []domain.CustomerID{domain.CustomerID(fmt.Sprint("a", round)), domain.CustomerID(fmt.Sprint("b", round))}
		orders := append(openingOrders(customers[0], 1000), openingOrders(customers[1], 1000)...)
		orders = append(orders, keyed(customers[0], "friend", domain.AddRecipient{
			ID: "friend", Name: "F", Currency: "USD", Destination: domain.Destination{"customerId": string(customers[1])},
		}))
		for range rapid.IntRange(10, 40).Draw(t, "orders") {
			orders = append(orders, drawOrder(t, customers))
		}

		before := batched.batches.commits.Load()
		cut := rapid.IntRange(1, len(orders)-1).Draw(t, "cut")
		jobs := append(batched.together(orders[:cut]...), batched.together(orders[cut:]...)...)
		if commits := batched.batches.commits.Load() - before; commits > 2 {
			t.Fatalf("two batches took %d commits", commits)
		}
		describe := func(d domain.Decision, err error) string {
			return fmt.Sprintf("%s %s %v", d.Outcome, d.Response.Body, err)
		}
		for i, o := range orders {
			if got, want := describe(jobs[i].decision, jobs[i].err), describe(serial.do(o)); got != want {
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
