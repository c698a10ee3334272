package e2e_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/adapters/provider/safehaven/safehavenfake"
	"github.com/sendonce/sendonce/internal/apptest"
)

// No test in this file delivers a webhook, unless it says so.

const reconcileOften = "--reconcile-every=200ms"

// reconcilingPaystack starts an instance that has a data key.
func reconcilingPaystack(t *testing.T) (*paystackfake.Server, *apptest.Instance) {
	fake := paystackfake.New(paystackKey)
	return fake, installWithKey(t).Start(append(paystackFlags(t, fake), reconcileOften)...)
}

// awaitRuns waits for n whole runs that begin from now on, and returns the last.
func awaitRuns(t *testing.T, api *apptest.Instance, n int) (last object) {
	t.Helper()
	before := len(api.All("/v1/reconciliations"))
	apptest.Await(t, "more runs have ended", func() bool {
		runs := api.All("/v1/reconciliations")
		if len(runs) > before+n {
			last = runs[0]
		}
		return last != nil
	})
	equal(t, "the run's problem", last.Text("problem"), "")
	return last
}

func awaitAvailable(t *testing.T, w apptest.Wallet, minor int64) {
	t.Helper()
	apptest.Await(t, "the balance is right", func() bool { available, _ := w.Balance(); return available == minor })
}

func openCasesOf(api *apptest.Instance, kind string) []object {
	return slices.DeleteFunc(api.All("/v1/cases"), func(c object) bool { return c.Text("kind") != kind })
}

func awaitCaseOf(t *testing.T, api *apptest.Instance, kind string) object {
	t.Helper()
	apptest.Await(t, "a case opens", func() bool { return len(openCasesOf(api, kind)) > 0 })
	open := openCasesOf(api, kind)
	equal(t, kind+" cases", len(open), 1)
	return open[0]
}

func TestScheduleRefundsAReturnOfAnEarlierPeriodOnce(t *testing.T) {
	t.Parallel()
	paystack := paystackfake.New(paystackKey)
	in := apptest.Install(t)
	flags := paystackFlags(t, paystack)
	first := in.Start(flags...)
	alice := first.Customer("alice", "NGN", 1000)
	sent := alice.Sent(100)
	alice.AwaitStatus(sent, "paid")
	first.Stop()
	// The payout's own period is reconciled and long past.
	paystack.BackdateTransfer(sent, 72*time.Hour)
	moveTime(in, "transfers", "first_sent_at", `interval '-72 hours'`)
	f := startTwo(in, append(flags, reconcileOften)...)
	alice = alice.Via(f[0])
	equal(t, "source", awaitRuns(t, f[0], 1).Text("source"), "schedule")

	paystack.SetStatus(sent, "reversed")

	alice.AwaitStatus(sent, "returned")
	awaitRuns(t, f[0], 2)
	alice.WantBalance(1000)
	equal(t, "cases", len(openCasesOf(f[0], "reconciliation")), 0)
	equal(t, "runs that overlap", count(in, `reconciliations a, reconciliations b WHERE a.started_at < b.started_at AND b.started_at < a.ended_at`), 0)
}

func TestScheduleBooksAReclaimedTransferThatComesBack(t *testing.T) {
	t.Parallel()
	paystack, api := reconcilingPaystack(t)
	paystack.StartAs("failed")
	alice := api.Customer("alice", "NGN", 1000)
	sent := alice.Sent(100)
	alice.AwaitStatus(sent, "failed")
	paystack.SetStatus(sent, "success")
	paidAfterAll := awaitCaseOf(t, api, "reconciliation")
	alice.WantBalance(1000)
	resolve(api, paidAfterAll, "reclaim").Want(http.StatusOK)
	equal(t, "matched", awaitRuns(t, api, 1).Int("counts.matched"), 1)
	alice.WantBalance(900)

	paystack.SetStatus(sent, "reversed")

	awaitAvailable(t, alice, 1000)
	awaitRuns(t, api, 1)
	alice.WantBalance(1000)
	equal(t, "cases", len(openCasesOf(api, "reconciliation")), 0)
}

