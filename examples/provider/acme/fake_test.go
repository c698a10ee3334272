package acme_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"

	"github.com/sendonce/sendonce/domain"
)

const apiKey, closedAccount = "test-key", "99999999"

type payout struct {
	ID        string          `json:"id"`
	Reference string          `json:"reference"`
	Account   string          `json:"account"`
	Cents     int64           `json:"cents"`
	Currency  domain.Currency `json:"currency"`
	Status    string          `json:"status"`
}

// fake is Acme on a good day: the suite supplies the bad ones.
type fake struct {
	mu       sync.Mutex
	payouts  map[string]*payout
	unfunded bool
}

func (f *fake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	status, body := f.answer(r)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (f *fake) answer(r *http.Request) (int, any) {
	decline := func(status int, code string) (int, any) { return status, map[string]string{"error": code} }
	order := payout{Reference: strings.TrimPrefix(r.URL.Path, "/payouts/")}
	switch {
	case r.Header.Get("Authorization") != "Bearer "+apiKey:
		return decline(http.StatusUnauthorized, "bad_key")
	case r.Method == http.MethodPost && json.NewDecoder(r.Body).Decode(&order) != nil:
		return decline(http.StatusBadRequest, "bad_json")
	case f.payouts[order.Reference] != nil:
		return http.StatusOK, f.payouts[order.Reference]
	case r.Method == http.MethodGet:
		return decline(http.StatusNotFound, "no_such_payout")
	case order.Account == closedAccount:
		return decline(http.StatusUnprocessableEntity, "no_such_account")
	case f.unfunded:
		return decline(http.StatusPaymentRequired, "low_balance")
	}
	order.ID, order.Status = "po_"+order.Reference, "settled"
	f.payouts[order.Reference] = &order
	return http.StatusOK, order
}

func (f *fake) made(reference string) []domain.Money {
	f.mu.Lock()
	defer f.mu.Unlock()
	if p := f.payouts[reference]; p != nil {
		return []domain.Money{{Minor: p.Cents, Currency: p.Currency}}
	}
	return nil
}

func (f *fake) emptyFloat() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unfunded = true
}

func (f *fake) setStatus(reference, status string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.payouts[reference].Status = status
}
