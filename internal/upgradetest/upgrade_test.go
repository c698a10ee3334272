package upgradetest

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sendonce/sendonce/adapters/provider/sudo/sudofake"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/apptest"
	"github.com/sendonce/sendonce/ports"
)

// The reads include each page of each list by the cursor that was handed out, and calls with each API key.
func TestEveryReadGivesTheRecordedAnswer(t *testing.T) {
	upgrade(t, 0, noWorkers).wantReadsAsRecorded(t)
}

func (u *upgraded) wantReadsAsRecorded(t *testing.T) {
	for _, e := range u.Reads {
		u.wantAsRecorded(e, u.repeat(e))
	}

	keys := u.api.Installation.MustRun("keys", "list")
	for _, key := range slices.Collect(strings.Lines(u.KeyList))[1:] {
		words := strings.Fields(regexp.QuoteMeta(key))
		if !regexp.MustCompile(strings.Join(words, ".+")).MatchString(keys) {
			t.Errorf("the key %s is not in:\n%s", key, keys)
		}
	}
}

func TestEveryKeyReplaysAndMovesNothing(t *testing.T) {
	upgrade(t, 0, noWorkers).wantKeysToReplay(t)
}

func (u *upgraded) wantKeysToReplay(t *testing.T) {
	u.wantNothingMovedBy(func() {
		for _, e := range u.Stored {
			u.repeat(e).WantReplayOf(apptest.Response{Status: e.Status, Body: e.Answer})
		}
		for _, e := range u.Purged {
			got := u.repeat(e)
			if u.wantAsRecorded(e, got); !got.Replayed() {
				t.Errorf("%v is not replayed", e)
			}
		}
		for _, e := range u.Misuses {
			u.wantAsRecorded(e, u.repeat(e))
		}
	})
}

func TestRedeliveredWebhooksMoveNothing(t *testing.T) {
	u := upgrade(t, 0, noWorkers)
	u.wantNothingMovedBy(u.redeliverWebhooks)
}

// bindsForGood matches the calls whose keys outlive their stored responses.
var bindsForGood = regexp.MustCompile(`^POST /v1/(transfers.*|deposits|collections|instruments|cases/.*|.*/adjustments)$`)

func TestOldKeysAndWebhooksMoveNothingAfterTheNewVersionPurgesThem(t *testing.T) {
	u := upgrade(t, pastEveryExpiry, noWorkers)
	paid := u.Stored[slices.IndexFunc(u.Stored, func(e exchange) bool { return e.Key == "paid" })]
	// The stored response says pending.
	apptest.Await(t, "the responses are purged", func() bool { return u.repeat(paid).Text("status") == "paid" })

	u.wantNothingMovedBy(func() {
		for _, e := range slices.Concat(u.Stored, u.Purged) {
			if !bindsForGood.MatchString(e.Call) {
				continue
			}
			if got := u.repeat(e); got.Status != e.Status || got.ID() != parse(e.Answer).ID() || !got.Replayed() {
				t.Errorf("%v: got %d %s, want a replay of %s", e, got.Status, got.Body, e.Answer)
			}
		}
		for _, key := range []string{"abandoned", "purged abandoned"} {
			u.wallet("alice", "NGN").Key(key).SendTo("paystack", 100).WantError(http.StatusUnprocessableEntity, "key_abandoned")
		}
		u.redeliverWebhooks()
	})
}

func TestWorkInFlightFinishesAndEachTransferIsPaidOnce(t *testing.T) {
	upgrade(t, 0).wantWorkToFinish(t)
}

func (u *upgraded) wantWorkToFinish(t *testing.T) {
	const refund, neverSent = 2800 + 10, 2500 + 10
	changes := []func(){
		u.wantChange(u.wallet("alice", "NGN"), refund, neverSent), u.wantChange(u.wallet("alice", "USD"), 0, 0),
		u.wantChange(u.wallet("bob", "NGN"), 1900, 0),
		u.wantChange(u.wallet("carol", "NGN"), 800, 0), u.wantChange(u.wallet("carol", "USD"), 900, 0),
	}

	u.api.AwaitStatus(u.IDs["pending"], "paid")
	u.wantStatus("pending", "pending behind a pause")
	u.wantStatus("held", "held by screening", "held for a wallet", "held by a freeze")
	u.operate("/v1/providers/sandbox/resume", object{})
	u.api.Patch("/v1/customers/bob", object{"frozen": false}).Want(http.StatusOK)
	for _, name := range []string{"held by screening", "held for a wallet", "held by a freeze"} {
		u.operate("/v1/transfers/"+u.IDs[name]+"/release", object{})
	}
	// No webhook tells of these, so only the tasks that were queued can find them.
	u.paystack.SetStatus(u.IDs["submitted"], "success")
	u.paystack.SetStatus(u.IDs["submitted, to fail"], "failed")
	u.paystack.SettleCharge(u.IDs["collection submitted"], "success")

	for _, name := range []string{"collection submitted", "collection pending"} {
		apptest.Await(t, name+" is paid", func() bool { return u.api.Get("/v1/collections/"+u.IDs[name]).Text("status") == "paid" })
	}
	for _, wait := range changes {
		wait()
	}
	for name, kobo := range map[string]int64{
		"pending": 3100, "held by screening": 1800, "held by a freeze": 3300, "sending, never at paystack": 3000,
		"sending, paid by paystack": 2900, "submitted": 2700, "sending, paid by safehaven": 2600,
		"sending, never at safehaven": 0, "submitted, to fail": 0, "cancelled": 0, "refunded by an operator": 0,
	} {
		var want []domain.Money
		if kobo > 0 {
			want = append(want, naira(kobo))
			u.wantStatus("paid", name)
		}
		if made := slices.Concat(u.paystack.Made(u.IDs[name]), u.safeHaven.Made(u.IDs[name])); !slices.Equal(made, want) {
			t.Errorf("for %q the banks paid %v, want %v", name, made, want)
		}
	}
	u.wantStatus("paid", "pending behind a pause", "held for a wallet")
	u.wantStatus("failed", "submitted, to fail")
	// Safe Haven does not deduplicate, so this one waits for an operator.
	u.wantStatus("sending", "sending, never at safehaven")
	if orders := u.paystack.Orders() - u.ordersBefore; orders != 4 {
		t.Errorf("Paystack had %d orders, want one for each of the 4 transfers that it lacked", orders)
	}
}

