package faulttest

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/adapters/provider/safehaven/safehavenfake"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/rig"
)

// bank is a provider's fake, with books that no restore of ours turns back.
type bank struct {
	name     string
	settings rig.Settings
	made     func(reference string) []domain.Money
	// orders counts the requests to pay, whatever came of them.
	orders atomic.Int64
	// beforeAnswer runs once, after the bank has acted on the next order.
	beforeAnswer atomic.Pointer[func()]
}

func deduplicatingBank(t *testing.T) *bank {
	const key = "sk_test_faulttest"
	fake := paystackfake.New(key)
	b := &bank{name: "paystack", made: fake.Made}
	b.settings = rig.Settings{
		"SENDONCE_ROUTES":              "NGN=paystack",
		"SENDONCE_PAYSTACK_BASE_URL":   b.serve(t, fake, "/transfer"),
		"SENDONCE_PAYSTACK_SECRET_KEY": key,
	}
	return b
}

// forgetfulBank pays a reference as often as it is asked to.
func forgetfulBank(t *testing.T) *bank {
	fake := safehavenfake.New()
	b := &bank{name: "safehaven", made: fake.Made}
	given := safehavenfake.Settings(b.serve(t, fake, "/transfers"))
	b.settings = rig.Settings{
		"SENDONCE_ROUTES":                   "NGN=safehaven",
		"SENDONCE_SAFEHAVEN_BASE_URL":       given.BaseURL,
		"SENDONCE_SAFEHAVEN_CLIENT_ID":      given.ClientID,
		"SENDONCE_SAFEHAVEN_PRIVATE_KEY":    given.PrivateKey,
		"SENDONCE_SAFEHAVEN_COMPANY_URL":    given.CompanyURL,
		"SENDONCE_SAFEHAVEN_ACCOUNT_NUMBER": given.AccountNumber,
	}
	return b
}

func withEachBank(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T) *bank{"deduplicating": deduplicatingBank, "forgetful": forgetfulBank} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.bank = open(t)
			test(t, s)
		})
	}
}

func (b *bank) serve(t *testing.T, fake http.Handler, orderPath string) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fake.ServeHTTP(w, r) // Its short answer stays buffered until this returns.
		if r.Method == http.MethodPost && r.URL.Path == orderPath {
			b.orders.Add(1)
			if hook := b.beforeAnswer.Swap(nil); hook != nil {
				(*hook)()
			}
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// expectPaidOnce waits until each transfer is paid in our books, and checks the bank's.
func (i *instance) expectPaidOnce(ids ...string) {
	i.t.Helper()
	for _, id := range ids {
		eventually(i.t, id+" is paid", func() bool { return i.get("/v1/transfers/"+id, "").Status == "paid" })
		if made := i.site.bank.made(id); len(made) != 1 || made[0].Minor != price {
			i.t.Errorf("for %s the bank paid %v, want %d once", id, made, price)
		}
	}
}
