package e2e_test

import (
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/adapters/provider/sudo/sudofake"
	"github.com/sendonce/sendonce/cmd/wiring"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/apptest"
	"github.com/sendonce/sendonce/ports"
)

const (
	liveKey  = "sk_live_endtoend0123456789"
	otherKey = "sk_test_another0123456789"
)

// withKey gives Paystack another key, and leaves the sandbox out.
func withKey(flags []string, key string) []string {
	return slices.Concat(flags, []string{"--routes=NGN=paystack", "--paystack-secret-key=" + key})
}

func wantRefusal(t *testing.T, exit apptest.Exit, parts ...string) {
	t.Helper()
	equal(t, "exit code after "+exit.Stderr, exit.Code, 1)
	mentions(t, exit.Stderr, parts...)
}

func tryServe(in *apptest.Installation, flags ...string) apptest.Exit {
	return in.Run(append([]string{"serve", "--listen=127.0.0.1:0"}, flags...)...)
}

func tryReconcile(in *apptest.Installation, baseURLFlag, key string) apptest.Exit {
	return in.Run("reconcile", "--provider=paystack", "--from=2020-01-01", "--to=2020-01-01", baseURLFlag, "--paystack-secret-key="+key)
}

func TestInstallationIsTestOrLiveForGood(t *testing.T) {
	t.Parallel()
	baseURL := "--paystack-base-url=" + serveFake(t, paystackfake.New(liveKey))
	flags := []string{baseURL}
	live, test := apptest.Install(t), apptest.Install(t)

	wantRefusal(t, tryServe(test, append(withKey(flags, liveKey), "--routes=NGN=paystack,*=sandbox")...), "paystack is live and sandbox is test")
	live.Start(withKey(flags, liveKey)...).Stop()
	test.Start().Stop()

	wantRefusal(t, tryServe(live, withKey(flags, paystackKey)...), "live for good", "paystack is test")
	wantRefusal(t, tryServe(live, "--routes=*=sandbox"), "live for good", "sandbox is test")
	wantRefusal(t, tryReconcile(live, baseURL, paystackKey), "live for good", "paystack is test")
	wantRefusal(t, tryServe(test, withKey(flags, liveKey)...), "test for good", "paystack is live")
}

func TestDevRefusesALiveKey(t *testing.T) {
	t.Parallel()
	flags := withKey(paystackFlags(t, paystackfake.New(liveKey)), liveKey)
	wantRefusal(t, apptest.Run(append([]string{"dev", "--listen=127.0.0.1:0", "--data-dir=" + t.TempDir()}, flags...)), "paystack is live and sendonce dev is test")
}

func TestDevelopmentEventMovesNothingOnALiveInstallation(t *testing.T) {
	t.Parallel()
	f := fleet{apptest.Serve(t, append(withKey(paystackFlags(t, paystackfake.New(liveKey)), liveKey), sudoFlag)...)}
	alice, card := f.cardHolder(t, "alice")
	deliver(f[0].Client, "sudo", sudofake.In("production", card.Capture("real", "", naira(300)))).Want(http.StatusOK)

	f.tenCopies(t, "sudo", card.Refund("pretended", "", naira(300))).Want(http.StatusOK)
	mentions(t, awaitCase(t, f[0], "unmatched_event").Text("detail"), "test event", "live installation")
	f.wantCardAnswer(t, card.Authorize("pretended", naira(100)), noSuchCard)

	alice.WantBalance(700)
}

