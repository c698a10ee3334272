package e2e_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/apptest"
)

const remittances = "tiers: {standard: {USD: {dailyMinor: 9000}}}\nfees: {USD: {fixedMinor: 30}}\nconversion: {marginBasisPoints: 100}\n"

func dollarRate(rate string) object {
	return object{"from": "USD", "to": "NGN", "rate": rate, "validForSeconds": 3600}
}

// remitter has 100 dollars and the recipient mum, who is paid in naira at 1500 before any margin.
func remitter(api *apptest.Instance) apptest.Wallet {
	api.Post("/v1/rates", dollarRate("1500")).Want(http.StatusCreated)
	alice := api.Customer("alice", "USD", 10_000)
	apptest.Wallet{Client: alice.Client, Currency: "NGN"}.Recipient("mum", "0123456789")
	return alice
}

func askQuote(w apptest.Wallet, recipient string, minor int64) response {
	return w.Post("/v1/quotes", object{"recipientId": recipient, "amountMinor": minor, "currency": w.Currency})
}

func sendQuoted(w apptest.Wallet, quote response) response {
	return w.Post("/v1/transfers", object{
		"recipientId": quote.Text("recipientId"), "amountMinor": quote.Int("amountMinor"), "currency": w.Currency, "quoteId": quote.ID(),
	})
}

// exchangePosition is the exchange account's debit balance in each currency.
func exchangePosition(api *apptest.Instance) map[string]string {
	position := map[string]string{}
	for _, line := range api.Get("/v1/trial-balance").List("data") {
		if line.Text("account") == "exchange" {
			position[line.Text("currency")] = line.Text("balanceMinor")
		}
	}
	return position
}

func TestARemittanceIsPaidInNairaAndReturnedInDollars(t *testing.T) {
	t.Parallel()
	paystack, f := withPaystack(t, policy(t, remittances))
	paystack.StartAs("success")
	api, alice := f[0], remitter(f[0])
	house := api.Installation.Connect()
	_, err := house.Exec(t.Context(), `BEGIN; SELECT FROM customers WHERE id = '' AND shard = 0 FOR UPDATE`)
	equal(t, "locking the house, which no conversion may need", err, nil)

	quote := askQuote(alice, "mum", 2500).Want(http.StatusCreated)
	equal(t, "the quote",
		[]any{quote.Text("rate"), quote.Int("feeMinor"), quote.Int("totalMinor"), quote.Int("payoutMinor"), quote.Int("limitsLeft.dailyMinor")},
		[]any{"1485", int64(30), int64(2530), int64(3_712_500), int64(9000)})
	alice.WantBalance(10_000)
	sent := sendQuoted(alice, quote).Want(http.StatusAccepted).ID()
	alice.AwaitStatus(sent, "paid")
	equal(t, "unlocking the house", house.Close(t.Context()), nil)

	equal(t, "what Paystack paid", paystack.Made(sent), []domain.Money{naira(3_712_500)})
	alice.WantBalance(7470)
	equal(t, "the position", exchangePosition(api), map[string]string{"USD": "-2500", "NGN": "3712500"})
	for _, path := range []string{"/v1/balances", "/v1/balances?at=2099-01-01T00:00:00Z"} {
		equal(t, path, column(alice.Get(path).List("data"), "currency"), []string{"USD"})
	}
	equal(t, "the statement", column(alice.All("/v1/entries"), "currency"), []string{"USD", "USD"})
	transfer := alice.Get("/v1/transfers/" + sent)
	equal(t, "the transfer's payout", []any{transfer.Int("payoutMinor"), transfer.Text("payoutCurrency")}, []any{int64(3_712_500), "NGN"})
	for _, event := range api.All("/v1/events") {
		want := []any{int64(0), ""}
		if strings.HasPrefix(event.Text("type"), "transfer.") {
			want = []any{int64(3_712_500), "NGN"}
		}
		equal(t, "the payout of "+event.Text("type"), []any{event.Int("data.payoutMinor"), event.Text("data.payoutCurrency")}, want)
	}
	day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format(time.DateOnly) }
	api.Installation.MustRun(append([]string{"reconcile", "--provider=paystack", "--from=" + day(-1), "--to=" + day(1)}, paystackFlags(t, paystack)[1:]...)...)
	api.Installation.MustRun("verify")

	api.Post("/v1/rates", dollarRate("1600")).Want(http.StatusCreated)
	paystack.SetStatus(sent, "reversed")
	f.tenCopies(t, "paystack", paystack.TransferWebhook(sent)).Want(http.StatusOK)
	alice.WantBalance(10_000)
	equal(t, "the position", exchangePosition(api), map[string]string{"USD": "0", "NGN": "0"})
	equal(t, "cases", len(api.All("/v1/cases")), 0)
}

