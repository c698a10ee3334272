package e2e_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/internal/apptest"
)

// In each test here, the team has already moved by hand what a provider then reports.

// moveByHand has a naira credit or debit proposed and approved.
func moveByHand(api *apptest.Instance, second apptest.Client, kind string, w apptest.Wallet, minor int64, account, reason string) {
	terms := object{"kind": kind, "customerId": w.Customer, "amountMinor": minor, "currency": w.Currency, "account": account, "reason": reason}
	approve(second, api.Post("/v1/corrections", terms).Want(http.StatusCreated).ID()).Want(http.StatusOK)
}

// casesOn lists a customer's open cases.
func casesOn(api *apptest.Instance, w apptest.Wallet) []object {
	return slices.DeleteFunc(api.All("/v1/cases"), func(c object) bool { return c.Text("customerId") != w.Customer })
}

func TestReturnRefundedByHandIsRefundedByNeitherListingNorLateWebhook(t *testing.T) {
	t.Parallel()
	paystack, api := reconcilingPaystack(t)
	second := colleague(api, "second")
	named, same, reclaimed := api.Customer("named", "NGN", 1000), api.Customer("same", "NGN", 1000), api.Customer("reclaimed", "NGN", 1000)
	sent := []string{named.Sent(100), same.Sent(100)}
	named.AwaitStatus(sent[0], "paid")
	same.AwaitStatus(sent[1], "paid")
	paystack.StartAs("failed")
	sent = append(sent, reclaimed.Sent(100))
	reclaimed.AwaitStatus(sent[2], "failed")
	paystack.SetStatus(sent[2], "success")
	resolve(api, awaitCaseOf(t, api, "reconciliation"), "reclaim").Want(http.StatusOK)
	moveByHand(api, second, "credit", named, 150, "write_off", "refund of "+sent[0]+", with goodwill")
	moveByHand(api, second, "credit", same, 100, "bank", "it came back")
	moveByHand(api, second, "credit", reclaimed, 100, "bank", "it came back")
	balances := func() (minor []int64) {
		for _, w := range []apptest.Wallet{named, same, reclaimed} {
			available, _ := w.Balance()
			minor = append(minor, available)
		}
		return minor
	}

	for _, id := range sent {
		paystack.SetStatus(id, "reversed")
	}
	awaitRuns(t, api, 1)
	equal(t, "after the listing", balances(), []int64{1050, 1000, 1000})
	equal(t, "cases", len(openCasesOf(api, "reconciliation")), 3)

	for _, id := range sent {
		deliver(api.Client, "paystack", paystack.TransferWebhook(id)).Want(http.StatusOK)
	}
	equal(t, "after the webhooks", balances(), []int64{1050, 1000, 1000})

	resolve(api, casesOn(api, same)[0], "refund").Want(http.StatusOK)
	awaitRuns(t, api, 1)
	same.WantBalance(1100)
}

func TestReturnRefundedByHandIsNotRefundedByTheWatchOnItsTransfer(t *testing.T) {
	t.Parallel()
	paystack := paystackfake.New(paystackKey)
	api := apptest.Serve(t, paystackFlags(t, paystack)...)
	alice := api.Customer("alice", "NGN", 1000)
	paystack.StartAs("failed")
	sent := alice.Sent(100)
	alice.AwaitStatus(sent, "failed")
	paystack.SetStatus(sent, "success")
	deliver(api.Client, "paystack", paystack.TransferWebhook(sent)).Want(http.StatusOK)
	resolve(api, awaitCase(t, api, "contradiction"), "reclaim").Want(http.StatusOK)
	moveByHand(api, colleague(api, "second"), "credit", alice, 100, "bank", "it came back")

	paystack.SetStatus(sent, "reversed")
	api.Installation.HurryTasks()

	mentions(t, awaitCase(t, api, "provider_concern").Text("detail"), "a manual credit resembles its refund")
	alice.WantBalance(1000)
}

func TestPartOfAReturnCreditedByHandIsNotRefundedAgainWithTheRest(t *testing.T) {
	t.Parallel()
	stripe, f, alice := withStripe(t, "acct_ada")
	sent := alice.Sent(100)
	alice.AwaitStatus(sent, "paid")
	f.tenCopies(t, "stripe", stripe.Reverse(sent, 10)).Want(http.StatusOK)
	moveByHand(f[0], colleague(f[0], "second"), "credit", alice, 10, "provider:stripe", "a part came back")
	resolve(f[0], awaitCase(t, f[0], "provider_concern"), "dismiss").Want(http.StatusOK)

	f.tenCopies(t, "stripe", stripe.Reverse(sent, 90)).Want(http.StatusOK)

	alice.WantBalance(910)
	mentions(t, awaitCase(t, f[0], "provider_concern").Text("detail"), "a manual credit resembles its refund")
}