func TestOpenHoldsCanBeCapturedAndReleased(t *testing.T) {
	u := upgrade(t, 0)
	card, dan := sudofake.Card("dans-card"), u.wallet("dan", "NGN")

	captured := u.wantChange(dan, 0, 2000)
	u.deliver("sudo", newEvent(card.Capture("capture-2", "open-1", naira(1000))))
	captured()

	released := u.wantChange(dan, 2000, 0)
	u.deliver("sudo", newEvent(card.Update("open-2", "reversed")))
	released()
}

// newEvent changes an event's id, since the fake counts from one again in each process.
func newEvent(w ports.Webhook) ports.Webhook {
	w.Body = bytes.Replace(w.Body, []byte(`"_id":"0`), []byte(`"_id":"f`), 1)
	return w
}

func TestOpenHoldsExpire(t *testing.T) {
	u := upgrade(t, pastEveryExpiry)
	dan := u.wallet("dan", "NGN")

	dan.AwaitSettled()

	const deposited, captured, refunded = 10_000, 500, 200
	dan.WantBalance(deposited - captured + refunded)
}

func TestOldCasesCanBeResolvedAndOldMoneyCanGoBack(t *testing.T) {
	u := upgrade(t, 0, noWorkers)
	alice, carol := u.wallet("alice", "NGN"), u.wallet("carol", "NGN")
	moves := func(w apptest.Wallet, gain int64, action func()) {
		t.Helper()
		before, _ := w.Balance()
		action()
		w.WantBalance(before + gain)
	}
	returned := func(name string) func() {
		return func() {
			u.deliver("paystack", u.apply(bankStep{Action: "paystack transfer status", Subject: u.IDs[name], Value: "reversed"}))
		}
	}

	moves(carol, 920, func() {
		u.operate("/v1/cases/"+u.IDs["unmatched money"]+"/resolve", object{"action": "assign", "customerId": "carol"})
	})
	moves(alice, -2100, func() {
		u.operate("/v1/cases/"+u.IDs["contradiction of contradicted"]+"/resolve", object{"action": "reclaim"})
	})
	moves(alice, 2100, returned("reclaimed"))
	moves(alice, 1300+10, returned("paid"))
	moves(alice, 3100+10, func() { alice.Post("/v1/transfers/"+u.IDs["pending"]+"/cancel", nil).Want(http.StatusOK) })
	moves(carol, -7000, func() {
		u.deliver("safehaven", u.apply(bankStep{Action: "safehaven status", Subject: u.IDs["safehaven deposit"], Value: "Reversed"}))
	})
	moves(carol, 50, func() {
		account := carol.Get("/v1/instruments/" + u.IDs["paystack account"]).Text("externalId")
		u.deliver("paystack", u.paystack.Deposit(account, naira(50)))
	})
	u.wallet("erin", "NGN").WantBalance(-500)
}

func TestTheFeedAndItsDeliveriesCarryOn(t *testing.T) {
	upgrade(t, 0).wantFeedToCarryOn(t)
}

func (u *upgraded) wantFeedToCarryOn(t *testing.T) {
	var pages []exchange
	for _, e := range u.Reads {
		if strings.HasPrefix(e.Call, "GET /v1/events") && e.Customer == "" {
			pages = append(pages, e)
		}
	}
	first, end := parse(pages[0].Answer).List("data")[0].ID(), pages[len(pages)-1]

	u.api.Post("/v1/customers", object{"id": "gina"}).Want(http.StatusCreated)
	end.Call = strings.Replace(end.Call, "limit=37", "limit=1000", 1)
	if news := u.repeat(end).List("data"); !slices.ContainsFunc(news, func(e object) bool { return e.Text("data.customerId") == "gina" }) {
		t.Errorf("the last cursor that was handed out gives %v, without the new customer", news)
	}
	apptest.Await(t, "the events that were not yet delivered are", func() bool {
		return !slices.ContainsFunc(u.Undelivered, func(id string) bool { return !u.backend.has(id) })
	})
	if u.backend.has(first) {
		t.Error("the feed was delivered again from its start")
	}
	u.api.Post("/v1/events/"+first+"/redeliver", nil).Want(http.StatusAccepted)
	apptest.Await(t, "an old event is delivered again", func() bool { return u.backend.has(first) })
}