func TestAQuoteRacedOnTwoInstancesPaysOnce(t *testing.T) {
	t.Parallel()
	paystack, f := withPaystack(t)
	paystack.StartAs("success")
	alice := remitter(f[0])
	const rounds = 5
	for range rounds {
		quote := askQuote(alice, "mum", 100)
		answers := apptest.Together(t, 20, func(i int) response { return sendQuoted(alice.Via(f.at(i)), quote) })
		equal(t, "outcomes", outcomes(answers), map[string]int{"": 1, "quote_used": 19})
	}
	alice.AwaitSettled()
	equal(t, "payouts", paystack.Payouts(), rounds)
	alice.WantBalance(10_000 - rounds*100)
}

func TestAQuoteOutlivesARestartAndItsSendOutlivesTheQuote(t *testing.T) {
	t.Parallel()
	in := apptest.Install(t)
	alice := remitter(in.Start(policy(t, remittances), noWorkers))
	used, unused := askQuote(alice, "r1", 100), askQuote(alice, "r1", 100)

	alice = alice.Via(in.Start(policy(t, noLimits+"fees: {USD: {fixedMinor: 999}}"), noWorkers))
	first := sendQuoted(alice.Key("k"), used).Want(http.StatusAccepted)
	equal(t, "a payout in the same currency", first.At("payoutMinor"), nil)
	in.SQL(`UPDATE quotes SET expires_at = now()`)

	sendQuoted(alice.Key("k"), used).WantReplayOf(first)
	sendQuoted(alice, unused).WantError(http.StatusUnprocessableEntity, "quote_expired")
	alice.WantBalance(9870)
}

func TestAHeldConversionReachesAWalletAndTheScreenerSeesBothAmounts(t *testing.T) {
	t.Parallel()
	var question atomic.Value
	screener := serveFake(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		question.Store(string(body))
		_, _ = io.WriteString(w, `{"verdict":"hold"}`)
	}))
	api := apptest.Serve(t, "--screener-url="+screener, policy(t, noLimits+"balanceCaps: {standard: {NGN: 200_000}}"))
	alice, bob := remitter(api), api.Customer("bob", "NGN", 0)
	alice.Post("/v1/recipients", object{"id": "bob", "name": "Bob", "currency": "NGN", "destination": object{"customerId": "bob"}}).Want(http.StatusCreated)

	first, second := sendQuoted(alice, askQuote(alice, "bob", 100)).ID(), sendQuoted(alice, askQuote(alice, "bob", 100)).ID()
	operate(api, "/v1/transfers/"+first+"/release")
	api.Post("/v1/transfers/"+second+"/release", object{"reason": "checked"}).WantError(http.StatusUnprocessableEntity, "limit_exceeded")

	mentions(t, question.Load().(string), `"amountMinor":100,"currency":"USD","payoutMinor":150000,"payoutCurrency":"NGN"`)
	bob.WantBalance(150_000)
	alice.WantBalance(9800)
	equal(t, "bob's wallets", column(bob.Get("/v1/balances").List("data"), "currency"), []string{"NGN"})
}

