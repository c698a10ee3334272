package console

import (
	"cmp"
	"strings"
	"testing"

	"github.com/sendonce/sendonce/domain"
)

func TestFreeTextLosesItsAccountNumbersAndNothingElse(t *testing.T) {
	m := masker{domain.Destination{"accountId": "acct_1Nv0FG", "bankCode": "090286", "kind": "savings"}}
	for _, c := range []struct{ text, want string }{
		{text: "to 0123456789.", want: "to ••••6789."},
		{text: "NIP/0123456789/rent", want: "NIP/••••6789/rent"},
		{text: "acct0123456789", want: "acct••••6789"},
		{text: "012 345 6789 or 012-345-6789", want: "••••6789 or ••••6789"},
		{text: "card 4111\u00a01111\u00a01111\u00a01234", want: "card ••••1234"},
		{text: "pay GB29NWBK60161331926819 today", want: "pay ••••6819 today"},
		{text: "pay GB29 NWBK 6016 1331 9268 19 today", want: "pay ••••6819 today"},
		{text: "2027-01-31 0123456789", want: "2027-01-31 ••••6789"},
		{text: "acct_1Nv0FG is closed", want: "••••v0FG is closed"},
		{text: "savings at 090286"},
		{text: "transfer 12345678-1234-8234-9234-123456789012"},
		{text: "at 2027-01-31T10:00:00Z"},
		{text: "the provider reports 15000000.00 NGN"},
		{text: "invoice 1234567"},
	} {
		if got, want := m.Text(c.text), cmp.Or(c.want, c.text); got != want {
			t.Errorf("%q became %q, want %q", c.text, got, want)
		}
	}
}

func TestAPayloadKeepsItsAmountsAndLosesItsAccounts(t *testing.T) {
	for _, c := range []struct{ payload, want string }{
		{payload: `{"amount":150000000,"ok":true}`, want: `{"amount":150000000,"ok":true}`},
		{payload: `{"creditAccountNumber":123456}`, want: `{"creditAccountNumber":"••••456"}`},
		{payload: `{"to":[7012345689,{"note":"70123\u00345689"}]}`, want: `{"to":["••••5689",{"note":"••••5689"}]}`},
		{payload: `{"7012345689":{"fee":"7012345689"}}`, want: `{"••••5689":{"fee":"••••5689"}}`},
		{payload: `{"cut":"7012345689`, want: `{"cut":"••••5689`},
		{payload: `account=7012345689`, want: `account=••••5689`},
	} {
		if got := strings.Join(strings.Fields(masker{}.Payload([]byte(c.payload))), ""); got != c.want {
			t.Errorf("%s became %s, want %s", c.payload, got, c.want)
		}
	}
}
