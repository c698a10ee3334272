package paystack_test

import (
	"slices"
	"testing"
	"time"

	"github.com/sendonce/sendonce/domain"
)

func instrument(kind domain.InstrumentKind) domain.Instrument {
	return domain.Instrument{Kind: kind, Currency: "NGN", Details: map[string]string{"email": "ada@example.com"}, CreatedAt: time.Now()}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestDepositIsTheSameByWebhookAndByQuery(t *testing.T) {
	adapter, fake := start(t)
	account := instrument(domain.VirtualAccount)
	opened := must(adapter.OpenInstrument(t.Context(), account))
	if opened.Status != domain.InstrumentActive || opened.Details["bankName"] != "Test Bank" {
		t.Fatalf("opened %+v", opened)
	}
	account.ExternalID = opened.ExternalID
	fake.Deposit("9900009999", amount)
	var want []domain.Arrival
	for range 60 {
		want = append(want, must(adapter.ReadWebhook(t.Context(), fake.Deposit(account.ExternalID, amount))).Fact.(domain.Arrival))
	}
	slices.Reverse(want)
	if got := must(adapter.Arrivals(t.Context(), account)); !slices.Equal(got, want) || got[0].Amount != amount || got[0].Account != account.ExternalID {
		t.Errorf("listed %v, want %v", got, want)
	}
	account.CreatedAt = time.Now().Add(time.Minute)
	if got := must(adapter.Arrivals(t.Context(), account)); len(got) != 0 {
		t.Errorf("listed %d deposits from before the account was linked", len(got))
	}
}

func TestArrivalsDoNotTrustTheFilter(t *testing.T) {
	adapter, _ := start(t, canned{route: "GET /transaction", status: 200, body: `{"status":true,"meta":{"pageCount":1},"data":[
		{"id":1,"status":"success","amount":5,"authorization":{"channel":"dedicated_nuban","receiver_bank_account_number":"9900000002"}},
		{"id":2,"status":"failed","amount":5,"authorization":{"channel":"dedicated_nuban","receiver_bank_account_number":"9900000001"}},
		{"id":3,"status":"success","amount":5,"channel":"card"}]}`})
	if got := must(adapter.Arrivals(t.Context(), domain.Instrument{ExternalID: "9900000001"})); len(got) != 0 {
		t.Errorf("listed %v, none of which reached this account", got)
	}
}

func TestMandateIsChargedOnceAndOnlyWhenActive(t *testing.T) {
	adapter, fake := start(t)
	mandate := instrument(domain.Mandate)
	requested := must(adapter.OpenInstrument(t.Context(), mandate))
	mandate.Handle = requested.Handle
	if polled := must(adapter.LookupInstrument(t.Context(), mandate)); polled.Status != domain.InstrumentPending || requested.Details["redirectUrl"] == "" {
		t.Fatalf("requested %+v, then polled %+v", requested, polled)
	}
	if created := must(adapter.ReadWebhook(t.Context(), fake.ApproveMandate(mandate.Handle))); created.Fact != nil {
		t.Errorf("an event that names no request gave %+v", created.Fact)
	}
	approved := must(adapter.LookupInstrument(t.Context(), mandate))
	mandate.ExternalID = approved.ExternalID
	charge := domain.Payout{Reference: domain.ID{}.Derive("charge"), Amount: amount, Mandate: mandate}
	wantState(t, domain.PayoutRefused)(adapter.Charge(t.Context(), charge))
	wantState(t, domain.PayoutNotFound)(adapter.LookupCharge(t.Context(), charge))

	told := must(adapter.ReadWebhook(t.Context(), fake.ActivateMandate(mandate.Handle))).Fact.(domain.InstrumentReport)
	for _, report := range []domain.InstrumentReport{told, must(adapter.LookupInstrument(t.Context(), mandate))} {
		if approved.Status != domain.InstrumentPending || report.Status != domain.InstrumentActive || report.Handle != mandate.Handle || report.ExternalID != mandate.ExternalID {
			t.Fatalf("approved %+v, then activated %+v", approved, report)
		}
	}

	fake.DropAnswers(1)
	wantState(t, domain.PayoutUnknown)(adapter.Charge(t.Context(), charge))
	wantState(t, domain.PayoutAccepted)(adapter.Charge(t.Context(), charge))
	settled := must(adapter.ReadWebhook(t.Context(), fake.SettleCharge(charge.Reference.String(), "success")))
	paid := wantState(t, domain.PayoutPaid)(adapter.LookupCharge(t.Context(), charge))
	if want := (domain.PayoutFact{Reference: charge.Reference.String(), Collection: true, Report: paid}); settled.Fact != want {
		t.Errorf("the webhook gave %+v, want %+v", settled.Fact, want)
	}
	if charged := fake.Charged(charge.Reference.String()); !slices.Equal(charged, []domain.Money{amount}) {
		t.Errorf("charged %v, want %v once", charged, amount)
	}
}

func TestOnlyADefiniteNoClosesAnInstrument(t *testing.T) {
	adapter, fake := start(t)
	for _, kind := range []domain.InstrumentKind{domain.VirtualAccount, domain.Mandate} {
		fake.Throttle(1)
		if report, err := adapter.OpenInstrument(t.Context(), instrument(kind)); err == nil {
			t.Errorf("a 429 gave %+v, want an error", report)
		}
		if report := must(adapter.OpenInstrument(t.Context(), domain.Instrument{Kind: kind})); report.Status != domain.InstrumentClosed {
			t.Errorf("a refusal gave %+v", report)
		}
	}
}

func TestBadInstrumentNamesItsField(t *testing.T) {
	adapter, _ := start(t)
	wantInvalid(t, adapter.CheckInstrument(instrument(domain.Mandate)), "")
	for field, i := range map[string]domain.Instrument{
		"":              {Kind: domain.VirtualAccount, Currency: "NGN", ExternalID: "9900000001"},
		"kind":          instrument(domain.Card),
		"externalId":    {Kind: domain.VirtualAccount, Currency: "NGN", ExternalID: "99"},
		"details.email": {Kind: domain.Mandate, Currency: "NGN", ExternalID: "AUTH_x"},
		"currency":      {Kind: domain.VirtualAccount, Currency: "USD", ExternalID: "9900000001"},
	} {
		wantInvalid(t, adapter.CheckInstrument(i), field)
	}
}
