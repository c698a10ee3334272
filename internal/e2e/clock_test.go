package e2e_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/adapters/provider/safehaven/safehavenfake"
	"github.com/sendonce/sendonce/adapters/provider/sudo/sudofake"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/apptest"
)

func TestStepOfTheDatabasesClockWithSendsInFlightPaysEachOnce(t *testing.T) {
	t.Parallel()
	const sends = 5
	for name, c := range map[string]struct {
		flags []string
		step  func(t *testing.T, api *apptest.Instance, setAhead func(time.Duration))
	}{
		// By the wall clock, each send's lease and look-up delay are then over.
		"within the bound": {flags: []string{"--provider-timeout=15s", "--safehaven-lookup-delay=10s"}, step: func(t *testing.T, api *apptest.Instance, setAhead func(time.Duration)) {
			setAhead(28 * time.Second)
			awaitLookups(t, api.Installation, sends)
		}},
		"past the bound": {flags: []string{"--safehaven-lookup-delay=30s"}, step: func(_ *testing.T, api *apptest.Instance, setAhead func(time.Duration)) {
			setAhead(time.Minute)
			api.For("alice").Post("/v1/transfers", object{"recipientId": "r1", "amountMinor": 1, "currency": "NGN"}).WantError(http.StatusServiceUnavailable, "unavailable")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bank, released := safehavenfake.New(), make(chan struct{})
			release := sync.OnceFunc(func() { close(released) })
			defer release()
			var orders atomic.Int64
			slowBank := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if isOrder(r) {
					orders.Add(1)
					<-released
				}
				bank.ServeHTTP(w, r)
			})
			in := apptest.Install(t)
			setAhead := in.SteppableClock()
			f := startTwo(in, append(safeHavenFlags(t, slowBank), c.flags...)...)
			alice := safeHavenSender(f[0])
			sent := sendMany(t, alice, sends, 100)
			apptest.Await(t, "the sends are in flight", func() bool { return orders.Load() == sends })
			alice.InjectsFault("the database's clock steps")

			c.step(t, f[0], setAhead)
			release()
			apptest.Await(t, "the bank has answered", func() bool { return len(bank.Moved()) >= sends })
			setAhead(0)

			alice.AwaitSettled()
			for _, id := range sent {
				equal(t, "payouts", bank.Made(id), []domain.Money{naira(100)})
			}
			equal(t, "orders", orders.Load(), sends)
			alice.WantBalance(500)
		})
	}
}

func TestClockThatWasAMonthAheadLeavesNoTrace(t *testing.T) {
	t.Parallel()
	paystack, in := paystackfake.New(paystackKey), apptest.Install(t)
	setAhead := in.SteppableClock()
	api := in.Start(append(paystackFlags(t, paystack), policy(t, "tiers: {standard: {NGN: {dailyMinor: 500}}}"))...)
	alice := api.Customer("alice", "NGN", 1000)
	first := alice.Key("first").Send(100)
	alice.InjectsFault("the database's clock is a month ahead")

	setAhead(30 * 24 * time.Hour)
	alice.Key("rent").Send(400).WantError(http.StatusServiceUnavailable, "unavailable")
	api.Get("/v1/events").Want(http.StatusOK)
	setAhead(0)

	alice.Key("first").Send(100).WantReplayOf(first)
	alice.Key("rent").Sent(400)
	alice.AwaitSettled()
	equal(t, "payouts", paystack.Payouts(), 2)
	for _, future := range []string{`entries WHERE at`, `outbox WHERE due_at`, `wallets WHERE usage_day`, `feed WHERE to_timestamp(position / 1e6)`} {
		equal(t, future+" is in the future", count(in, future+` > now() + interval '1 hour'`), 0)
	}
	alice.WantBalance(500)
}

func TestHoldThatCommitsAfterTheCardsAnswerIsWithdrawn(t *testing.T) {
	t.Parallel()
	f := fleet{apptest.Serve(t, sudoFlag)}
	in := f[0].Installation
	alice, _ := f.cardHolder(t, "alice")
	changeTriggers(t, in, `CREATE FUNCTION crawl() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(3.2); RETURN NULL; END $$`,
		`CREATE TRIGGER crawl AFTER INSERT ON card_holds FOR EACH ROW EXECUTE FUNCTION crawl()`)
	alice.InjectsFault("the database is slow")

	answer := deliver(f[0].Client, "sudo", sudofake.Card("alice").Authorize("purchase", naira(700)))

	if code := answer.Text("responseCode"); code == approved || code == "" {
		t.Fatalf("got %s, want a decline", answer.Body)
	}
	apptest.Await(t, "the hold has been made and withdrawn", func() bool { return count(in, `card_holds WHERE held = 0`) == 1 })
	alice.WantBalance(1000)
}