func TestOnlyTreasuryPostsRatesAndATokenOnlyAsksForQuotes(t *testing.T) {
	t.Parallel()
	identity, flags := identityProvider(t)
	api := apptest.Serve(t, flags...)
	alice := remitter(api)
	alice.Client = api.Bearer(identity.Token("alice"))
	treasury := api.Bearer(api.Installation.CreateKey("treasurer", "treasury"))

	api.Bearer(api.Installation.CreateKey("staff", "read,write,operate,send,deposit,comply")).Post("/v1/rates", dollarRate("1600")).Want(http.StatusForbidden)
	alice.Post("/v1/rates", dollarRate("1600")).Want(http.StatusForbidden)
	alice.Get("/v1/rates").Want(http.StatusForbidden)
	jump := dollarRate("15000")
	treasury.Post("/v1/rates", jump).WantError(http.StatusUnprocessableEntity, "rate_jump")
	equal(t, "rates", column(treasury.Get("/v1/rates").List("data"), "rate"), []string{"1500"})

	jump["jumpReason"] = "redenomination"
	posted := treasury.Key("jump").Post("/v1/rates", jump).Want(http.StatusCreated)
	treasury.Post("/v1/rates", dollarRate("15001")).Want(http.StatusCreated)
	treasury.Key("jump").Post("/v1/rates", jump).WantReplayOf(posted)
	equal(t, "the rate after a late retry", askQuote(alice, "mum", 100).Want(http.StatusCreated).Text("rate"), "15001")
}

func TestABadRateOrQuoteIDNamesItsField(t *testing.T) {
	t.Parallel()
	api := apptest.Serve(t)
	alice := remitter(api)
	for field, values := range map[string][]any{
		"from": {"usd", ""}, "to": {"USD", "ZZZ"}, "rate": {1500.5, "0", "1e3"}, "validForSeconds": {0, -1, 1 << 40}, "jumpReason": {" "},
	} {
		for _, value := range values {
			body := dollarRate("1501")
			body[field] = value
			equal(t, "field", api.Post("/v1/rates", body).Want(http.StatusBadRequest).Text("field"), field)
		}
	}
	for _, id := range []any{"", "q1", "00000000-0000-0000-0000-000000000000", 7} {
		body := object{"recipientId": "r1", "amountMinor": 100, "currency": "USD", "quoteId": id}
		equal(t, "field", alice.Post("/v1/transfers", body).Want(http.StatusBadRequest).Text("field"), "quoteId")
	}
	equal(t, "rates", column(api.Get("/v1/rates").List("data"), "rate"), []string{"1500"})
	alice.WantBalance(10_000)
}

func TestTwoItemsOfABatchCannotShareAQuote(t *testing.T) {
	t.Parallel()
	alice := remitter(apptest.Serve(t))
	quote := askQuote(alice, "mum", 100)
	item := func(key string) object {
		return object{"idempotencyKey": key, "recipientId": "mum", "amountMinor": 100, "currency": "USD", "quoteId": quote.ID()}
	}

	refused := alice.Post("/v1/batches", object{"items": []object{item("a"), item("b")}}).WantError(http.StatusUnprocessableEntity, "batch_refused")
	equal(t, "refusals", column(refused.List("items"), "error"), []string{"quote_used"})
	alice.WantBalance(10_000)

	alice.Post("/v1/batches", object{"items": []object{item("a")}}).Want(http.StatusAccepted)
	equal(t, "the item's payout", sendQuoted(alice.Key("a"), quote).Want(http.StatusAccepted).Int("payoutMinor"), 150_000)
	alice.WantBalance(9900)
}

func TestAQuotesKeyThatIsUsedAgainAfterItsRetentionGetsANewQuote(t *testing.T) {
	t.Parallel()
	api := apptest.Serve(t, shortRetention, noWorkers)
	alice := remitter(api)
	// Both quotes end when this rate does.
	api.Post("/v1/rates", merged(dollarRate("1500"), object{"validForSeconds": 100})).Want(http.StatusCreated)
	used := askQuote(alice.Key("k"), "mum", 100).Want(http.StatusCreated)
	sendQuoted(alice, used).Want(http.StatusAccepted)
	awaitPurge(t, api.Installation)

	fresh := askQuote(alice.Key("k"), "mum", 100).Want(http.StatusCreated)

	sendQuoted(alice, used).WantError(http.StatusUnprocessableEntity, "quote_used")
	sendQuoted(alice, fresh).Want(http.StatusAccepted)
	alice.WantBalance(9800)
}
