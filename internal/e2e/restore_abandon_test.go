package e2e_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/sendonce/sendonce/internal/apptest"
)

// readListings waits for the first reading of each, after which the restore is not yet accounted for.
func (b *twoBanks) readListings() {
	b.AddUptime(2 * time.Minute)
	apptest.Await(b.t, "both listings are read", func() bool { return count(b.Installation, "surveys WHERE restore > 0") == 2 })
}

func TestALostFirstBatchIsNotCalledUnsent(t *testing.T) {
	b := newTwoBanks(t)
	alice := b.openWallet(func(apptest.Wallet) {})
	payroll := batchOf(nairaItem("ada", 100), nairaItem("obi", 200))
	b.loseWhat(alice, func(alice apptest.Wallet) {
		alice.Key("payroll").Post("/v1/batches", payroll).Want(http.StatusAccepted)
		alice.AwaitSettled()
	})
	alice = alice.Via(b.start())
	alice.InjectsFault("the database is restored")
	abandon(alice, "payroll").Want(http.StatusServiceUnavailable)
	b.readListings()
	abandon(alice, "payroll").Want(http.StatusServiceUnavailable)

	b.accountFor()
	abandon(alice, "payroll").Want(http.StatusServiceUnavailable)

	alice.Key("payroll").Post("/v1/batches", payroll).Want(http.StatusAccepted)
	equal(t, "sent", abandon(alice, "payroll").At("sent"), any(true))
	alice.AwaitSettled()
	equal(t, "payouts at Paystack", b.paystack.Payouts(), 0)
	alice.WantBalance(700)
}

func TestASendsKeyGetsItsAnswerOnceTheListingsAreRead(t *testing.T) {
	b := newTwoBanks(t)
	alice, ids := b.lose(nil, []string{"lost"})
	alice = alice.Via(b.start())
	alice.InjectsFault("the database is restored")
	b.readListings()
	abandon(alice, "unused").Want(http.StatusServiceUnavailable)

	equal(t, "the lost send", abandon(alice, "lost").Want(http.StatusOK).Text("transfer.id"), ids["lost"])

	abandonAs(alice, "unused", "batch").Want(http.StatusServiceUnavailable)
	equal(t, "sent", abandon(alice, "unused").Want(http.StatusOK).At("sent"), any(false))
	alice.Key("unused").Send(100).WantError(http.StatusUnprocessableEntity, "key_abandoned")
	alice.WantBalance(1000)
}

func TestASettledLostPayoutHoldsUpNoAbandonOnceItsOwnKeyIsKnown(t *testing.T) {
	b := newTwoBanks(t)
	alice, _ := b.lose(nil, []string{"lost"})
	api := b.start()
	alice = alice.Via(api)
	alice.InjectsFault("the database is restored")
	b.accountFor()
	moveByHand(api, colleague(api, "second"), "debit", alice, 700, "provider:safehaven", "the lost payout")
	abandon(alice, "unused").Want(http.StatusServiceUnavailable)

	equal(t, "the lost key sent", abandon(alice, "lost").At("sent"), any(true))

	equal(t, "an unused key sent", abandon(alice, "unused").Want(http.StatusOK).At("sent"), any(false))
	alice.WantBalance(300)
}
