package sudo_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sendonce/sendonce/adapters/provider/sudo"
	"github.com/sendonce/sendonce/adapters/provider/sudo/sudofake"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const card = sudofake.Card("c1")

type adapter interface {
	ports.WebhookReader
	ports.CardProcessor
	ports.InstrumentChecker
}

func open(t testing.TB) adapter {
	t.Helper()
	opened, err := sudofake.Settings().Open()
	if err != nil {
		t.Fatal(err)
	}
	return opened.(adapter)
}

func read(t *testing.T, w ports.Webhook) domain.Notice {
	t.Helper()
	notice, err := open(t).ReadWebhook(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	return notice
}

func kobo(minor int64) domain.Money { return domain.Money{Minor: minor, Currency: "NGN"} }

func about(eventType, members string) ports.Webhook {
	return sudofake.Authentic(fmt.Appendf(nil, `{"type":%q,"data":{"object":{"_id":"x1",%s}}}`, eventType, members))
}

func priced(eventType, amount string) ports.Webhook {
	price := `"currency":"NGN","amount":` + amount
	return about(eventType, `"card":"c1",`+price+`,"pendingRequest":{`+price+`}`)
}

func TestEventsBecomeFacts(t *testing.T) {
	release := domain.CardFact{Event: domain.CardRelease, Card: "c1", AuthorizationID: "a1"}
	balance := domain.CardFact{Event: domain.CardBalance, Card: "c1"}
	refund := domain.CardFact{Event: domain.CardRefund, Card: "c1", TransactionID: "x1", Amount: kobo(500)}
	for name, tc := range map[string]struct {
		event ports.Webhook
		want  domain.Fact
	}{
		"authorization": {
			event: card.Authorize("a1", kobo(150025)),
			want:  domain.CardFact{Event: domain.CardAuthorize, Card: "c1", AuthorizationID: "a1", Amount: kobo(150025)},
		},
		"capture": {
			event: card.Capture("t1", "a1", kobo(15)),
			want: domain.CardFact{
				Event: domain.CardCapture, Card: "c1", AuthorizationID: "a1", TransactionID: "t1", Amount: kobo(15),
			},
		},
		"capture with no authorization": {
			event: card.Capture("t1", "", kobo(15)),
			want:  domain.CardFact{Event: domain.CardCapture, Card: "c1", TransactionID: "t1", Amount: kobo(15)},
		},
		"termination": {
			event: card.Terminate(),
			want: domain.InstrumentReport{
				Kind: domain.Card, Status: domain.InstrumentClosed, ExternalID: "c1", Reason: "terminated at Sudo",
			},
		},
		"refund": {event: card.Refund("x1", "a1", kobo(500)), want: refund},
		"refund announced as a transaction": {
			event: about("transaction.created", `"type":"refund","card":"c1","amount":5,"currency":"NGN"`), want: refund,
		},
		"a merchant name that is not UTF-8": {
			event: about("transaction.refund", `"merchant":{"name":"Caf`+"\xe9"+`"},"card":"c1","amount":5,"currency":"NGN"`), want: refund,
		},
		"balance enquiry": {event: card.Balance(), want: balance},
		"zero-amount check": {
			event: card.Authorize("a1", kobo(0)),
			want:  domain.CardFact{Event: domain.CardAuthorize, Card: "c1", AuthorizationID: "a1", Amount: kobo(0)},
		},
		"decline":             {event: card.Decline("a1"), want: release},
		"reversal":            {event: card.Update("a1", "reversed"), want: release},
		"another update":      {event: card.Update("a1", "closed")},
		"approved without us": {event: about("authorization.request", `"approved":true,"pendingRequest":null`)},
		"capture of nothing":  {event: priced("transaction.created", "-0.004")},
		"an unused kind":      {event: sudofake.Authentic([]byte(`{"type":"dispute.created","data":[1]}`))},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, read(t, tc.event).Fact); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestARetryKeepsItsIDAndOtherNewsDoesNot(t *testing.T) {
	seen := map[string]bool{}
	for _, build := range []func() ports.Webhook{
		func() ports.Webhook { return card.Authorize("same", kobo(1)) },
		func() ports.Webhook { return card.Authorize("other", kobo(1)) },
		func() ports.Webhook { return card.Decline("same") },
		func() ports.Webhook { return card.Capture("same", "same", kobo(1)) },
		func() ports.Webhook { return card.Capture("other", "same", kobo(1)) },
		func() ports.Webhook { return card.Refund("same", "same", kobo(1)) },
		card.Terminate,
	} {
		first, retry := read(t, build()).ID, read(t, build()).ID
		if first != retry || seen[first] {
			t.Errorf("ids %q then %q, after %v", first, retry, seen)
		}
		seen[first] = true
	}
}

func TestHoldCaptureAndRefundRoundAlike(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		thousandths := rapid.Int64Range(5, domain.MaxMinor*10).Draw(rt, "thousandths")
		major := fmt.Sprintf("%d.%03d", thousandths/1000, thousandths%1000)
		for _, event := range []ports.Webhook{
			priced("authorization.request", major), priced("transaction.created", "-"+major), priced("transaction.refund", major),
		} {
			if got, want := read(t, event).Fact.(domain.CardFact).Amount, kobo((thousandths+5)/10); got != want {
				rt.Fatalf("%s became %v, want %v", event.Body, got, want)
			}
		}
	})
}

