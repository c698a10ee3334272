package e2e_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/sendonce/sendonce/cmd/wiring"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/apptest"
	"github.com/sendonce/sendonce/ports"
)

func nairaItem(key string, minor int64) object {
	return merged(item(key, "r1", minor), object{"currency": "NGN"})
}

// loseWhat backs the database up, lets act work with Safe Haven as the only route, and restores it.
func (b *twoBanks) loseWhat(alice apptest.Wallet, act func(apptest.Wallet)) {
	restore := b.BackUp()
	api := b.start("--routes=NGN=safehaven")
	act(alice.Via(api))
	api.Stop()
	restore()
}

// openWallet gives alice 1000, and leaves no instance running.
func (b *twoBanks) openWallet(prepare func(apptest.Wallet)) apptest.Wallet {
	api := b.start()
	defer api.Stop()
	alice := nigerian(api, "alice", 1000)
	prepare(alice)
	alice.AwaitSettled()
	return alice
}

func abandonAs(w apptest.Wallet, key, kind string) response {
	return w.Key(key).Post("/v1/transfers/abandon?kind="+kind, nil)
}

func TestARepeatedKeyIsNotSentWhileItsLostSendMayStillArrive(t *testing.T) {
	b := newTwoBanks(t)
	alice := b.openWallet(func(apptest.Wallet) {})
	b.safeHaven.TimeOutOrders(1)
	b.loseWhat(alice, func(alice apptest.Wallet) { alice.AwaitStatus(alice.Key("slow").Sent(100), "sending") })
	api := b.start(noWorkers)
	id := alice.Via(api).Key("slow").Sent(100)
	api.Stop()

	b.AddUptime(10 * time.Second)
	alice = alice.Via(b.start("--provider-timeout=45s"))
	apptest.Await(t, "a worker has decided", func() bool {
		b.HurryTasks()
		return alice.Status(id) == "paid" || count(b.Installation, "outbox WHERE tries > 1") > 0
	})
	equal(t, "late orders", b.safeHaven.BookLateOrders(), []string{id})
	b.HurryTasks()

	b.wantPaidBy(alice, "safehaven", id)
	alice.WantBalance(900)
}

func TestARefusedBatchNamesTheItemsThatWerePaidBeforeARestore(t *testing.T) {
	b := newTwoBanks(t)
	alice := b.openWallet(func(apptest.Wallet) {})
	var paid string
	b.loseWhat(alice, func(alice apptest.Wallet) {
		paid = alice.Key("paid").Sent(100)
		b.wantPaidBy(alice, "safehaven", paid)
	})
	b.safeHaven.SetLag(0, time.Hour)
	alice = alice.Via(b.start())
	b.AddUptime(time.Minute)

	refused := alice.Post("/v1/batches", batchOf(nairaItem("paid", 100), nairaItem("unfunded", 5000)))

	refused.WantError(http.StatusUnprocessableEntity, "batch_refused")
	equal(t, "already sent", column(refused.List("alreadySent"), "transferId"), []string{paid})
}

func TestALostBatchIsNotCalledUnsent(t *testing.T) {
	b := newTwoBanks(t)
	alice := b.openWallet(func(alice apptest.Wallet) {
		alice.Post("/v1/batches", batchOf(nairaItem("january", 100))).Want(http.StatusAccepted)
	})
	payroll := batchOf(nairaItem("ada", 100), nairaItem("obi", 200))
	b.loseWhat(alice, func(alice apptest.Wallet) {
		alice.Key("payroll").Post("/v1/batches", payroll).Want(http.StatusAccepted)
		alice.AwaitSettled()
	})
	b.safeHaven.SetLag(0, time.Hour)
	api := b.start()
	alice = alice.Via(api)
	alice.InjectsFault("the database is restored")
	b.AddUptime(time.Minute)
	abandon(alice, "payroll").Want(http.StatusServiceUnavailable)
	equal(t, "a single send's key sent", abandonAs(alice, "single", "transfer").Want(http.StatusOK).At("sent"), any(false))

	b.safeHaven.SetLag(0, 0)
	b.accountFor()
	abandon(alice, "payroll").Want(http.StatusServiceUnavailable)

	alice.Key("payroll").Post("/v1/batches", payroll).Want(http.StatusAccepted)
	equal(t, "sent", abandon(alice, "payroll").At("sent"), any(true))
	equal(t, "an unused key sent", abandon(alice, "unused").At("sent"), any(false))
	equal(t, "payouts at Paystack", b.paystack.Payouts(), 1)
	alice.WantBalance(600)
}

