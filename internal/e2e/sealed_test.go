package e2e_test

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/internal/apptest"
	"github.com/sendonce/sendonce/internal/seal"
)

// private is personal data that [livePrivately] gives the service about one customer.
var private = []string{"Chiamaka Eze", "0987654321", "Big sister", "school fees", "order-4711", "9900000123", "Aunt Ngozi", "for the roof", "Alice Okafor", "thanks for lunch"}

// dump is every row of every table as text.
func dump(t *testing.T, in *apptest.Installation) string {
	t.Helper()
	conn := in.Connect()
	rows, _ := conn.Query(t.Context(), `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	equal(t, "error", err, nil)
	var all strings.Builder
	for _, table := range tables {
		var text string
		in.SQL(fmt.Sprintf(`SELECT coalesce(string_agg('%s ' || r::text, E'\n'), '') FROM %[1]s r`, table), &text)
		all.WriteString(text + "\n")
	}
	return all.String()
}

// leaks lists the words that a dump or an answer holds, as text or as bytes, each with the start of its line.
func leaks(text string, words ...string) (found []string) {
	for line := range strings.Lines(text) {
		for _, word := range words {
			if strings.Contains(line, word) || strings.Contains(line, hex.EncodeToString([]byte(word))) {
				found = append(found, fmt.Sprintf("%s in %.30s", word, line))
			}
		}
	}
	return found
}

// privateLife is what alice has done.
type privateLife struct {
	alice apptest.Wallet
	// payout repeats her first send, and sent was its first answer.
	payout func(apptest.Client) response
	sent   response
}

// livePrivately has alice pay, be paid and be saved as a recipient, and leaves her wallet empty.
func livePrivately(t *testing.T, api *apptest.Instance, paystack *paystackfake.Server) privateLife {
	t.Helper()
	alice, bob := api.Customer("alice", "NGN", 0), api.Customer("bob", "NGN", 100)
	alice.Post("/v1/deposits", object{"amountMinor": 400, "currency": "NGN", "reference": "wire-1", "payer": object{"name": "Aunt Ngozi"}, "memo": "for the roof"}).Want(http.StatusCreated)
	link(alice, "paystack", "virtual_account", "9900000123")
	deliver(api.Client, "paystack", paystack.Deposit("9900000123", naira(500))).Want(http.StatusOK)
	bob.Post("/v1/recipients", object{"id": "friend", "name": "Alice Okafor", "currency": "NGN", "destination": object{"customerId": "alice"}}).Want(http.StatusCreated)
	bob.Post("/v1/transfers", object{"recipientId": "friend", "amountMinor": 100, "currency": "NGN", "memo": "thanks for lunch"}).Want(http.StatusAccepted)
	destination := object{"bankCode": "058", "accountNumber": "0987654321"}
	alice.Post("/v1/name-enquiries", object{"currency": "NGN", "destination": destination})
	alice.Post("/v1/recipients", object{"id": "sister", "name": "Chiamaka Eze", "currency": "NGN", "destination": destination}).Want(http.StatusCreated)
	alice.Patch("/v1/recipients/sister", object{"nickname": "Big sister"}).Want(http.StatusOK)
	life := privateLife{alice: alice, payout: func(c apptest.Client) response {
		return c.For("alice").Key("fees").Post("/v1/transfers",
			object{"recipientId": "sister", "amountMinor": 1000, "currency": "NGN", "memo": "school fees", "metadata": object{"order": "order-4711"}})
	}}
	life.sent = life.payout(api.Client).Want(http.StatusAccepted)
	alice.AwaitStatus(life.sent.ID(), "paid")
	deliver(api.Client, "paystack", paystack.TransferWebhook(life.sent.ID())).Want(http.StatusOK)
	return life
}

// installWithKey returns an installation that has had a data key from its start.
func installWithKey(t *testing.T) *apptest.Installation {
	return apptest.InstallWith(t, []string{"--data-key=" + seal.NewKey()})
}

func TestWithAKeyADumpHoldsNothingPersonalAndTheServiceReadsItAll(t *testing.T) {
	t.Parallel()
	in, paystack := installWithKey(t), paystackfake.New(paystackKey)
	api := in.Start(paystackFlags(t, paystack)...)
	life := livePrivately(t, api, paystack)
	equal(t, "leaks", leaks(dump(t, in), private...), nil)
	life.payout(api.Client).WantReplayOf(life.sent)
	mentions(t, life.alice.Get("/v1/entries").Body, "Chiamaka Eze", "school fees", "Aunt Ngozi", "thanks for lunch")
	mentions(t, life.alice.Get("/v1/instruments").Body, "9900000123")
	mentions(t, api.Get("/v1/transfers/"+life.sent.ID()+"/timeline").Body, "transfer.success")
}

func TestTamperingIsNamedByVerifyAndLeadsToNoPayout(t *testing.T) {
	t.Parallel()
	const unguarded = `SET session_replication_role = replica; `
	for name, c := range map[string]struct {
		table, harm, named string
		// queued says that the harm is to the payout that is waiting, and not to the wallet.
		queued bool
	}{
		"an edited destination": {
			table: "recipients", queued: true, named: "the row of recipients with customer_id 'alice', id 'r1'",
			harm: `UPDATE recipients SET seal = NULL, destination = '{"accountNumber":"6666666666"}' WHERE customer_id = 'alice'`,
		},
		"a copied destination": {
			table: "recipients", queued: true, named: "the row of recipients with customer_id 'alice', id 'r1'",
			harm: `UPDATE recipients SET seal = (SELECT seal FROM true_recipients WHERE customer_id = 'mallory') WHERE customer_id = 'alice'`,
		},
		"a larger transfer": {table: "transfers", queued: true, harm: `UPDATE transfers SET amount = 900`, named: "the row of transfers"},
		"a forged deposit": {
			table: "wallets, entries", named: "the row of wallets with customer_id 'alice', currency 'NGN'",
			harm: `INSERT INTO entries (at, amount, balance, subject, customer_id, currency, kind, debit, credit, reference, shard)
				SELECT now(), 5000, 5900, gen_random_uuid(), id, 'NGN', 'deposit', 'bank', 'wallet', 'forged', shard FROM customers WHERE id = 'alice';
				UPDATE wallets SET available = 5900 WHERE customer_id = 'alice'`,
		},
		"a deleted entry": {
			table: "wallets, entries", named: "the entries of wallet 'alice' NGN are not those that were posted",
			harm: `DELETE FROM entries WHERE kind = 'send'; UPDATE wallets SET available = 1000, pending = 0 WHERE customer_id = 'alice'`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bank := &bank{terms: deduplicates, paid: map[string]int{}}
			in := apptest.InstallWith(t, []string{"--data-key=" + seal.NewKey()}, bank.option())
			api := in.Start(viaBank, noWorkers)
			alice, mallory := api.Customer("alice", "NGN", 1000), api.Customer("mallory", "NGN", 1000)
			alice.Sent(100)
			for table := range strings.SplitSeq(c.table, ", ") {
				in.SQL(fmt.Sprintf(`CREATE TABLE true_%s AS SELECT * FROM %[1]s`, table))
			}
			in.SQL(unguarded + c.harm)
			exit := in.Run("verify")
			equal(t, "exit code", exit.Code, 1)
			mentions(t, exit.Stdout, c.named)

			if c.queued {
				worker := in.Start(viaBank)
				worker.AwaitLog("cannot be used")
				worker.Stop()
				bank.wantPaidOnce(t)
			} else {
				api.InjectsFault("the wallet was tampered with")
				alice.Send(950).WantError(http.StatusServiceUnavailable, "unavailable")
				equal(t, "transfers", count(in, "transfers"), 1)
				mallory.Post("/v1/recipients", object{"name": "M", "currency": "NGN", "destination": object{"accountNumber": "1"}}).Want(http.StatusCreated)
			}
			for table := range strings.SplitSeq(c.table, ", ") {
				in.SQL(unguarded + fmt.Sprintf(`DELETE FROM %s; INSERT INTO %[1]s SELECT * FROM true_%[1]s`, table))
			}
		})
	}
}

func TestAForgedOrWidenedAPIKeyDoesNotWork(t *testing.T) {
	t.Parallel()
	in := installWithKey(t)
	reader := in.CreateKey("reader", "read")
	in.SQL(`UPDATE api_keys SET scopes = 'read write' WHERE name = 'reader';
		INSERT INTO api_keys (id, name, scopes, secret_hash) VALUES ('key_forged', 'forged', 'read', sha256('so_FORGED'))`)
	api := in.Start()
	for _, secret := range []string{reader, "so_FORGED"} {
		api.Bearer(secret).Get("/v1/providers").Want(http.StatusUnauthorized)
	}
	mentions(t, in.Run("verify").Stdout, "key_forged")
	in.SQL(`DELETE FROM api_keys WHERE name <> 'test'`)
}

func TestOldRowsAreSealedAndKeysRotateWithNothingLost(t *testing.T) {
	t.Parallel()
	in, paystack := apptest.Install(t), paystackfake.New(paystackKey)
	flags := paystackFlags(t, paystack)
	plain := in.Start(flags...)
	life := livePrivately(t, plain, paystack)
	plain.Stop()
	equal(t, "words stored in the clear", len(leaks(dump(t, in), private...)) >= len(private), true)
	first, second := seal.NewKey(), seal.NewKey()
	with := func(keys string, flags ...string) { in.Flags = append([]string{"--data-key=" + keys}, flags...) }
	refused := func(cure string) {
		t.Helper()
		exit := in.Run("serve", "--routes=*=sandbox", "--listen=127.0.0.1:0")
		mentions(t, exit.Stderr, "SENDONCE_DATA_KEY", cure)
	}

	with(first, "--sealed-only")
	refused("run `sendonce seal`")
	with(first)
	mixed := in.Start(flags...)
	mixed.AwaitLog("run `sendonce seal`")
	life.alice.Via(mixed).Fund(7)
	mentions(t, in.MustRun("seal"), "Every row is under the first key")
	equal(t, "leaks", leaks(dump(t, in), private...), nil)
	mixed.Stop()

	in.Flags = nil
	refused("this database is sealed")
	with(second)
	refused("add that key to the list")
	with(second + "," + first)
	in.MustRun("verify")
	with(second)
	refused("add that key to the list")
	with(second + "," + first)
	in.MustRun("seal")

	with(second, "--sealed-only")
	api := in.Start(flags...)
	life.payout(api.Client).WantReplayOf(life.sent)
	deliver(api.Client, "paystack", paystack.Deposit("9900000123", naira(50))).Want(http.StatusOK)
	life.alice.Via(api).WantBalance(57)
}

func TestSealKeepsTheOldKeyWhileAnIdleInstanceStillSealsWithIt(t *testing.T) {
	t.Parallel()
	old, next := seal.NewKey(), seal.NewKey()
	in := apptest.InstallWith(t, []string{"--data-key=" + old + "," + next})
	in.Start(noWorkers)
	apptest.Await(t, "the instance has ticked", func() bool { return count(in, "data_keys WHERE ticks > 0") == 1 })

	in.Flags = []string{"--data-key=" + next + "," + old}
	exit := in.Run("seal")

	equal(t, "exit code", exit.Code, 1)
	mentions(t, exit.Stderr, "restart every instance")
	equal(t, "keys in use", count(in, "data_keys"), 2)
}
