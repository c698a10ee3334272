package paystack_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

var events = []struct {
	name, body string
	state      domain.PayoutState
	deposit    bool
	malformed  bool
}{
	{name: "paid", body: `{"event":"transfer.success","data":{"reference":"r"}}`, state: domain.PayoutPaid},
	{name: "failed", body: `{"event":"transfer.failed","data":{"id":1,"reference":"r","status":"failed"}}`, state: domain.PayoutFailed},
	{name: "reversed", body: `{"event":"transfer.reversed","data":{"id":1,"reference":"r","status":"reversed"}}`, state: domain.PayoutReturned},
	{name: "at odds with itself", body: `{"event":"transfer.success","data":{"id":1,"reference":"r","status":"failed"}}`, state: domain.PayoutUnknown},
	{name: "deposit from a badly encoded name", deposit: true, body: `{"event":"charge.success","data":{"id":1,"amount":5,"metadata":0,` +
		`"authorization":{"channel":"dedicated_nuban","sender_name":"` + "\xff" + `","receiver_bank_account_number":"9900000001"}}}`},
	{name: "deposit that failed", body: `{"event":"charge.success","data":{"id":1,"amount":5,"status":"failed","channel":"dedicated_nuban"}}`},
	{name: "card payment", body: `{"event":"charge.success","data":{"id":1,"amount":5,"authorization":{"channel":"card","authorization_code": "AUTH_\"x"}}}`},
	{name: "another kind", body: `{"event":"subscription.expiring_cards","data":[{"id":"x"}]}`},
	{name: "not JSON", body: `hello`, malformed: true},
	{name: "no name", body: `{}`, malformed: true},
	{name: "no data", body: `{"event":"transfer.success"}`, malformed: true},
	{name: "no reference", body: `{"event":"transfer.success","data":{"id":1}}`, malformed: true},
	{name: "no mandate", body: `{"event":"direct_debit.authorization.active","data":{"active":true}}`, malformed: true},
	{name: "negative deposit", body: `{"event":"charge.success","data":{"id":1,"amount":-5,"channel":"dedicated_nuban"}}`, malformed: true},
}

func TestEachEventBecomesItsFactUnderItsOwnID(t *testing.T) {
	adapter, fake := start(t)
	seen := map[string]bool{}
	for _, c := range events {
		notice, err := adapter.ReadWebhook(t.Context(), fake.Sign([]byte(c.body)))
		news, _ := notice.Fact.(domain.PayoutFact)
		_, deposit := notice.Fact.(domain.Arrival)
		if errors.Is(err, ports.ErrMalformed) != c.malformed || news.Report.State != c.state || deposit != c.deposit {
			t.Errorf("%s: got %+v, %v", c.name, notice.Fact, err)
		}
		if strings.Contains(string(notice.Payload), "AUTH_") || err == nil && seen[notice.ID] {
			t.Errorf("%s: the id %q is taken, or a code is left in %s", c.name, notice.ID, notice.Payload)
		}
		seen[notice.ID] = true
	}
}

func FuzzWebhookIsMalformedOrSound(f *testing.F) {
	for _, c := range events {
		f.Add([]byte(c.body))
	}
	adapter, fake := start(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		notice, err := adapter.ReadWebhook(t.Context(), fake.Sign(body))
		if err != nil {
			if !errors.Is(err, ports.ErrMalformed) {
				t.Fatalf("got %v, want ErrMalformed", err)
			}
			return
		}
		if notice.ID == "" || !jsontext.Value(notice.Payload).IsValid(jsontext.AllowInvalidUTF8(true)) {
			t.Fatalf("got id %q and payload %q", notice.ID, notice.Payload)
		}
		if arrival, ok := notice.Fact.(domain.Arrival); ok && (arrival.Amount.Minor < 1 || arrival.TransactionID == "") {
			t.Fatalf("got %+v", arrival)
		}
	})
}
