package e2e_test

import (
	"net/http"
	"testing"
	"time"
)

func TestALostPayoutHasOneCaseWhoeverSeesItFirst(t *testing.T) {
	b := newTwoBanks(t)
	alice, ids := b.lose(nil, []string{"heard", "reconciled"})
	api := b.start(noWorkers)
	hear := func(key string) { deliver(api.Client, "safehaven", b.safeHaven.Webhook(ids[key])).Want(http.StatusOK) }
	reconcile := func() {
		now := time.Now()
		period := []string{"reconcile", "--provider=safehaven", "--from=" + now.Add(-time.Hour).Format(time.RFC3339), "--to=" + now.Add(time.Hour).Format(time.RFC3339)}
		mentions(t, b.Run(append(period, b.safeHavenFlags[1:]...)...).Stderr, "breaks found: 2")
	}

	hear("heard")
	reconcile()
	hear("reconciled")
	api = b.start()
	b.accountFor()

	equal(t, "cases", column(api.All("/v1/cases"), "kind"), []string{"lost_payout", "lost_payout"})
	alice = alice.Via(api)
	alice.Key("heard").Sent(700)
	alice.Key("reconciled").Sent(700)
	b.wantPaidBy(alice, "safehaven", ids["heard"], ids["reconciled"])
	alice.WantBalance(1000 - 1400)
}
