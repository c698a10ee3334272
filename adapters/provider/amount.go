package provider

import (
	"errors"

	"github.com/bojanz/currency"

	"github.com/sendonce/sendonce/domain"
)

// Money reads a signed decimal in major units, with no floating point. It rounds half away from zero.
func Money(decimal string, code domain.Currency) (domain.Money, error) {
	amount, err := currency.NewAmount(decimal, string(code))
	if err != nil {
		return domain.Money{}, errors.New("the amount is not a number in a known currency")
	}
	minor, err := amount.Int64()
	if err != nil || minor > domain.MaxMinor || minor < -domain.MaxMinor {
		return domain.Money{}, errors.New("the amount is too large")
	}
	return domain.Money{Minor: minor, Currency: code}, nil
}
