package e2e_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/internal/apptest"
)

func TestScheduleRefundsAStripeReversalOnceAndRaisesEachPart(t *testing.T) {
	t.Parallel()
	stripe, f, alice := withStripe(t, "acct_ada", reconcileOften)
	sent := alice.Sent(100)
	alice.AwaitStatus(sent, "paid")
	equal(t, "matched", awaitRuns(t, f[0], 1).Int("counts.matched"), 1)

	for _, total := range []string{"10 of 100", "20 of 100"} {
		stripe.Reverse(sent, 10)
		awaitRuns(t, f[0], 1)
		open := casesOn(f[0], alice)
		equal(t, "cases at "+total, len(open), 1)
		mentions(t, open[0].Text("detail"), total)
		resolve(f[0], open[0], "dismiss").Want(http.StatusOK)
		alice.WantBalance(900)
	}

	late := stripe.Reverse(sent, 80)
	alice.AwaitStatus(sent, "returned")
	f.tenCopies(t, "stripe", late).Want(http.StatusOK)
	equal(t, "matched", awaitRuns(t, f[0], 1).Int("counts.matched"), 1)
	equal(t, "Stripe's balance", stripe.Balance("USD"), stripeFloat)
	alice.WantBalance(1000)
}

func TestReconciliationReusesTheCaseOfALostPayout(t *testing.T) {
	b := newTwoBanks(t)
	alice, _ := b.lose(nil, []string{"lost"})
	api := b.start()
	b.accountFor()
	api.Stop()

	api = b.start(reconcileOften)
	apptest.Await(t, "a run finds the payout", func() bool {
		return slices.ContainsFunc(api.All("/v1/reconciliations?provider=safehaven"), func(run object) bool { return run.Text("result") == "breaks" })
	})

	equal(t, "cases", []int{len(openCasesOf(api, "lost_payout")), len(openCasesOf(api, "reconciliation"))}, []int{1, 0})
	alice.Via(api).WantBalance(1000)
}

func TestSecondPayoutInALaterPeriodIsADuplicate(t *testing.T) {
	t.Parallel()
	paystack := paystackfake.New(paystackKey)
	in, flags := apptest.Install(t), paystackFlags(t, paystack)
	api := in.Start(flags...)
	alice := api.Customer("alice", "NGN", 1000)
	sent := alice.Sent(100)
	alice.AwaitStatus(sent, "paid")
	api.Stop()
	paystack.BackdateTransfer(sent, 72*time.Hour)
	moveTime(in, "transfers", "first_sent_at", `interval '-72 hours'`)
	paystack.AddTransfer(sent, "success", naira(100))

	api = in.Start(append(flags, reconcileOften)...)

	equal(t, "duplicates", awaitRuns(t, api, 1).Int("counts.duplicate"), 1)
	equal(t, "the case's transfer", awaitCaseOf(t, api, "reconciliation").Text("transferId"), sent)
}

func TestPartOfAReclaimedCollectionThatGoesBackIsABreak(t *testing.T) {
	t.Parallel()
	paystack, api := reconcilingPaystack(t)
	bob := api.Customer("bob", "NGN", 0)
	collection := collect(bob, fleet{api}.activeMandate(t, paystack, bob)).Want(http.StatusAccepted).ID()
	apptest.Await(t, "Paystack has the charge", func() bool { return len(paystack.Charged(collection)) > 0 })
	paystack.SettleCharge(collection, "failed")
	apptest.Await(t, "it fails", func() bool { return bob.Get("/v1/collections/"+collection).Text("status") == "failed" })
	paystack.SettleCharge(collection, "success")
	resolve(api, awaitCaseOf(t, api, "reconciliation"), "reclaim").Want(http.StatusOK)

	paystack.Refund(collection, 30)

	awaitRuns(t, api, 1)
	equal(t, "cases", len(casesOn(api, bob)), 1)
	bob.WantBalance(100)
}
