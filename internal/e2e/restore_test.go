package e2e_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/sendonce/sendonce/internal/apptest"
)

// lose backs the database up with alice's given keys pending, lets Safe Haven pay those and the
// lost keys, and restores it. It returns each key's transfer, and leaves no instance running.
func (b *twoBanks) lose(pending, lost []string) (apptest.Wallet, map[string]string) {
	api := b.start(noWorkers)
	alice, ids := nigerian(api, "alice", 1000), map[string]string{}
	for _, key := range pending {
		ids[key] = alice.Key(key).Sent(100)
	}
	api.Stop()
	restore := b.BackUp()
	api = b.start(noWorkers)
	operate(api, "/v1/providers/paystack/pause")
	api.Stop()
	api = b.start()
	alice = alice.Via(api)
	alice.Fund(5000)
	for _, key := range lost {
		ids[key] = alice.Key(key).Sent(700)
	}
	for _, id := range ids {
		b.wantPaidBy(alice, "safehaven", id)
	}
	api.Stop()
	restore()
	return alice, ids
}

func abandon(w apptest.Wallet, key string) response {
	return w.Key(key).Post("/v1/transfers/abandon", nil)
}

// accountFor lets a day pass, and waits until every listing has been read.
func (b *twoBanks) accountFor() {
	b.AddUptime(25 * time.Hour)
	apptest.Await(b.t, "the restore is accounted for", func() bool { return count(b.Installation, "restores WHERE NOT accounted") == 0 })
}

func TestAfterARestoreAPayoutThatAnotherProviderPaidIsNotSentAgain(t *testing.T) {
	b := newTwoBanks(t)
	alice, ids := b.lose([]string{"pending"}, []string{"lost"})
	api := b.start()
	alice = alice.Via(api)

	equal(t, "id", alice.Key("lost").Sent(700), ids["lost"])

	b.wantPaidBy(alice, "safehaven", ids["pending"], ids["lost"])
	b.accountFor()
	equal(t, "open cases", len(api.All("/v1/cases")), 0)
	alice.WantBalance(200)
}

func TestAfterARestoreAPaidTransferIsNeitherRefundedNorCalledUnsent(t *testing.T) {
	b := newTwoBanks(t)
	alice, ids := b.lose([]string{"cancelled", "rejected"}, []string{"abandoned", "first", "unfunded"})
	api := b.start(noWorkers)
	alice = alice.Via(api)

	alice.Post("/v1/transfers/"+ids["cancelled"]+"/cancel", nil).WantError(http.StatusUnprocessableEntity, "not_cancellable")

	api.Patch("/v1/customers/alice", object{"frozen": true}).Want(http.StatusOK)
	api.Post("/v1/transfers/"+ids["rejected"]+"/reject", object{"reason": "ticket 17"}).WantError(http.StatusUnprocessableEntity, "not_held")
	api.Patch("/v1/customers/alice", object{"frozen": false}).Want(http.StatusOK)

	abandoned := abandon(alice, "abandoned").Want(http.StatusOK)
	equal(t, "sent", abandoned.At("sent"), any(true))
	equal(t, "transfer", abandoned.Text("transfer.id"), ids["abandoned"])
	mentions(t, awaitCase(t, api, "lost_payout").Text("detail"), ids["abandoned"], "customer alice")

	// The deposit that paid for the second was lost too. A refusal would have the client send again under a new key.
	alice.Key("first").Sent(700)
	alice.Key("unfunded").Sent(700)

	alice = alice.Via(b.start())
	b.wantPaidBy(alice, "safehaven", ids["cancelled"], ids["rejected"], ids["first"], ids["unfunded"])
	alice.WantBalance(1000 - 200 - 1400)
}

func TestAfterARestoreNothingIsCalledUnsentUntilEveryProviderCanSay(t *testing.T) {
	b := newTwoBanks(t)
	alice, _ := b.lose(nil, nil)
	alice = alice.Via(b.start(noWorkers))
	alice.InjectsFault("the database is restored")
	fresh := alice.Sent(100)
	calls := func() []int {
		return []int{abandonAs(alice, "unused", "transfer").Status, alice.Key("cancel").Post("/v1/transfers/"+fresh+"/cancel", nil).Status, alice.Key("large").Send(5000).Status}
	}
	unavailable := slices.Repeat([]int{http.StatusServiceUnavailable}, 3)

	equal(t, "while a lost send could still be on its way", calls(), unavailable)
	b.AddUptime(time.Minute)
	b.safeHavenDown.Store(true)
	equal(t, "while a provider is down", calls(), unavailable)
	b.safeHavenDown.Store(false)
	equal(t, "once both can say", calls(), []int{http.StatusOK, http.StatusOK, http.StatusUnprocessableEntity})

	equal(t, "sent", abandon(alice, "unused").At("sent"), any(false))
	alice.WantBalance(1000)
}

