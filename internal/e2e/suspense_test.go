package e2e_test

import (
	"net/http"
	"testing"
)

func TestMoneyThatACorrectionGaveOutOfSuspenseCannotBeAssignedToo(t *testing.T) {
	t.Parallel()
	paystack, f := withPaystack(t)
	api, second := f[0], colleague(f[0], "second")
	alice, bob := api.Customer("alice", "NGN", 0), api.Customer("bob", "NGN", 0)
	for _, minor := range []int64{500, 700} {
		deliver(api.Client, "paystack", paystack.Deposit("9900000099", naira(minor))).Want(http.StatusOK)
	}
	waiting := map[int64]string{}
	for _, c := range openCasesOf(api, "unmatched_money") {
		waiting[c.Int("amountMinor")] = c.ID()
	}
	assign := func(minor int64, to string) response {
		return api.Post("/v1/cases/"+waiting[minor]+"/resolve", object{"action": "assign", "customerId": to, "reason": "a receipt"})
	}

	moveByHand(api, second, "credit", alice, 500, "suspense", "her receipt")

	assign(500, "alice").WantError(http.StatusUnprocessableEntity, "action_not_allowed")
	assign(500, "bob").WantError(http.StatusUnprocessableEntity, "action_not_allowed")
	assign(700, "bob").Want(http.StatusOK)
	alice.WantBalance(500)
	bob.WantBalance(700)

	moveByHand(api, second, "debit", alice, 500, "suspense", "it was not hers")
	assign(500, "bob").Want(http.StatusOK)
	alice.WantBalance(0)
	bob.WantBalance(1200)
	equal(t, "suspense", accountBalance(api, "suspense"), "0")
}