func TestMoneyTakenBackByHandIsTakenByNeitherListingNorLateWebhook(t *testing.T) {
	t.Parallel()
	paystack, api := reconcilingPaystack(t)
	second := colleague(api, "second")
	alice, bob := api.Customer("alice", "NGN", 0), api.Customer("bob", "NGN", 0)
	account := link(alice, "paystack", "virtual_account", "9900000001")
	deliver(api.Client, "paystack", paystack.DepositAs("rent", "9900000001", naira(5000))).Want(http.StatusOK)
	collection := collect(bob, fleet{api}.activeMandate(t, paystack, bob)).Want(http.StatusAccepted).ID()
	apptest.Await(t, "Paystack has the charge", func() bool { return len(paystack.Charged(collection)) > 0 })
	paystack.SettleCharge(collection, "success")
	awaitAvailable(t, bob, 100)
	moveByHand(api, second, "debit", alice, 2000, "provider:paystack", "refunded in the dashboard")
	moveByHand(api, second, "debit", bob, 30, "provider:paystack", "refunded in the dashboard")
	want := func(when string) {
		t.Helper()
		hers, _ := alice.Balance()
		his, _ := bob.Balance()
		equal(t, when, []int64{hers, his}, []int64{3000, 70})
	}

	ofDeposit, ofCollection := paystack.Refund("rent", 2000), paystack.Refund(collection, 30)
	equal(t, "result", awaitRuns(t, api, 1).Text("result"), "breaks")
	want("after the listing")
	mentions(t, casesOn(api, alice)[0].Text("detail")+casesOn(api, bob)[0].Text("detail"), "a manual debit resembles")
	deliver(api.Client, "paystack", ofDeposit).Want(http.StatusOK)
	deliver(api.Client, "paystack", ofCollection).Want(http.StatusOK)
	fleet{api}.syncAccount(t, alice, account)
	want("after the webhooks and a sync")

	for _, c := range append(casesOn(api, alice), casesOn(api, bob)...) {
		resolve(api, c, "dismiss").Want(http.StatusOK)
	}
	paystack.Refund("rent", 500)
	paystack.Refund(collection, 5)
	awaitRuns(t, api, 1)
	want("after more went back")
	equal(t, "new cases", []int{len(casesOn(api, alice)), len(casesOn(api, bob))}, []int{1, 1})
}

func TestAssignedDepositThatWasDebitedByHandIsNotTakenAgain(t *testing.T) {
	t.Parallel()
	paystack := paystackfake.New(paystackKey)
	api := apptest.Serve(t, paystackFlags(t, paystack)...)
	alice := api.Customer("alice", "NGN", 0)
	deliver(api.Client, "paystack", paystack.DepositAs("stray", "9900000009", naira(5000))).Want(http.StatusOK)
	assign := object{"action": "assign", "customerId": "alice", "reason": "her receipt"}
	api.Post("/v1/cases/"+awaitCase(t, api, "unmatched_money").ID()+"/resolve", assign).Want(http.StatusOK)
	moveByHand(api, colleague(api, "second"), "debit", alice, 2000, "bank", "refunded in the dashboard")

	deliver(api.Client, "paystack", paystack.Refund("stray", 2000)).Want(http.StatusOK)

	alice.WantBalance(3000)
	mentions(t, awaitCase(t, api, "provider_concern").Text("detail"), "a manual debit resembles")
}

// The first release had no corrections, so money was moved by hand with a transfer between wallets.
func TestFirstRunAfterTheUpgradeRepeatsNoTransferThatPutThingsRight(t *testing.T) {
	t.Parallel()
	paystack := paystackfake.New(paystackKey)
	in, flags := apptest.Install(t), paystackFlags(t, paystack)
	api := in.Start(flags...)
	team, alice, bob := api.Customer("team", "NGN", 1000), api.Customer("alice", "NGN", 1000), api.Customer("bob", "NGN", 0)
	pay := func(from apptest.Wallet, to string, minor int64) {
		from.Post("/v1/recipients", object{"id": to, "name": to, "currency": "NGN", "destination": object{"customerId": to}}).Want(http.StatusCreated)
		from.SendTo(to, minor).Want(http.StatusAccepted)
	}
	sent := alice.Sent(100)
	alice.AwaitStatus(sent, "paid")
	paystack.SetStatus(sent, "reversed")
	pay(team, "alice", 100)
	link(bob, "paystack", "virtual_account", "9900000001")
	deliver(api.Client, "paystack", paystack.DepositAs("put right", "9900000001", naira(5000))).Want(http.StatusOK)
	deliver(api.Client, "paystack", paystack.DepositAs("unnoticed", "9900000001", naira(700))).Want(http.StatusOK)
	paystack.Refund("put right", 2000)
	paystack.Refund("unnoticed", 700)
	pay(bob, "team", 2000)
	api.Stop()
	in.SQL(`UPDATE installation SET upgraded_at = clock_timestamp()`)

	api = in.Start(append(flags, reconcileOften)...)
	awaitRuns(t, api, 1)

	hers, _ := alice.Via(api).Balance()
	his, _ := bob.Via(api).Balance()
	equal(t, "balances", []int64{hers, his}, []int64{1000, 3000})
	equal(t, "cases", []int{len(casesOn(api, alice)), len(casesOn(api, bob))}, []int{1, 1})
}
