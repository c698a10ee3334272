package rules_test

import (
	"testing"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/domaintest"
	"github.com/sendonce/sendonce/examples/rules"
)

func usd(minor int64) domain.Money { return domain.Money{Minor: minor, Currency: "USD"} }

func TestALargePayoutWaitsForReview(t *testing.T) {
	w := domaintest.New(t)
	w.Screen = rules.ReviewLargePayouts
	w.AddCustomer("alice", "standard")
	w.Fund("alice", usd(1_000_000))
	w.AddRecipient("alice", "r1", "USD")

	small := w.Send("alice", "key-1", "r1", usd(499_999)).Result
	large := w.Send("alice", "key-2", "r1", usd(500_000)).Result

	if small.Status != domain.Pending || large.Status != domain.Held {
		t.Errorf("the small one is %s and the large one %s", small.Status, large.Status)
	}
	if left := w.Wallet("alice", "USD").Available; left != 1 {
		t.Errorf("%d is left; a held payout should be debited too", left)
	}
}

func TestBusinessesAndWalletTransfersAreNotHeld(t *testing.T) {
	w := domaintest.New(t)
	w.Screen = rules.ReviewLargePayouts
	w.AddCustomer("alice", "standard")
	w.AddCustomer("acme", "business")
	w.Fund("alice", usd(500_000))
	w.AddPayee("alice", "acme", "USD")
	w.AddRecipient("acme", "r1", "USD")

	toWallet := w.Send("alice", "key-1", "acme", usd(500_000)).Result
	byBusiness := w.Send("acme", "key-1", "r1", usd(500_000)).Result

	if toWallet.Status != domain.Paid || byBusiness.Status != domain.Pending {
		t.Errorf("the wallet transfer is %s and the business's payout %s", toWallet.Status, byBusiness.Status)
	}
}