func TestScheduleBooksPaystackDepositsCollectionsAndTheirReversals(t *testing.T) {
	t.Parallel()
	paystack, api := reconcilingPaystack(t)
	alice, bob := api.Customer("alice", "NGN", 0), api.Customer("bob", "NGN", 0)
	link(alice, "paystack", "virtual_account", "9900000001")
	late := paystack.DepositAs("rent", "9900000001", naira(5000))
	collection := collect(bob, fleet{api}.activeMandate(t, paystack, bob)).Want(http.StatusAccepted).ID()
	apptest.Await(t, "Paystack has the charge", func() bool { return len(paystack.Charged(collection)) > 0 })
	paystack.SettleCharge(collection, "success")
	awaitAvailable(t, alice, 5000)
	awaitAvailable(t, bob, 100)

	paystack.Refund("rent", 2000)
	paystack.Refund(collection, 30)
	awaitAvailable(t, alice, 3000)
	awaitAvailable(t, bob, 70)
	paystack.LoseDispute("rent", 3000)
	paystack.Refund(collection, 70)
	awaitAvailable(t, alice, 0)
	awaitAvailable(t, bob, 0)

	deliver(api.Client, "paystack", late).Want(http.StatusOK)
	equal(t, "matched", awaitRuns(t, api, 1).Int("counts.matched"), 2)
	alice.WantBalance(0)
	bob.WantBalance(0)
	equal(t, "cases", len(openCasesOf(api, "reconciliation"))+len(openCasesOf(api, "missed_deposit")), 0)
}

func TestScheduleBooksSafeHavenReturnsDepositsAndReversals(t *testing.T) {
	t.Parallel()
	safeHaven := safehavenfake.New()
	api := apptest.Serve(t, append(safeHavenFlags(t, safeHaven), reconcileOften)...)
	alice := safeHavenSender(api)
	link(alice, "safehaven", "virtual_account", "0110000002")
	sent := alice.Sent(100)
	alice.AwaitStatus(sent, "paid")

	session := safeHaven.Deposit("0110000002", 5000)
	awaitAvailable(t, alice, 5900)
	safeHaven.SetStatus(sent, "Reversed")
	awaitAvailable(t, alice, 6000)
	safeHaven.SetStatus(session, "Reversed")
	awaitAvailable(t, alice, 1000)

	equal(t, "matched", awaitRuns(t, api, 1).Int("counts.matched"), 2)
	alice.WantBalance(1000)
	equal(t, "status", alice.Status(sent), "returned")
}

func TestDepositThatMayBeCreditedAlreadyWaitsForAPerson(t *testing.T) {
	t.Parallel()
	paystack, api := reconcilingPaystack(t)
	operate(api, "/v1/providers/paystack/pause")
	const account = "9900000001"
	alice := api.Customer("alice", "NGN", 0)
	early := paystack.DepositAs("early", account, naira(700))
	time.Sleep(2 * time.Millisecond)
	link(alice, "paystack", "virtual_account", account)
	byHand := paystack.DepositAs("by hand", account, naira(5000))
	alice.Fund(4950)
	paystack.DepositAs("stranger's", "9900000002", naira(300))
	operate(api, "/v1/providers/paystack/resume")

	equal(t, "result", awaitRuns(t, api, 2).Text("result"), "breaks")
	cases := map[int64]object{}
	for _, c := range openCasesOf(api, "missed_deposit") {
		cases[c.Int("amountMinor")] = c
	}
	mentions(t, cases[700].Text("detail"), "before its account was linked")
	mentions(t, cases[5000].Text("detail"), "resembles a manual credit of 49.50 NGN")
	mentions(t, cases[300].Text("detail"), "linked to no customer")
	deliver(api.Client, "paystack", byHand).Want(http.StatusOK)
	alice.WantBalance(4950)

	resolve(api, cases[5000], "dismiss").Want(http.StatusOK)
	resolve(api, cases[300], "dismiss").Want(http.StatusOK)
	answers := apptest.Together(t, 4, func(int) response {
		return api.Post("/v1/cases/"+cases[700].ID()+"/resolve", object{"action": "assign", "customerId": "alice", "reason": "her receipt"})
	})
	equal(t, "outcomes", outcomes(answers), map[string]int{"": 1, "case_closed": 3})
	deliver(api.Client, "paystack", early).Want(http.StatusOK)
	deliver(api.Client, "paystack", byHand).Want(http.StatusOK)
	awaitRuns(t, api, 1)
	alice.WantBalance(5650)

	paystack.Refund("early", 700)
	paystack.Refund("by hand", 5000)
	awaitAvailable(t, alice, 4950)
	mentions(t, awaitCaseOf(t, api, "provider_concern").Text("detail"), "50.00 NGN of missed deposit", "went back")
}

