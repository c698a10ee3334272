package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sendonce/sendonce/domain"
)

const (
	providerTimeout = time.Second
	lookupDelay     = 3 * time.Second
	// longestLag is within lookupDelay, but beyond the service's first look-up: one that sent again at once would pay twice.
	longestLag = 2500 * time.Millisecond
)

// bankKind is a bank's promise, and the currency that is routed to it.
type bankKind struct {
	name, currency string
	terms          domain.ProviderTerms
}

var bankKinds = []bankKind{
	{name: "dedup", currency: "USD", terms: domain.ProviderTerms{DedupWindow: domain.Forever}},
	{name: "nodedup", currency: "NGN", terms: domain.ProviderTerms{LookupDelay: lookupDelay}},
}

// account is a recipient's account, named for what becomes of a payout to it.
type account string

const (
	goodAccount      account = "good"
	failingAccount   account = "failing"
	returningAccount account = "returning"
	stuckAccount     account = "stuck"
	closedAccount    account = "closed"
)

// status is where a payout stands at a bank, or a transfer in the API.
type status string

const (
	accepted  status = "accepted"
	paid      status = "paid"
	failed    status = "failed"
	returned  status = "returned"
	cancelled status = "cancelled"
)

func (s status) refunded() bool { return s == failed || s == returned || s == cancelled }
func (s status) final() bool    { return s == paid || s.refunded() }

// fates has the states that follow accepted. A closed account is refused, and nothing is booked.
var fates = map[account][]status{
	goodAccount:      {paid},
	failingAccount:   {failed},
	returningAccount: {paid, returned},
	stuckAccount:     {},
	closedAccount:    nil,
}

// order asks a bank to pay. Memo carries the client's key, so the books
// show whose payout it was whatever reference the service gave it.
type order struct {
	Reference string  `json:"reference"`
	Memo      string  `json:"memo"`
	Account   account `json:"account"`
	Amount    int64   `json:"amount"`
	Currency  string  `json:"currency"`
}

// payout is a line in a bank's books.
type payout struct {
	order
	ID    string `json:"id"`
	State status `json:"state"`

	visibleAt time.Time
	// quiet payouts get no webhook unless they return, so the service has to ask.
	quiet bool
}

// bank is a fake bank with books of its own.
type bank struct {
	bankKind
	server   *httptest.Server
	weather  *weather
	webhooks *webhooks
	// maturing counts the payouts whose state is still to change.
	maturing atomic.Int64
	// backlog counts the acknowledged sends that no bank has booked yet.
	backlog *atomic.Int64

	mu          sync.Mutex
	books       []*payout
	byReference map[string]*payout
}

func openBank(kind bankKind, w *weather, hooks *webhooks, backlog *atomic.Int64) *bank {
	b := &bank{bankKind: kind, weather: w, webhooks: hooks, backlog: backlog, byReference: map[string]*payout{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /payouts", b.pay)
	routes.HandleFunc("GET /payouts/{reference}", b.find)
	b.server = httptest.NewServer(routes)
	return b
}

func (b *bank) pay(w http.ResponseWriter, r *http.Request) {
	var o order
	if err := json.UnmarshalRead(r.Body, &o); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	visibleAt := time.Now()
	if oneIn(3) {
		visibleAt = visibleAt.Add(longestLag - rand.N(longestLag/2))
	}
	b.answer(w, func() (int, payout) {
		if o.Account == closedAccount {
			return http.StatusUnprocessableEntity, payout{}
		}
		return http.StatusOK, b.book(o, visibleAt)
	})
}

func (b *bank) find(w http.ResponseWriter, r *http.Request) {
	b.answer(w, func() (int, payout) {
		b.mu.Lock()
		defer b.mu.Unlock()
		p := b.byReference[r.PathValue("reference")]
		if p == nil || time.Now().Before(p.visibleAt) {
			return http.StatusNotFound, payout{}
		}
		return http.StatusOK, *p
	})
}

// answer does the work of a call and replies, as far as the weather lets it.
func (b *bank) answer(w http.ResponseWriter, work func() (int, payout)) {
	slow, failing := b.weather.strikes(slowBank), b.weather.strikes(failingBank)
	dawdle := func() {
		if slow {
			time.Sleep(rand.N(providerTimeout * 5 / 4))
		}
	}
	switch {
	case failing && oneIn(3):
		w.WriteHeader(http.StatusTooManyRequests)
		return
	case failing && oneIn(2):
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	dawdle()
	code, p := work()
	dawdle()
	switch {
	case failing:
		w.WriteHeader(http.StatusInternalServerError)
	case b.weather.strikes(lostAcknowledgements):
		panic(http.ErrAbortHandler)
	default:
		w.WriteHeader(code)
		_ = json.MarshalWrite(w, p) // The caller may have given up.
	}
}

func (b *bank) book(o order, visibleAt time.Time) payout {
	b.mu.Lock()
	defer b.mu.Unlock()
	first := b.byReference[o.Reference]
	if first != nil && b.terms.DedupWindow == domain.Forever {
		return *first
	}
	p := &payout{order: o, ID: fmt.Sprint(b.name, "-", len(b.books)), visibleAt: visibleAt, quiet: oneIn(2)}
	b.books = append(b.books, p)
	b.backlog.Add(-1)
	if first == nil {
		b.byReference[o.Reference] = p
	}
	states := append([]status{accepted}, fates[o.Account]...)
	if len(states) > 1 && !oneIn(4) {
		states = states[1:] // Most payouts are decided within the call.
	}
	b.advance(p, states)
	return *p
}

// advance gives p the first of the states now, and the others in turn. The caller holds mu.
func (b *bank) advance(p *payout, states []status) {
	p.State = states[0]
	if !p.quiet || p.State == returned {
		b.webhooks.announce(b.name, *p)
	}
	if len(states) == 1 {
		return
	}
	b.maturing.Add(1)
	time.AfterFunc(rand.N(time.Second), func() {
		defer b.maturing.Add(-1)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.advance(p, states[1:])
	})
}

// closeBooks waits for the calls under way and the last change of state, and returns every payout.
func (b *bank) closeBooks(ctx context.Context) []payout {
	b.server.Close()
	await(ctx, func() bool { return b.maturing.Load() == 0 })
	b.mu.Lock()
	defer b.mu.Unlock()
	books := make([]payout, len(b.books))
	for i, p := range b.books {
		books[i] = *p
	}
	return books
}
