package e2e_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/sendonce/sendonce/internal/apptest"
)

// No abandon in this file says what kind of key it has.

func TestALostFirstBatchIsNotCalledUnsent(t *testing.T) {
	b := newTwoBanks(t)
	alice := b.openWallet(func(apptest.Wallet) {})
	payroll := batchOf(nairaItem("ada", 100), nairaItem("obi", 200))
	b.loseWhat(alice, func(alice apptest.Wallet) {
		alice.Key("payroll").Post("/v1/batches", payroll).Want(http.StatusAccepted)
		alice.AwaitSettled()
	})
	b.safeHaven.SetLag(0, time.Hour)
	alice = alice.Via(b.start())
	alice.InjectsFault("the database is restored")
	b.AddUptime(time.Minute)
	abandon(alice, "payroll").Want(http.StatusServiceUnavailable)

	b.safeHaven.SetLag(0, 0)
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
	b.AddUptime(time.Minute)
	equal(t, "the lost send", abandon(alice, "lost").Want(http.StatusOK).Text("transfer.id"), ids["lost"])
	abandon(alice, "unused").Want(http.StatusServiceUnavailable)

	b.accountFor()

	equal(t, "sent", abandon(alice, "unused").Want(http.StatusOK).At("sent"), any(false))
	alice.Key("unused").Send(100).WantError(http.StatusUnprocessableEntity, "key_abandoned")
	alice.WantBalance(1000)
}