func TestSyncDoesNotCreditWhatMayBeCreditedAlready(t *testing.T) {
	t.Parallel()
	paystack := paystackfake.New(paystackKey)
	api := apptest.Serve(t, paystackFlags(t, paystack)...)
	alice := api.Customer("alice", "NGN", 0)
	account := link(alice, "paystack", "virtual_account", "9900000001")
	paystack.Deposit("9900000001", naira(700))
	time.Sleep(2 * time.Millisecond)
	api.Installation.SQL(`UPDATE installation SET upgraded_at = clock_timestamp()`)
	paystack.Deposit("9900000001", naira(5000))
	paystack.Deposit("9900000001", naira(3000))
	paystack.Deposit("9900000001", naira(20))
	alice.Fund(5000)
	api.Post("/v1/corrections", object{
		"kind": "credit", "customerId": "alice", "amountMinor": 3000, "currency": "NGN", "account": "bank", "reason": "her receipt",
	}).Want(http.StatusCreated)

	fleet{api}.syncAccount(t, alice, account)

	alice.WantBalance(5020)
	mentions(t, strings.Join(column(openCasesOf(api, "missed_deposit"), "detail"), "\n"),
		"before the upgrade", "manual credit of 50.00 NGN", "manual credit of 30.00 NGN")
}

func TestOnlyTheProvidersOwnListingMovesMoney(t *testing.T) {
	t.Parallel()
	paystack := paystackfake.New(paystackKey)
	flags := paystackFlags(t, paystack)
	api := apptest.Serve(t, flags...)
	alice := api.Customer("alice", "NGN", 1000)
	link(alice, "paystack", "virtual_account", "9900000001")
	sent := alice.Sent(100)
	alice.AwaitStatus(sent, "paid")
	paystack.SetStatus(sent, "reversed")
	paystack.Deposit("9900000001", naira(5000))
	// The period is well after both, so only looking back finds them.
	later := time.Now().UTC().AddDate(0, 0, 3).Format(time.DateOnly)
	reconcile := func(more ...string) apptest.Exit {
		return api.Installation.Run(slices.Concat([]string{"reconcile", "--provider=paystack", "--from=" + later, "--to=" + later}, flags[1:], more)...)
	}
	file := filepath.Join(t.TempDir(), "statement.csv")
	equal(t, "error", os.WriteFile(file, []byte("Date,Reference,Amount,Currency,Status\n"+time.Now().UTC().Format(time.DateOnly)+","+sent+",1.00,NGN,reversed\n"), 0o600), nil)

	wantRefusal(t, reconcile("--dry-run"), "breaks found: 2")
	wantRefusal(t, reconcile("--file="+file), "breaks found: 1")
	alice.WantBalance(900)
	awaitCase(t, api, "reconciliation")

	equal(t, "exit code", reconcile().Code, 0)
	equal(t, "exit code", reconcile().Code, 0)
	alice.WantBalance(6000)
	equal(t, "open cases", len(api.All("/v1/cases")), 0)
	runs := api.All("/v1/reconciliations?provider=paystack")
	equal(t, "sources", column(runs, "source"), []string{"listing", "listing", "file"})
	equal(t, "results", column(runs, "result"), []string{"clean", "clean", "breaks"})
	equal(t, "repaired", runs[1].Int("counts.repaired"), 2)
}

func TestBalanceIsRaisedOnceForEachChangeThatFeesDoNotExplain(t *testing.T) {
	t.Parallel()
	paystack, api := reconcilingPaystack(t)
	paystack.SetBalance(100_000)
	paystack.SetTransferFee(10)
	paystack.StartAs("pending")
	alice := api.Customer("alice", "NGN", 10_000)
	alice.AwaitStatus(alice.Sent(1000), "submitted")
	opening := awaitCaseOf(t, api, "balance_differs")
	resolve(api, opening, "dismiss").Want(http.StatusOK)

	paystack.StartAs("success")
	alice.AwaitStatus(alice.Sent(2000), "paid")
	equal(t, "result", awaitRuns(t, api, 3).Text("result"), "clean")
	equal(t, "open cases", len(api.All("/v1/cases")), 0)

	paystack.SetBalance(paystack.Balance() - 40_000)
	mentions(t, awaitCaseOf(t, api, "balance_differs").Text("detail"), "less than our books")
	api.Post("/v1/providers/paystack/adjustments", object{"kind": "withdrawal", "amountMinor": 40_000, "currency": "NGN", "reference": "w1"}).Want(http.StatusCreated)
	apptest.Await(t, "the case closes", func() bool { return len(api.All("/v1/cases")) == 0 })
	balance := api.Get("/v1/providers/paystack/reconciliation").List("balances")[0]
	equal(t, "theirs and ours", []int64{balance.Int("theirsMinor"), balance.Int("oursMinor")}, []int64{paystack.Balance(), -42_000})
}

