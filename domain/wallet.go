package domain

import (
	"slices"
	"time"
)

// WalletRef names a wallet.
type WalletRef struct {
	Customer CustomerID
	Currency Currency
}

// Wallet is a customer's money in one currency.
type Wallet struct {
	WalletRef
	// Available is below zero only when money that already left had to be booked as a debt.
	Available int64
	// Pending is in flight or held for a card.
	Pending     int64
	LastEntryAt time.Time
	Usage       Usage
}

func (w Wallet) after(e Entry) Wallet {
	w.Available += e.Change(WalletAccount)
	w.Pending += e.Change(InFlightAccount, CardHoldAccount)
	return w
}

func (w Wallet) canPay(minor int64) error {
	if w.Available < minor {
		return Refuse(InsufficientFunds, "the wallet does not cover the amount and its fee")
	}
	return nil
}

func (w Wallet) canReceive(minor int64) error {
	if w.Available+w.Pending+minor > MaxMinor {
		return Refuse(LimitExceeded, "the receiving wallet would pass the largest balance")
	}
	return nil
}

// takes reports whether the balance stays within the ceiling after an entry, as a credit or as a debt.
func (w Wallet) takes(e Entry) bool {
	w = w.after(e)
	return w.canReceive(0) == nil && w.Available >= -MaxMinor
}

// wallet reads through the draft's own changes. A wallet that does not exist yet is empty.
func (d *Draft) wallet(customer CustomerID, currency Currency) Wallet {
	ref := WalletRef{Customer: customer, Currency: currency}
	if i := d.changedWallet(ref); i >= 0 {
		return d.changes.Wallets[i]
	}
	wallet := d.Wallets[ref]
	wallet.WalletRef = ref
	return wallet
}

func (d *Draft) changedWallet(ref WalletRef) int {
	return slices.IndexFunc(d.changes.Wallets, func(w Wallet) bool { return w.WalletRef == ref })
}

func (d *Draft) saveWallet(w Wallet) {
	if i := d.changedWallet(w.WalletRef); i >= 0 {
		d.changes.Wallets[i] = w
		return
	}
	d.changes.Wallets = append(d.changes.Wallets, w)
}
