package domain

import (
	"cmp"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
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

// Limits bound what one wallet sends, fees apart, by UTC day and month. Zero means no limit.
type Limits struct {
	PerSendMinor int64
	DailyMinor   int64
	MonthlyMinor int64
	DailyCount   int64
}

// Admit refuses a send that would pass a limit.
func (l Limits) Admit(used Usage, minor int64) error {
	over := func(limit, total int64) bool { return limit > 0 && total > limit }
	switch {
	case over(l.PerSendMinor, minor):
		return Refuse(LimitExceeded, "the amount is over the limit for one send")
	case over(l.DailyMinor, used.DayMinor+minor):
		return Refuse(LimitExceeded, "the amount is over what is left of the daily limit")
	case over(l.MonthlyMinor, used.MonthMinor+minor):
		return Refuse(LimitExceeded, "the amount is over what is left of the monthly limit")
	case over(l.DailyCount, used.DayCount+1):
		return Refuse(LimitExceeded, "the customer has made as many sends as one day allows")
	}
	return nil
}

// Usage is what a wallet has sent on one UTC day, and in that day's month.
type Usage struct {
	Day        time.Time
	DayMinor   int64
	DayCount   int64
	MonthMinor int64
}

// On returns the usage that still counts at a later time.
func (u Usage) On(now time.Time) Usage {
	day := now.UTC().Truncate(24 * time.Hour)
	switch {
	case !day.After(u.Day):
		return u
	case sameMonth(day, u.Day):
		return Usage{Day: day, MonthMinor: u.MonthMinor}
	}
	return Usage{Day: day}
}

// plus counts a send made at a time, or with negative numbers gives its allowance back.
func (u Usage) plus(at time.Time, minor, count int64) Usage {
	u = u.On(at)
	// Far above any limit, and far below overflow.
	const ceiling = 4 * MaxMinor
	if !at.Before(u.Day) || count > 0 {
		u.DayMinor = min(max(u.DayMinor+minor, 0), ceiling)
		u.DayCount = max(u.DayCount+count, 0)
	}
	if sameMonth(at, u.Day) || count > 0 {
		u.MonthMinor = min(max(u.MonthMinor+minor, 0), ceiling)
	}
	return u
}

func sameMonth(a, b time.Time) bool {
	a, b = a.UTC(), b.UTC()
	return a.Year() == b.Year() && a.Month() == b.Month()
}

// WholeInBasisPoints is 100%, the largest rate of a fee.
const WholeInBasisPoints = 10_000

// Fee is a fixed part plus a share of the amount, up to a cap. A zero cap is none.
type Fee struct {
	FixedMinor  int64
	BasisPoints int64
	CapMinor    int64
}

// On returns the fee for an amount. Half a minor unit rounds up.
func (f Fee) On(minor int64) int64 {
	// Split, because the amount times the rate can overflow.
	wholes, rest := minor/WholeInBasisPoints, minor%WholeInBasisPoints
	fee := f.FixedMinor + wholes*f.BasisPoints + (rest*f.BasisPoints+WholeInBasisPoints/2)/WholeInBasisPoints
	if f.CapMinor > 0 {
		return min(fee, f.CapMinor)
	}
	return fee
}

// BlockList names recipients who must not be paid. The zero value blocks nobody.
type BlockList struct {
	names        map[string]bool
	destinations map[string]bool
}

// NewBlockList blocks recipients by name, or by any member of their destination.
// Letter case, accents, spaces and punctuation make no difference.
func NewBlockList(names, destinations []string) BlockList {
	set := func(texts []string) map[string]bool {
		folded := make(map[string]bool, len(texts))
		for _, text := range texts {
			folded[fold(text)] = true
		}
		delete(folded, "")
		return folded
	}
	return BlockList{names: set(names), destinations: set(destinations)}
}

// Blocks reports whether the recipient is on the list.
func (b BlockList) Blocks(r Recipient) bool {
	if len(b.destinations) > 0 {
		for _, member := range r.Destination {
			if b.destinations[fold(member)] {
				return true
			}
		}
	}
	return len(b.names) > 0 && b.names[fold(r.Name)]
}

// fold decomposes first, so that an accent is dropped however it was typed.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(text))
}