func TestALostFirstBatchIsNotCalledUnsentOnceACorrectionHasSettledIt(t *testing.T) {
	b := newTwoBanks(t)
	alice := b.openWallet(func(apptest.Wallet) {})
	b.loseWhat(alice, func(alice apptest.Wallet) {
		alice.Key("payroll").Post("/v1/batches", batchOf(nairaItem("ada", 100))).Want(http.StatusAccepted)
		alice.AwaitSettled()
	})
	api := b.start()
	alice, bob := alice.Via(api), nigerian(api, "bob", 1)
	alice.InjectsFault("the database is restored")
	b.accountFor()

	debit := object{"kind": "debit", "customerId": "alice", "amountMinor": 100, "currency": "NGN", "account": "provider:safehaven", "reason": "ticket 17"}
	correction := api.Post("/v1/corrections", debit).Want(http.StatusCreated).ID()
	api.Bearer(b.CreateKey("approver", "operate")).Post("/v1/corrections/"+correction+"/approve", object{"reason": "checked"}).Want(http.StatusOK)

	abandonAs(alice, "payroll", "batch").Want(http.StatusServiceUnavailable)
	abandon(alice, "payroll").Want(http.StatusServiceUnavailable)
	equal(t, "bob's batch sent", abandonAs(bob, "payroll", "batch").Want(http.StatusOK).At("sent"), any(false))
	alice.WantBalance(900)
}

func TestAnUnansweredPayoutOpensACaseWhileItsProviderCannotBeCalled(t *testing.T) {
	b := newTwoBanks(t)
	api, alice, unanswered := b.pauseWithASendUnanswered()
	api.Stop()

	api = b.start("--review-after=1s")

	equal(t, "the case's transfer", awaitCase(t, api, "unknown_outcome").Text("transferId"), unanswered)
	b.paystackDown.Store(false)
	operate(api, "/v1/providers/paystack/resume")
	b.HurryTasks()
	b.wantPaidBy(alice.Via(api), "paystack", unanswered)
	equal(t, "open cases", len(api.All("/v1/cases")), 0)
}

// codedBank is a bank that takes only its own code for the recipients' bank.
type codedBank struct {
	*bank
	listed domain.Bank
}

func (*codedBank) Configured() bool                { return false }
func (b *codedBank) Open() (ports.Provider, error) { return b, nil }

func (b *codedBank) Banks(context.Context, domain.Currency) ([]domain.Bank, error) {
	return []domain.Bank{b.listed}, nil
}

func (b *codedBank) CheckDestination(_ domain.Currency, to domain.Destination) error {
	if to["bankCode"] != b.listed.Code {
		return domain.Invalid("destination.bankCode", "must be one of ours")
	}
	return nil
}

func TestAfterARestoreAProviderThatHasLeftTheRouteIsStillAsked(t *testing.T) {
	t.Parallel()
	first, plain := &bank{paid: map[string]int{}}, &bank{paid: map[string]int{}}
	coded := &codedBank{&bank{paid: map[string]int{}}, domain.Bank{Code: "GTB", Name: "GTBank", OtherCodes: []string{"058"}}}
	in := apptest.Install(t, first.option(), wiring.WithProvider("plain", &bankSettings{plain}), wiring.WithProvider("coded", coded))
	const routes = "--routes=NGN=bank,USD=plain:coded"
	api := in.Start(routes)
	alice := api.Customer("alice", "NGN", 1000)
	api.Stop()
	restore, ids := in.BackUp(), map[string]string{}
	for _, provider := range []string{"plain", "coded"} {
		api = in.Start("--routes=USD=bank:plain:coded,NGN=" + provider)
		api.Get("/v1/banks?currency=NGN")
		ids[provider] = alice.Via(api).Key(provider).Sent(100)
		alice.Via(api).AwaitSettled()
		api.Stop()
	}
	restore()
	alice = alice.Via(in.Start(routes))

	alice.Key("plain").Sent(100)
	alice.Key("coded").Sent(100)
	in.AddUptime(time.Minute)
	in.HurryTasks()

	alice.AwaitSettled()
	first.wantPaidOnce(t)
	plain.wantPaidOnce(t, ids["plain"])
	coded.wantPaidOnce(t, ids["coded"])
	alice.WantBalance(800)
}
