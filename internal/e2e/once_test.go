package e2e_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/internal/apptest"
)

func TestFiftyRequestsWithOneKeyMakeOneTransfer(t *testing.T) {
	onOneAndTwo(t, func(t *testing.T, start func(...string) fleet) {
		f := start()
		alice := f[0].Customer("alice", "USD", 1000)

		answers := apptest.Together(t, 50, func(i int) response { return alice.Via(f.at(i)).Key("k").Send(100) })

		var fresh int
		for _, answer := range answers {
			equal(t, "answer", answer.Want(http.StatusAccepted).Body, answers[0].Body)
			if !answer.Replayed() {
				fresh++
			}
		}
		equal(t, "answers that are not replays", fresh, 1)
		equal(t, "transfers", column(alice.All("/v1/transfers"), "id"), []string{answers[0].ID()})
		alice.WantBalance(900)
	})
}

func TestRetryAfterSuccessGetsTheStoredAnswer(t *testing.T) {
	onOneAndTwo(t, func(t *testing.T, start func(...string) fleet) {
		f := start()
		alice := f[0].Customer("alice", "USD", 1000).Key("k")
		first := alice.Send(100).Want(http.StatusAccepted)
		alice.AwaitStatus(first.ID(), "paid")

		again := alice.Via(f.at(1)).Send(100)

		again.WantReplayOf(first)
		equal(t, "status", again.Text("status"), "pending")
		equal(t, "location", again.Header.Get("Location"), "/v1/transfers/"+first.ID())
		alice.WantBalance(900)
	})
}

func TestSameKeyWithANewAmountIsRefused(t *testing.T) {
	onOneAndTwo(t, func(t *testing.T, start func(...string) fleet) {
		f := start()
		alice := f[0].Customer("alice", "USD", 1000).Key("k")
		first := alice.Send(100).Want(http.StatusAccepted)

		alice.Via(f.at(1)).Send(101).WantError(http.StatusUnprocessableEntity, "idempotency_key_reused")

		alice.Send(100).WantReplayOf(first)
		equal(t, "transfers", len(alice.All("/v1/transfers")), 1)
		alice.WantBalance(900)
	})
}

func TestFailureBeforeCommitRollsBackKeyAndDebit(t *testing.T) {
	onOneAndTwo(t, func(t *testing.T, start func(...string) fleet) {
		f := start()
		alice := f[0].Customer("alice", "USD", 1000).Key("k")
		// A deferred trigger fires when every row has been written.
		changeTriggers(t, f[0].Installation, `CREATE CONSTRAINT TRIGGER fail AFTER INSERT ON transfers
			INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse_change()`)

		if f[0].Installation.OnCitus() {
			alice.InjectsFault("a worker fails to commit, and Citus does not say why")
			alice.Send(100).WantError(http.StatusServiceUnavailable, "unavailable")
		} else {
			alice.Send(100).WantError(http.StatusInternalServerError, "internal_error")
		}
		alice.WantBalance(1000)
		equal(t, "transfers", len(alice.All("/v1/transfers")), 0)

		changeTriggers(t, f[0].Installation, `DROP TRIGGER fail ON transfers`)
		equal(t, "replayed", alice.Via(f.at(1)).Send(100).Want(http.StatusAccepted).Replayed(), false)
		alice.WantBalance(900)
	})
}

func TestDuplicateOfAStuckRequestIsToldToRetry(t *testing.T) {
	onOneAndTwo(t, func(t *testing.T, start func(...string) fleet) {
		f := start()
		alice := f[0].Customer("alice", "USD", 1000).Key("k")
		awaitStuck, release := stickSends(t, f[0].Installation)
		defer release()
		first := meanwhile(t, func() response { return alice.Send(100) })
		awaitStuck()

		alice.InjectsFault("the original is stuck in its transaction")
		began := time.Now()
		duplicate := alice.Via(f.at(1)).Send(100).WantError(http.StatusConflict, "request_in_progress")
		if waited := time.Since(began); waited < 1500*time.Millisecond {
			t.Errorf("the duplicate gave up after only %s", waited)
		}
		equal(t, "Retry-After", duplicate.Header.Get("Retry-After"), "1")

		release()
		original := first().Want(http.StatusAccepted)
		alice.Via(f.at(1)).Send(100).WantReplayOf(original)
		alice.WantBalance(900)
	})
}

func TestLostProviderAnswerNeverPaysTwice(t *testing.T) {
	onOneAndTwo(t, func(t *testing.T, start func(...string) fleet) {
		paystack := paystackfake.New(paystackKey)
		paystack.DropAnswers(1)
		alice := start(paystackFlags(t, paystack)...)[0].Customer("alice", "NGN", 1000)

		alice.AwaitStatus(alice.Sent(100), "paid")

		equal(t, "payouts", paystack.Payouts(), 1)
		equal(t, "orders", paystack.Orders(), 1)
		alice.WantBalance(900)
	})
}
