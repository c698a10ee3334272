package domain

import "time"

// Needs is what a decision reads. A zero member asks for nothing.
type Needs struct {
	// Customers are locked, and come with their wallets. A command changes only what they own.
	Customers []CustomerID
	// Claim comes with the claims of the same key under every other operation.
	Claim      ClaimRef
	Recipient  RecipientRef
	Transfer   ID
	Instrument ID
	Hold       ID
	Case       ID
	// Booking asks for an entry about this subject: the return of a deposit or a reclaim, if it has one.
	Booking ID
	// PendingOf asks for the oldest [MaxHeldAtOnce] pending transfers of a customer.
	PendingOf CustomerID
}

// Snapshot holds at least what was needed and exists, as of one moment.
type Snapshot struct {
	// Now is the database's clock, which every instance shares.
	Now         time.Time
	Customers   map[CustomerID]Customer
	Wallets     map[WalletRef]Wallet
	Claims      map[ClaimRef]Claim
	Recipients  map[RecipientRef]Recipient
	Transfers   map[ID]Transfer
	Instruments map[ID]Instrument
	Holds       map[ID]CardHold
	Cases       map[ID]Case
	Bookings    map[ID]Entry
}

// NewSnapshot returns the snapshot of an installation where nothing has happened yet.
func NewSnapshot(now time.Time) *Snapshot {
	return &Snapshot{
		Now:         now,
		Customers:   map[CustomerID]Customer{House: {}},
		Wallets:     map[WalletRef]Wallet{},
		Claims:      map[ClaimRef]Claim{},
		Recipients:  map[RecipientRef]Recipient{},
		Transfers:   map[ID]Transfer{},
		Instruments: map[ID]Instrument{},
		Holds:       map[ID]CardHold{},
		Cases:       map[ID]Case{},
		Bookings:    map[ID]Entry{},
	}
}
