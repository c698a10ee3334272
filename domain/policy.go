package domain

import (
	"cmp"
	"time"
)

// AnyCurrency stands for every currency that is not named, in routes and in a tier's limits.
const AnyCurrency Currency = "*"

// Routes pick the provider that pays each currency.
type Routes map[Currency]ProviderName

// For returns the provider of a currency, or "" when it has none.
func (r Routes) For(currency Currency) ProviderName { return cmp.Or(r[currency], r[AnyCurrency]) }

// Policy is the team's own rules. The zero value has no limits and no fees.
type Policy struct {
	// Tiers, unless nil, let a customer send only the currencies listed under their tier.
	Tiers map[Tier]map[Currency]Limits
	// Fees are charged on payouts, and WalletFees between wallets.
	Fees       map[Currency]Fee
	WalletFees map[Currency]Fee
	Blocked    BlockList
	// DispatchDelay is how long a sender has to cancel.
	DispatchDelay time.Duration
}

// Admit checks a send against the limits of the customer's tier.
func (p *Policy) Admit(tier Tier, used Usage, amount Money) error {
	if p.Tiers == nil {
		return nil
	}
	for _, currency := range []Currency{amount.Currency, AnyCurrency} {
		if limits, defined := p.Tiers[tier][currency]; defined {
			return limits.Admit(used, amount.Minor)
		}
	}
	return Refuse(LimitExceeded, "the policy lets tier "+string(tier)+" send no "+string(amount.Currency))
}
