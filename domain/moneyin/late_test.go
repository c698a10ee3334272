package moneyin_test

import (
	"errors"
	"testing"
	"time"

	"github.com/sendonce/sendonce/domain"
	. "github.com/sendonce/sendonce/domain/internal/fixture"
	"github.com/sendonce/sendonce/domain/moneyin"
)

func announced(at time.Time) moneyin.Announced {
	return moneyin.Announced{Arrive: moneyin.Arrive{Provider: Bank, Arrival: domain.Arrival{
		TransactionID: "17", Reference: "T-880123", Account: "0123456789", Amount: USD(100), At: at,
	}}}
}

func TestAWebhookIsHeldOnlyByAManualCreditThatCanBeItsDeposit(t *testing.T) {
	for _, c := range []struct {
		name string
		// after is how long after the deposit the credit was made.
		after   time.Duration
		minor   int64
		note    string
		account domain.Account
		undated bool
		held    bool
	}{
		{name: "its amount, later", after: time.Minute, minor: 100, held: true},
		{name: "its amount less a fee, later", after: time.Minute, minor: 98, held: true},
		{name: "its amount, earlier", after: -time.Second, minor: 100},
		{name: "its amount, within its rounded second", after: time.Second / 2, minor: 100},
		{name: "its amount, months later", after: 60 * 24 * time.Hour, minor: 100},
		{name: "its amount, and the webhook has no time", minor: 100, undated: true},
		{name: "another amount", after: time.Minute, minor: 97},
		{name: "a debit that names it", after: time.Minute, minor: -100, note: "T-880123"},
		{name: "its reference, by another clock", after: -time.Second, minor: 40, note: "for T-880123", held: true},
		{name: "its short id and its amount", minor: 100, note: "17", undated: true, held: true},
		{name: "its short id by chance", after: time.Minute, minor: 40, note: "wire-17"},
		{name: "the provider's account", minor: 100, account: Bank.Account(), undated: true, held: true},
		{name: "the provider's account, earlier", after: -time.Second, minor: 100, account: Bank.Account()},
		{name: "the account that was paid", minor: 100, note: "paid to 0123456789", undated: true, held: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := NewFixture(t)
			made := f.Now.Add(-90 * 24 * time.Hour).Truncate(time.Second)
			deposit := announced(made)
			if c.undated {
				deposit = announced(time.Time{})
			}
			deposit.Credits = &moneyin.ByHand{Moves: []moneyin.ManualMove{{Minor: c.minor, Note: c.note, Account: c.account, At: made.Add(c.after)}}}

			MustRun(f, "bob", deposit)
			MustRun(f, "bob", announced(made))

			if c.held {
				f.WantBalance("bob", 0, 0)
				f.WantCases(moneyin.MissedCase)
			} else {
				f.WantBalance("bob", 100, 0)
				f.WantCases()
			}
		})
	}
}

func TestOnlyALateWebhookOrABusyWalletNeedsTheManualCredits(t *testing.T) {
	needs := func(customer domain.CustomerID, late time.Duration) bool {
		f := NewFixture(t)
		_, err := f.Do(domain.Plan(domain.Request{Customer: customer}, announced(f.Now.Add(-late))))
		return errors.As(err, new(*moneyin.CreditsNeededError))
	}
	Equal(t, "prompt", needs("bob", time.Second), false)
	Equal(t, "late, so that a correction may be proposed", needs("bob", time.Minute), true)
	Equal(t, "prompt, to a wallet that was just credited", needs("alice", time.Second), true)
}