func TestFailingOrPausedProviderIsNotShownAsReconciled(t *testing.T) {
	t.Parallel()
	paystack := paystackfake.New(paystackKey)
	var down atomic.Bool
	var listings atomic.Int64
	api := apptest.Serve(t, append(paystackFlags(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.URL.Path == "/transfer" {
			if listings.Add(1); down.Load() {
				w.WriteHeader(http.StatusBadRequest)
				return
			}
		}
		paystack.ServeHTTP(w, r)
	})), reconcileOften, "--metrics-listen=127.0.0.1:0")...)
	standing := func() response { return api.Get("/v1/providers/paystack/reconciliation").Want(http.StatusOK) }
	awaitRuns(t, api, 1)
	equal(t, "result", standing().Text("result"), "clean")

	down.Store(true)
	apptest.Await(t, "a run fails", func() bool { return standing().Text("result") == "failed" })
	stuckAt := standing().Text("through")
	scraper := api.Client
	scraper.URL = api.ServerURL("metrics")
	mentions(t, scraper.Get("/metrics").Body, `sendonce_reconciliation_result{provider="paystack",result="failed"} 1`,
		`sendonce_reconciled_through_timestamp_seconds{provider="paystack",scheduled="true"} 1.`)

	operate(api, "/v1/providers/paystack/pause")
	time.Sleep(time.Second)
	calls := listings.Load()
	down.Store(false)
	time.Sleep(time.Second)
	equal(t, "listings while paused", listings.Load(), calls)
	equal(t, "through", standing().Text("through"), stuckAt)
	operate(api, "/v1/providers/paystack/resume")
	apptest.Await(t, "it catches up", func() bool { return standing().Text("through") != stuckAt })
}

func TestReturnThatWasRefundedByHandIsNotRefundedAgain(t *testing.T) {
	t.Parallel()
	paystack, api := reconcilingPaystack(t)
	alice := api.Customer("alice", "NGN", 1000)
	byHand, toppedUp := alice.Sent(100), alice.Sent(200)
	alice.AwaitSettled()
	alice.Post("/v1/deposits", object{"amountMinor": 100, "currency": "NGN", "reference": "refund:" + byHand}).Want(http.StatusCreated)
	alice.Fund(200)

	paystack.SetStatus(byHand, "reversed")
	paystack.SetStatus(toppedUp, "reversed")

	alice.AwaitStatus(toppedUp, "returned")
	mentions(t, awaitCaseOf(t, api, "reconciliation").Text("detail"), "a manual credit resembles its refund")
	awaitRuns(t, api, 1)
	alice.WantBalance(1200)
}

func TestDepositThatTheProviderDoesNotHaveOpensACase(t *testing.T) {
	t.Parallel()
	paystack, elsewhere := paystackfake.New(paystackKey), paystackfake.New(paystackKey)
	flags := paystackFlags(t, paystack)
	api := apptest.Serve(t, flags...)
	alice := api.Customer("alice", "NGN", 0)
	link(alice, "paystack", "virtual_account", "9900000001")
	deliver(api.Client, "paystack", paystack.Deposit("9900000001", naira(700))).Want(http.StatusOK)
	old := paystack.DepositAs("old", "9900000001", naira(300))
	paystack.Backdate("old", 5*24*time.Hour)
	deliver(api.Client, "paystack", old).Want(http.StatusOK)
	for range 10 {
		elsewhere.Deposit("9900000001", naira(1))
	}
	deliver(api.Client, "paystack", elsewhere.Deposit("9900000001", naira(5000))).Want(http.StatusOK)
	day := func(ahead int) string { return time.Now().UTC().AddDate(0, 0, ahead).Format(time.DateOnly) }

	exit := api.Installation.Run(append([]string{"reconcile", "--provider=paystack", "--grace=0", "--from=" + day(-1), "--to=" + day(1)}, flags[1:]...)...)

	wantRefusal(t, exit, "breaks found: 1")
	unlisted := awaitCase(t, api, "reconciliation")
	mentions(t, unlisted.Text("detail"), "only ours: we credited deposit")
	equal(t, "amount", unlisted.Int("amountMinor"), 5000)
	alice.WantBalance(6000)
}