func TestOnlyTheTokenIsAuthentic(t *testing.T) {
	for header, want := range map[string]error{
		"Bearer " + sudofake.Token: nil, sudofake.Token: nil,
		"": ports.ErrForged, "Bearer": ports.ErrForged, sudofake.Token + "x": ports.ErrForged, sudofake.Token[1:]: ports.ErrForged,
	} {
		event := card.Balance()
		event.Header.Set("Authorization", header)
		if _, err := open(t).ReadWebhook(t.Context(), event); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", header, err, want)
		}
	}
}

func TestAGuessableTokenIsRefusedAtStart(t *testing.T) {
	for _, secret := range []string{"", "short", "Bearer 123456789012345"} {
		if _, err := (&sudo.Settings{WebhookSecret: secret}).Open(); err == nil {
			t.Errorf("%q was accepted", secret)
		}
	}
}

func TestMalformedEventsAreTurnedAway(t *testing.T) {
	for name, event := range map[string]ports.Webhook{
		"not JSON":         sudofake.Authentic([]byte(`<html>`)),
		"no type":          sudofake.Authentic([]byte(`{}`)),
		"no object":        sudofake.Authentic([]byte(`{"type":"card.balance","data":{"_id":"e1"}}`)),
		"no id":            card.Authorize("", kobo(1)),
		"no card":          sudofake.Card("").Decline("a1"),
		"no request":       about("authorization.request", `"card":"c1"`),
		"repeated member":  priced("transaction.refund", `1,"amount":2`),
		"quoted amount":    priced("transaction.refund", `"1"`),
		"null amount":      priced("transaction.refund", "null"),
		"huge amount":      priced("transaction.refund", "1e400"),
		"past the ceiling": card.Refund("t1", "", kobo(domain.MaxMinor+1)),
		"negative request": priced("authorization.request", "-1"),
		"negative refund":  priced("transaction.refund", "-1"),
		"positive capture": priced("transaction.created", "1"),
		"unknown currency": card.Refund("t1", "", domain.Money{Minor: 1, Currency: "ZZZ"}),
	} {
		if _, err := open(t).ReadWebhook(t.Context(), event); !errors.Is(err, ports.ErrMalformed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestThePayloadKeepsAllButSecrets(t *testing.T) {
	escaped := `\u0073` + sudofake.Token[1:]
	got := read(t, about("other", `"authorizationHeader":"an older token","changes":"+ `+escaped+`",`+
		`"identity":{"number":"22200000000"},"note":"identity","vat":0.3750`)).Payload
	want := about("other", `"authorizationHeader":"[redacted]","changes":"+ [redacted]",`+
		`"identity":"[redacted]","note":"identity","vat":0.3750`).Body
	if diff := cmp.Diff(string(want), strings.TrimSpace(string(got))); diff != "" {
		t.Error(diff)
	}
}

func TestDeclinesCarryTheirISO8583Code(t *testing.T) {
	for refusal, code := range map[domain.RefusalCode]string{
		domain.InsufficientFunds: "51", domain.CustomerFrozen: "62", domain.KYCRequired: "57",
		domain.InstrumentUnusable: "14", domain.CurrencyMismatch: "12", domain.ScreeningRejected: "05",
	} {
		got := open(t).AnswerCard(domain.CardAnswer{Event: domain.CardBalance, Declined: refusal, Available: kobo(1)})
		want := `{"statusCode":400,"responseCode":"` + code + `","data":{"responseCode":"` + code + `"}}`
		if got.Status != 400 || string(got.Body) != want {
			t.Errorf("%s: got %d %s", refusal, got.Status, got.Body)
		}
	}
}

func TestApprovalsGiveABalanceOnlyWhenAsked(t *testing.T) {
	for answer, balance := range map[domain.CardAnswer]string{
		{Event: domain.CardAuthorize, Available: kobo(1)}:   "",
		{Event: domain.CardBalance, Available: kobo(75005)}: `,"balance":750.05`,
		{Event: domain.CardBalance, Available: kobo(-1)}:    `,"balance":0.00`,
		{Event: domain.CardBalance}:                         `,"balance":0`,
	} {
		got := open(t).AnswerCard(answer)
		want := `{"statusCode":200,"responseCode":"00","data":{"responseCode":"00"` + balance + `}}`
		if got.Status != 200 || string(got.Body) != want {
			t.Errorf("%+v: got %d %s", answer, got.Status, got.Body)
		}
	}
}

func TestCardsAreLinkedByIDAndNeverOpened(t *testing.T) {
	for name, tc := range map[string]struct {
		instrument domain.Instrument
		ok         bool
	}{
		"linked":      {instrument: domain.Instrument{Kind: domain.Card, ExternalID: "61ce491d9400b25b439ae426"}, ok: true},
		"to open":     {instrument: domain.Instrument{Kind: domain.Card}},
		"card number": {instrument: domain.Instrument{Kind: domain.Card, ExternalID: "4242 4242 4242 4242"}},
		"mandate":     {instrument: domain.Instrument{Kind: domain.Mandate, ExternalID: "m1"}},
	} {
		if err := open(t).CheckInstrument(tc.instrument); (err == nil) != tc.ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzReadWebhook(f *testing.F) {
	for _, seed := range []ports.Webhook{
		card.Authorize("a1", kobo(4538)), card.Balance(), card.Capture("t1", "a1", kobo(1)),
		card.Refund("t2", "", kobo(1)), card.Decline("a1"), card.Update("a1", "reversed"), card.Terminate(),
	} {
		f.Add(seed.Body)
	}
	reader := open(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		notice, err := reader.ReadWebhook(t.Context(), sudofake.Authentic(body))
		if errors.Is(err, ports.ErrMalformed) {
			return
		}
		if err != nil || notice.ID == "" || bytes.Contains(notice.Payload, []byte(sudofake.Token)) ||
			!jsontext.Value(notice.Payload).IsValid(jsontext.AllowDuplicateNames(true)) {
			t.Fatalf("got %+v, %v", notice, err)
		}
		if fact, ok := notice.Fact.(domain.CardFact); ok && fact.Amount.Minor != 0 && fact.Amount.Validate() != nil {
			t.Fatalf("got the amount %v", fact.Amount)
		}
	})
}
