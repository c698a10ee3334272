// Package rules is an example of a team's own rule and policy file, each with a unit test.
package rules

import "github.com/sendonce/sendonce/domain"

const reviewFromMinor = 500_000

// ReviewLargePayouts holds a payout of 5,000 dollars or more, unless its sender is a business.
func ReviewLargePayouts(s domain.Screening) domain.Verdict {
	_, toWallet := s.Recipient.Destination.Wallet()
	large := s.Intent.Amount.Currency == "USD" && s.Intent.Amount.Minor >= reviewFromMinor
	if large && !toWallet && s.Customer.Tier != "business" {
		return domain.Hold
	}
	return domain.Allow
}