func TestAnotherAccountsKeyMakesNoCallUntilAdoptedAndNeverRepeatsAnUnansweredSend(t *testing.T) {
	t.Parallel()
	ours := paystackfake.New(paystackKey)
	theirs := ours.AddAccount(otherKey)
	flags := paystackFlags(t, ours)
	before := apptest.Serve(t, flags...)
	in := before.Installation
	alice := before.Customer("alice", "NGN", 1000)
	link(alice, "paystack", "virtual_account", "9900000099")
	alice.AwaitStatus(alice.Sent(100), "paid")
	ours.HideTransfers(true)
	ours.DropAnswers(1000)
	unanswered := alice.Sent(100)
	apptest.Await(t, "our account has paid", func() bool { return ours.Payouts() == 2 })
	before.Stop()

	api := in.Start(withKey(flags, otherKey)...)
	alice = alice.Via(api)
	queued := alice.Sent(100)
	unknownAccount := awaitCase(t, api, "unknown_account")
	api.AwaitLog("the credential shows none of our transfers")
	api.InjectsFault("Paystack's key is another account's")
	deposit := theirs.Deposit("9900000099", naira(5000))
	failure := theirs.Event("transfer.failed", object{"reference": unanswered, "status": "failed", "amount": 100, "currency": "NGN"})
	for _, webhook := range []ports.Webhook{deposit, failure} {
		deliver(api.Client, "paystack", webhook).WantError(http.StatusServiceUnavailable, "unavailable")
	}
	wantRefusal(t, tryReconcile(in, flags[2], otherKey), "have not been shown to be this installation's")
	equal(t, "the other account's orders", theirs.Orders(), 0)
	alice.WantBalance(700)

	resolve(api, unknownAccount, "adopt").Want(http.StatusOK)
	alice.AwaitStatus(queued, "paid")
	in.AddUptime(pastEveryDelay)
	awaitLookups(t, in, 2)
	wantNoRefund(api, awaitCase(t, api, "unknown_outcome"))
	equal(t, "the other account's orders", theirs.Orders(), 1)

	ours.HideTransfers(false)
	api.Stop()
	alice = alice.Via(in.Start(flags...))
	in.HurryTasks()
	alice.AwaitStatus(unanswered, "paid")
	equal(t, "payouts by each account", []int{ours.Payouts(), theirs.Payouts()}, []int{2, 1})
	alice.WantBalance(700)
}

func TestRotatedKeyPassesByItselfBesideTheOldOneAndAfterAnOutage(t *testing.T) {
	t.Parallel()
	paystack := paystackfake.New(paystackKey)
	gate := &orderGate{bank: paystack}
	var down atomic.Bool
	flags := paystackFlags(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		gate.ServeHTTP(w, r)
	}))
	old := apptest.Serve(t, flags...)
	in := old.Installation
	alice := old.Customer("alice", "NGN", 1000)
	link(alice, "paystack", "virtual_account", "9900000099")
	alice.AwaitStatus(alice.Sent(100), "paid")
	signedWithOld := paystack.Deposit("9900000099", naira(50))
	paystack.RotateKey(otherKey)

	down.Store(true)
	rotated := in.Start(withKey(flags, otherKey+","+paystackKey)...)
	rotated.AwaitLog("cannot check the credential yet")
	down.Store(false)
	apptest.Await(t, "the new key is accepted", func() bool { return count(in, `credentials WHERE provider = 'paystack'`) == 2 })
	apptest.Together(t, 4, func(i int) string { return alice.Via(fleet{old, rotated}.at(i)).Sent(100) })
	alice.AwaitSettled()

	// The old key loses a send, and only the new one is left to repeat it.
	rotated.Stop()
	lost := gate.loseASend(t, alice)
	old.Stop()
	paystack.RevokeOldKeys()
	gate.shut.Store(false)
	alice = alice.Via(in.Start(withKey(flags, otherKey+","+paystackKey)...))
	alice.AwaitStatus(lost, "paid")
	for _, webhook := range []ports.Webhook{signedWithOld, paystack.Deposit("9900000099", naira(50))} {
		deliver(alice.Client, "paystack", webhook).Want(http.StatusOK)
	}
	equal(t, "payouts", paystack.Payouts(), 6)
	equal(t, "cases", count(in, "cases"), 0)
	alice.WantBalance(500)
}

func TestKeyChangesFreelyWhileNoTransferIsAtStake(t *testing.T) {
	t.Parallel()
	ours := paystackfake.New(paystackKey)
	theirs, flags, in := ours.AddAccount(otherKey), paystackFlags(t, ours), apptest.Install(t)
	in.Start(flags...).Stop()

	alice := in.Start(withKey(flags, otherKey)...).Customer("alice", "NGN", 1000)

	alice.AwaitStatus(alice.Sent(100), "paid")
	equal(t, "payouts by each account", []int{ours.Payouts(), theirs.Payouts()}, []int{0, 1})
	equal(t, "cases", count(in, "cases"), 0)
}

// branchSettings are those of a team's own adapter, which does not say what its credential is.
type branchSettings struct {
	Branch   string
	branches map[string]*bank
}

func (*branchSettings) Configured() bool                { return false }
func (s *branchSettings) Open() (ports.Provider, error) { return s.branches[s.Branch], nil }

