package console_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/apptest"
)

func serveFake(t *testing.T, fake http.Handler) (url string) {
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAHeldTransferShowsItsCauseAndItsCustomersStanding(t *testing.T) {
	o := open(t, "--screener-url="+serveFake(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"verdict":"hold","reason":"name is close to a listed person"}`)
	})))
	alice, v := o.Customer("alice", "USD", 1000), o.staff("comply")
	path := "/console/held/" + alice.Sent(100)
	o.Patch("/v1/customers/alice", apptest.Object{"frozen": true}).Want(http.StatusOK)
	v.see(path, "held because screening asked for a review", "The screener's reason: <q><bdi>name is close to a listed person", "The customer is frozen", "Ada Obi")
	v.see("/console/held?cause=screening", path+"?cause=screening", "Frozen")
	lacks(t, v.see("/console/held?cause=frozen"), path)
	says(t, v.act(path, v.fill(path, "release", "checked")).Want(http.StatusUnprocessableEntity), "the customer is frozen")
	alice.WantBalance(900)
}

func TestUnmatchedMoneyIsAssignedOnEvidenceAndOnlyOnceConfirmed(t *testing.T) {
	o := open(t)
	alice, typo, v := o.Customer("alice", "USD", 0), o.Customer("alica", "USD", 0), o.staff("operate")
	o.hear(domain.Arrival{
		TransactionID: "100004270102143015123456789012", Account: "9988776655", Amount: domain.Money{Minor: 700, Currency: "USD"},
		Payer: domain.Counterparty{Name: "Chidi Eze", Bank: "GTBank", Account: "0123456789"}, Memo: "for Alice",
	}, `{"creditAccountNumber":"9988776655"}`)
	path := o.newestCase()
	v.see(path, "Chidi Eze", "GTBank", "••••6789", "for Alice", "100004270102143015123456789012", "••••6655")

	form := v.fill(path, "assign", "her uncle", "customerId", "alica")
	asked := says(t, v.send(path, form).Want(http.StatusOK), "$7.00 goes from suspense to the wallet of alica.", "Nothing has been done yet")
	form.Set("customerId", "alice")
	form.Set("confirmed", find(t, asked, `name="confirmed" value="([^"]+)"`))
	says(t, v.send(path, form).Want(http.StatusOK), "to the wallet of alice.")
	alice.WantBalance(0)

	v.follow(v.act(path, form), "<dt>Assigned to</dt><dd>alice", "her uncle", "key “operate”")
	alice.WantBalance(700)
	typo.WantBalance(0)
}

func TestGoingBackFromAConfirmationKeepsWhatWasTypedAndMovesNothing(t *testing.T) {
	o := open(t)
	alice, v, path := o.Customer("alice", "USD", 0), o.staff("operate"), o.strayMoney(700)
	form := v.fill(path, "assign", "hers", "customerId", "alice")
	form.Set("confirmed", find(t, v.send(path, form), `name="confirmed" value="([^"]+)"`))
	form.Set("edit", "1")
	says(t, v.send(path, form).Want(http.StatusOK), "hers</textarea>", `name="customerId" value="alice"`)
	alice.WantBalance(0)
}

func TestACaseShowsTheProvidersCallsToAKeyThatOnlyOperates(t *testing.T) {
	o := open(t)
	path := o.contradict(o.Customer("alice", "USD", 1000).Sent(100), "account dormant", `{"status":"failed"}`)
	o.staff("operate").see(path, "Call to bank", "Send 1: paid", "News from bank", "account dormant", `"status": "failed"`)
}

func TestAnOldResumeFormSaysWhoHasPausedAgain(t *testing.T) {
	o := open(t)
	v, colleague := o.staff("operate"), o.staff("treasury")
	const path = "/console/providers/bank"
	v.send(path, v.fill(path, "pause", "outage")).Want(http.StatusSeeOther)
	old := v.fill(path, "resume", "mended")
	colleague.send(path, colleague.fill(path, "resume", "mended")).Want(http.StatusSeeOther)
	colleague.send(path, colleague.fill(path, "pause", "outage")).Want(http.StatusSeeOther)

	stale := says(t, v.send(path, old).Want(http.StatusConflict), "out of date", "Since you opened the page: <bdi>Paused: outage</bdi> · by key “treasury”", "Dispatch is paused")
	old.Set("idempotencyKey", formKey(t, stale))
	v.follow(v.send(path, old), "Dispatch is running")
}

