package moneyin

import (
	"cmp"
	"time"

	"github.com/sendonce/sendonce/domain"
)

const (
	// promptWithin is how soon after a deposit its webhook counts as prompt. It also allows for the provider's clock.
	promptWithin = 10 * time.Second
	// redeliveredFor is how late a webhook is taken to be when it does not say when its deposit was made.
	redeliveredFor = 72 * time.Hour
	// creditedWithin is how long after a deposit a manual credit can resemble it by its amount alone.
	creditedWithin = 30 * 24 * time.Hour
)

// Announced applies a deposit that a webhook brings, as [Arrive] does. One that the team
// seems to have credited by hand while the webhook was on its way becomes [Missed].
type Announced struct {
	Arrive
	// Credits is nil until a [CreditsNeededError] has asked for it.
	Credits *ByHand
}

// CreditsNeededError stops an [Announced] deposit until it is given what the team has done to its wallet.
type CreditsNeededError struct {
	Wallet domain.WalletRef
	Since  time.Time
}

func (*CreditsNeededError) Error() string { return "the wallet's manual credits must be read first" }

// Decide implements [domain.Command].
func (a Announced) Decide(d *domain.Draft) (struct{}, error) {
	if err := a.validate(); err != nil {
		return struct{}{}, err
	}
	wallet, made := d.Wallet(d.Customer, a.Arrival.Amount.Currency), cmp.Or(a.Arrival.At, d.Now.Add(-redeliveredFor))
	since := made.Add(-promptWithin)
	switch {
	case d.Customer == domain.House, !a.isNew(d):
	case d.Now.Sub(made) < promptWithin && wallet.LastEntryAt.Before(since):
		// Nothing has been credited, and nobody has had the time to propose a correction. Most webhooks end here.
	case a.Credits == nil:
		return struct{}{}, &CreditsNeededError{Wallet: wallet.WalletRef, Since: since}
	default:
		a.withholdIf(d, a.resemblance(a.Credits.Moves, a.isCreditedBy))
	}
	return a.Arrive.Decide(d)
}

// isCreditedBy is stricter than the rule for a listing, since a customer often pays in the same amount again.
func (a Announced) isCreditedBy(credit ManualMove) bool {
	at := a.Arrival.At
	switch {
	case a.isNamedBy(credit):
		return true
	case !a.isAmountOf(credit), credit.At.Before(at):
		return false
	case credit.Account == a.Provider.Account(), credit.names(a.Arrival.Account):
		return true
	case at.Nanosecond() == 0:
		// The provider may have rounded its time down.
		at = at.Add(time.Second)
	}
	return credit.At.After(at) && credit.At.Before(at.Add(creditedWithin))
}
