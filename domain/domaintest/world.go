// Package domaintest runs the real business rules in memory, so that a rule
// can be tested in a few lines with no database.
package domaintest

import (
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sendonce/sendonce/domain"
)

// T is the part of a test that a [World] reports to.
type T interface {
	Helper()
	Errorf(format string, args ...any)
	Cleanup(func())
}

// World is one installation. Its methods and this package's functions may be
// called at once; its fields may be read or set only in between.
type World struct {
	// Snapshot is everything as it stands. Its Now is the clock.
	*domain.Snapshot
	// Recorded is every change so far, oldest first.
	Recorded domain.Changes

	// Policy starts with no limits and no fees.
	Policy *domain.Policy
	// Routes start with [Provider] for every currency.
	Routes domain.Routes
	// Screen, when set, gives each fresh send its verdict.
	Screen func(domain.Screening) domain.Verdict

	t        T
	mu       sync.Mutex
	fundings atomic.Int64
}

// New returns an empty world at noon UTC on 15 January 2030. Its books are checked when the test ends.
func New(t T) *World {
	w := &World{
		Snapshot: domain.NewSnapshot(time.Date(2030, time.January, 15, 12, 0, 0, 0, time.UTC)),
		Policy:   &domain.Policy{},
		Routes:   domain.Routes{domain.AnyCurrency: Provider},
		t:        t,
	}
	t.Cleanup(w.CheckBooks)
	return w
}

// Do is a unit of work. It fails the test if the decision reads what it did not
// ask for, changes what it did not lock, or is not pure.
func (w *World) Do(needs domain.Needs, decide domain.DecideFunc) (domain.Decision, error) {
	w.t.Helper()
	w.mu.Lock()
	defer w.mu.Unlock()
	loaded := w.load(needs)
	decision, err := decide(loaded)
	if breach := errors.Join(w.checkReads(needs, loaded, decide, decision, err), checkLocks(needs, &decision.Changes)); breach != nil {
		w.t.Errorf("%v", breach)
		return domain.Decision{}, breach
	}
	if err != nil {
		return domain.Decision{}, err
	}
	w.Apply(&decision.Changes)
	w.Recorded.Append(&decision.Changes)
	return decision, nil
}

// Advance moves the clock.
func (w *World) Advance(by time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.Now = w.Now.Add(by)
}

// Purge drops the stored responses that have expired.
func (w *World) Purge() {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.Claims, func(_ domain.ClaimRef, c domain.Claim) bool { return !c.Lasting && !c.ExpiresAt.After(w.Now) })
	for ref, claim := range w.Claims {
		if !claim.ExpiresAt.After(w.Now) {
			claim.Response.Body = nil
			w.Claims[ref] = claim
		}
	}
}

// Wallet returns a customer's wallet, which is empty before its first credit.
func (w *World) Wallet(customer domain.CustomerID, currency domain.Currency) domain.Wallet {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.Wallets[domain.WalletRef{Customer: customer, Currency: currency}]
}

// Transfer returns a transfer as it stands.
func (w *World) Transfer(id domain.ID) domain.Transfer {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.Transfers[id]
}
