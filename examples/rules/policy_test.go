package rules_test

import (
	"testing"
	"time"

	"github.com/sendonce/sendonce/adapters/policyfile"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/domaintest"
)

func TestOurPolicyChargesItsFeeAndLimitsEachDay(t *testing.T) {
	policy, err := policyfile.Load("policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	w := domaintest.New(t)
	w.Policy = policy
	w.AddCustomer("alice", "standard")
	w.Fund("alice", usd(500_000))
	w.AddRecipient("alice", "r1", "USD")

	if fee := w.Send("alice", "key-1", "r1", usd(100_000)).Result.FeeMinor; fee != 1_030 {
		t.Errorf("the fee is %d", fee)
	}
	if got := w.Send("alice", "key-2", "r1", usd(1)).Refused; got != domain.LimitExceeded {
		t.Errorf("one cent over the limit: %q", got)
	}
	w.Advance(24 * time.Hour)
	if got := w.Send("alice", "key-3", "r1", usd(1)); got.Result.Status != domain.Pending {
		t.Errorf("the next day: %+v", got)
	}
}