func TestAnySettingOfATeamsOwnAdapterCountsAsItsCredential(t *testing.T) {
	t.Parallel()
	north, south := &bank{terms: deduplicates, paid: map[string]int{}}, &bank{terms: deduplicates, paid: map[string]int{}}
	in := apptest.Install(t, wiring.WithProvider("bank", &branchSettings{branches: map[string]*bank{"north": north, "south": south}}))
	api := in.Start(viaBank, "--bank-branch=north")
	alice := api.Customer("alice", "NGN", 1000)
	first := alice.Sent(100)
	alice.AwaitStatus(first, "paid")
	api.Stop()

	api = in.Start(viaBank, "--bank-branch=south")
	second := alice.Via(api).Sent(100)
	mistake := awaitCase(t, api, "unknown_account")
	resolve(api, mistake, "dismiss").Want(http.StatusOK)
	equal(t, "the case that opens again", awaitCase(t, api, "unknown_account").ID(), mistake.ID())
	api.Stop()

	in.Start(viaBank, "--bank-branch=north").AwaitStatus(second, "paid")
	north.wantPaidOnce(t, first, second)
	south.wantPaidOnce(t)
}

func TestDatabaseUnderAnotherIDIsRefusedUntilItsOwnIsPutBack(t *testing.T) {
	t.Parallel()
	paystack := paystackfake.New(paystackKey)
	flags := paystackFlags(t, paystack)
	api := apptest.Serve(t, flags...)
	in := api.Installation
	alice := api.Customer("alice", "NGN", 1000).Key("rent")
	sent := alice.Sent(100)
	alice.AwaitStatus(sent, "paid")
	api.Stop()
	var own string
	in.SQL(`SELECT installation_id::text FROM installation`, &own)

	in.SQL(`UPDATE installation SET installation_id = gen_random_uuid()`)
	for _, exit := range []apptest.Exit{tryServe(in, flags...), in.Run("verify")} {
		wantRefusal(t, exit, "another installation id", "replace the row of the table installation")
	}

	in.SQL(`UPDATE installation SET installation_id = '` + own + `'`)
	equal(t, "the retry's transfer", alice.Via(in.Start(flags...)).Sent(100), sent)
	equal(t, "payouts", paystack.Made(sent), []domain.Money{naira(100)})
}

func TestCountersThatAMoveLeftBehindCatchUp(t *testing.T) {
	t.Parallel()
	const restart = `ALTER SEQUENCE commits_id_seq RESTART; UPDATE uptime SET nanoseconds = 0;`
	for name, repair := range map[string]string{
		"not repaired":   ``,
		"set to the top": `SELECT setval('commits_id_seq', (SELECT max(commit_id) FROM feed))`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bank := bankThatLosesASend(domain.ProviderTerms{LookupDelay: pastEveryDelay})
			in := bank.install(t)
			in.AddUptime(100 * pastEveryDelay)
			api := in.Start(viaBank)
			alice := api.Customer("alice", "NGN", 1000)
			lost := alice.Sent(100)
			bank.awaitCalls(t, 1)
			events := len(api.All("/v1/events"))
			api.Stop()

			in.SQL(restart + repair)
			api = in.Start(viaBank)
			alice = alice.Via(api)
			in.AddUptime(2 * pastEveryDelay)

			alice.Fund(500)
			alice.AwaitStatus(lost, "paid")
			bank.wantPaidOnce(t, lost)
			equal(t, "events", len(api.All("/v1/events")), events+2)
			equal(t, "notes that share a number", count(in, `(SELECT serial FROM notes GROUP BY serial HAVING count(*) > 1) shared`), 0)
			alice.WantBalance(1400)
		})
	}
}

func TestRefusedKeyStaysRefusedAfterTheRetentionWindow(t *testing.T) {
	t.Parallel()
	paystack, f := withPaystack(t, shortRetention)
	alice := f[0].Customer("alice", "NGN", 0)
	refusal := alice.Key("first").Send(100).WantError(http.StatusUnprocessableEntity, "insufficient_funds")
	alice.Fund(1000)
	alice.AwaitStatus(alice.Key("second").Sent(100), "paid")
	apptest.Await(t, "the window has passed", func() bool { return count(f[0].Installation, `claims WHERE expires_at IS NOT NULL`) == 0 })

	alice.Via(f[1]).Key("first").Send(100).WantReplayOf(refusal)

	equal(t, "payouts", paystack.Payouts(), 1)
	alice.WantBalance(900)
}