func TestARefundThatTheProviderCannotBeAskedAboutSaysThatNothingWasDone(t *testing.T) {
	o := open(t)
	alice, v := o.Customer("alice", "USD", 1000), o.staff("operate")
	path := o.contradict(alice.Sent(100), "", "{}")
	o.InjectsFault("the bank is down")
	o.bank.down.Store(true)
	page := v.act(path, v.fill(path, "refund", "the bank says so")).Want(http.StatusServiceUnavailable)
	lacks(t, says(t, page, "Nothing was done, because the provider did not answer the look-up: unknown (", "deadline exceeded"), "may or may not")
	alice.WantBalance(900)
}

func TestCasesAreWorkedOldestFirstAndOnToTheNext(t *testing.T) {
	o := open(t)
	v := o.staff("operate")
	other := o.contradict(o.Customer("alice", "USD", 1000).Sent(100), "", "{}")
	for minor := range int64(119) {
		o.hear(domain.Arrival{TransactionID: "t" + strconv.FormatInt(minor, 10), Account: "9988776655", Amount: domain.Money{Minor: minor + 1, Currency: "USD"}}, "{}")
	}
	var want, got []string
	for _, c := range slices.Backward(o.All("/v1/cases")[:119]) {
		want = append(want, "/console/cases/"+c.ID()+"?kind=unmatched_money")
	}
	v.see("/console/cases", "All 120", "Unmatched money 119", "Contradiction 1", other)
	for page := v.see("/console/cases?kind=unmatched_money"); ; page = v.see(nextPage(t, page)) {
		got = append(got, regexp.MustCompile(`/console/cases/[^"]+`).FindAllString(page.Body, -1)...)
		if !strings.Contains(page.Body, `rel="next"`) {
			break
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	v.see(want[0], `rel="next" href="`+want[1])
	v.follow(v.act(want[0], v.fill(want[0], "dismiss", "a test payment")), `rel="next" href="`+want[1], `class="back" href="/console/cases?kind=unmatched_money"`)
}

func TestWhoeverLosesARaceIsToldWhoDecidedWhat(t *testing.T) {
	o := open(t, "--workers=0")
	alice, v, colleague := o.Customer("alice", "USD", heldFrom), o.staff("operate"), o.staff("comply")
	path := "/console/held/" + alice.Sent(heldFrom)
	late := v.fill(path, "reject", "no invoice")
	colleague.act(path, colleague.fill(path, "release", "invoice seen")).Want(http.StatusSeeOther)
	says(t, v.act(path, late).Want(http.StatusUnprocessableEntity), "Nothing was changed", "Released: invoice seen</bdi> · by key “comply”", "<q>no invoice</q>")
	alice.WantBalance(0)

	lacks(t, v.see(path+"?done=1", "Released: invoice seen</bdi> · by key “comply”"), "Recorded")
	colleague.see(path, "Recorded")
}

func TestCodesAreSpelledOut(t *testing.T) {
	o := open(t)
	v, path := o.staff("read,operate"), o.strayMoney(700)
	o.Customer("alice", "USD", 0)
	refused := v.act(path, v.fill(path, "mark_paid", "why not")).Want(http.StatusUnprocessableEntity)
	dismissed := v.follow(v.act(path, v.fill(path, "dismiss", "a test payment")), "Resolved unmatched money by dismiss")
	for _, page := range []apptest.Response{refused, dismissed, v.see("/console/customer?id=alice&tab=history", "not frozen")} {
		text := regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page.Body, " ")
		if code := regexp.MustCompile(`\b[a-z]+_[a-z]+\b|kycStatus`).FindString(strings.ReplaceAll(text, "evt_", "")); code != "" {
			t.Errorf("the page shows %s:\n%s", code, text)
		}
	}
}

func TestALostPayoutLeadsToItsDebitAndAMissedDepositToItsCustomer(t *testing.T) {
	o, _ := openWith(t, "USD", "--routes=*=sandbox")
	lost, missed, reference := domain.NameID("lost").String(), domain.NameID("missed").String(), domain.NameID("payout").String()
	var alicesShard string
	o.Installation.SQL(`SELECT shard::text FROM customers WHERE id = 'alice'`, &alicesShard)
	o.Installation.SQL(`INSERT INTO cases (id, kind, customer_id, provider, subject, amount, currency, detail, opened_at, shard) VALUES
		('` + lost + `', 'lost_payout', '', 'sandbox', '` + reference + `', 2550, 'USD', '', now(), 0),
		('` + missed + `', 'missed_deposit', 'alice', 'sandbox', '` + reference + `', 700, 'USD', '', now(), ` + alicesShard + `)`)
	v := o.staff("operate")
	v.see(find(t, v.see("/console/cases/"+lost), `href="([^"]+)">debit that customer`), `value="25.50"`, `value="provider:sandbox" selected`, reference)
	v.see("/console/cases/"+missed, "The missed deposit of $7.00 is credited", `name="customerId" value="alice"`)
}