func TestALostPayoutIsKeptSoThatItsKeyFindsItWhenNoProviderCanBeAsked(t *testing.T) {
	b := newTwoBanks(t)
	alice, ids := b.lose(nil, []string{"sent", "batched", "abandoned", "settled"})
	b.paystack.AddTransfer("6ba7b810-9dad-41d1-80b4-00c04fd430c8", "success", naira(5))
	api := b.start()
	b.accountFor()
	equal(t, "cases", column(api.All("/v1/cases"), "kind"), slices.Repeat([]string{"lost_payout"}, 4))
	debit := object{"kind": "debit", "customerId": "alice", "amountMinor": 700, "currency": "NGN", "account": "provider:safehaven", "reason": "ticket 17"}
	api.Post("/v1/corrections", debit).WantError(http.StatusBadRequest, "invalid_request")
	debit["transferId"] = ids["settled"]
	approver := api.Bearer(b.CreateKey("approver", "operate"))
	approve := func(id string) response {
		return approver.Post("/v1/corrections/"+id+"/approve", object{"reason": "checked"})
	}
	first, second := api.Post("/v1/corrections", debit).Want(http.StatusCreated).ID(), api.Post("/v1/corrections", debit).Want(http.StatusCreated).ID()
	approve(first).Want(http.StatusOK)
	approve(second).WantError(http.StatusUnprocessableEntity, "action_not_allowed")
	api.Stop()

	api = b.Start(b.paystackFlags...)
	alice = alice.Via(api)
	alice.Key("sent").Send(1).WantError(http.StatusUnprocessableEntity, "idempotency_key_reused")
	equal(t, "id", alice.Key("sent").Sent(700), ids["sent"])
	equal(t, "id", alice.Key("settled").Sent(700), ids["settled"])
	inNaira := func(key string) object { return merged(item(key, "r1", 700), object{"currency": "NGN"}) }
	refused := alice.Post("/v1/batches", batchOf(inNaira("batched"), inNaira("unfunded"))).WantError(http.StatusUnprocessableEntity, "batch_refused")
	equal(t, "already sent", column(refused.List("alreadySent"), "transferId"), []string{ids["batched"]})
	alice.Post("/v1/batches", batchOf(inNaira("batched"), inNaira("settled"))).Want(http.StatusAccepted)
	equal(t, "status", abandon(alice, "abandoned").Text("transfer.status"), "paid")

	b.wantPaidBy(alice, "safehaven", ids["sent"], ids["batched"])
	equal(t, "payouts at Paystack, with the other system's", b.paystack.Payouts(), 1)
	alice.WantBalance(1000 - 3*700)
	equal(t, "open cases", count(b.Installation, "cases WHERE kind = 'lost_payout' AND resolved_at IS NULL"), 1)
}

func TestARestoreUnderARunningInstanceIsNoticed(t *testing.T) {
	b := newTwoBanks(t)
	api := b.start(noWorkers)
	alice := nigerian(api, "alice", 1000)
	sent := alice.Sent(100)
	restore := b.BackUp()
	worker := b.start()
	b.wantPaidBy(alice, "paystack", sent)
	worker.Stop()

	api.InjectsFault("the database is restored")
	restore()

	var answer response
	apptest.Await(t, "the instance answers", func() bool {
		answer = alice.Key("cancel").Post("/v1/transfers/"+sent+"/cancel", nil)
		return answer.Status != http.StatusServiceUnavailable
	})
	answer.WantError(http.StatusUnprocessableEntity, "not_cancellable")
	alice.WantBalance(900)
}

func TestAProviderWithNoListingIsAskedAboutEachPayoutUntilAnOperatorVouchesForIt(t *testing.T) {
	t.Parallel()
	first, second := &bank{terms: deduplicates}, &bank{terms: deduplicates}
	api := ownAdapters(t, first, second)
	alice := api.Customer("alice", "NGN", 1000)
	pay := func() (lookups int64) {
		before := second.calls.Load()
		alice.AwaitStatus(alice.Sent(100), "paid")
		return second.calls.Load() - before
	}
	equal(t, "look-ups before a restore", pay(), 0)
	mentions(t, api.Installation.MustRun("restore", "status"), "No restore")

	mentions(t, api.Installation.MustRun("restore", "declare", "--copied-at=2020-01-31T09:30:00Z"), "Restore 1", "after 2020-01-31T09:30:00Z")
	api.Installation.AddUptime(25 * time.Hour)
	equal(t, "look-ups after it", pay(), 1)

	mentions(t, api.Installation.MustRun("restore", "vouch", "--provider=second", "--reason=the standby was synchronous"), "[second]")
	equal(t, "look-ups once vouched for", pay(), 0)
}

func TestRewritingTheTablesIsNoRestore(t *testing.T) {
	t.Parallel()
	api := apptest.Serve(t, noWorkers)
	alice := api.Customer("alice", "USD", 1000)

	api.Installation.SQL(`VACUUM FULL transfers`)

	equal(t, "sent", abandon(alice, "unused").Want(http.StatusOK).At("sent"), any(false))
	mentions(t, api.Installation.MustRun("restore", "status"), "No restore")
}
