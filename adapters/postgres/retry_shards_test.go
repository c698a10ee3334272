package postgres

import (
	"testing"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/domaintest"
	"github.com/sendonce/sendonce/domain/moneyin"
)

// A job that is run again alone, because another in its batch broke a constraint, may have found a customer in a second shard by then.
func TestAJobThatIsRunAgainAloneReadsEachCustomerInTheirOwnShard(t *testing.T) {
	t.Parallel()
	b := newBank(t).distribute()
	b.open("alice", "bob")
	arrive := func(customer domain.CustomerID, transaction string, reversed bool) domain.Work {
		arrival := domain.Arrival{TransactionID: transaction, Amount: usd(500), Reversed: reversed}
		return domain.Plan(domaintest.Request(customer, ""), moneyin.Arrive{Provider: "bank", Arrival: arrival})
	}
	b.must(arrive("alice", "paid in", false))
	b.session(`ALTER TABLE deposits ADD CHECK (reference <> 'refused')`)

	// The account has passed to bob by the time that alice's deposit goes back.
	jobs := b.together(arrive("bob", "paid in", true), arrive("bob", "refused", false))

	if jobs[0].err != nil || jobs[1].err == nil {
		t.Fatalf("the reversal gave %v, and the refused deposit %v", jobs[0].err, jobs[1].err)
	}
	if got, cases := b.available("alice"), b.count(`SELECT count(*) FROM cases`); got != 1000 || cases != 0 {
		t.Errorf("alice has %d after her deposit went back, want 1000; %d cases were opened", got, cases)
	}
}
