package domain

import "cmp"

// Arrive credits a provider's deposit once. Its request is the account's owner's, or the [House]'s.
type Arrive struct {
	Provider ProviderName
	Arrival  Arrival
}

func (a Arrive) id() ID { return nameID("arrival", string(a.Provider), a.Arrival.TransactionID) }

// Needs implements [Command].
func (a Arrive) Needs(Request) Needs {
	if a.Arrival.Reversed {
		return Needs{Booking: a.id(), Customers: []CustomerID{House}, Case: suspenseCaseID(a.id(), EntryDeposit)}
	}
	return Needs{Booking: a.id()}
}

// Decide implements [Command].
func (a Arrive) Decide(d *Draft) (Entry, error) {
	if err := cmp.Or(a.Arrival.Amount.Validate(), ValidateName("transaction id", a.Arrival.TransactionID)); err != nil {
		return Entry{}, err
	}
	entry := Entry{
		Customer: d.Customer, Subject: a.id(), Kind: EntryDeposit,
		Debit: a.Provider.Account(), Credit: WalletAccount, Amount: a.Arrival.Amount, Reference: a.Arrival.TransactionID,
	}
	if d.bookedBefore(entry, a.Provider) {
		entry = d.Bookings[entry.Subject]
	} else {
		entry = d.deposit(entry, a.Provider)
	}
	if a.Arrival.Reversed && entry.Kind == EntryDeposit && entry.Amount == a.Arrival.Amount {
		a.takeBack(d, entry)
	}
	return entry, nil
}

// takeBack undoes a deposit, as a debt if it has been spent. A reversal that is heard of
// first books the deposit too, so that the deposit's own news then changes nothing.
func (a Arrive) takeBack(d *Draft, deposit Entry) {
	back := deposit
	back.Kind, back.Debit, back.Credit = EntryDepositReturn, WalletAccount, deposit.Debit
	switch unmatched := suspenseCaseID(deposit.Subject, EntryDeposit); {
	case deposit.Credit == SuspenseAccount && d.Cases[unmatched].Open():
		back.Customer, back.Debit = House, SuspenseAccount
		d.post(back)
		d.resolve(unmatched, Settled, "the money went back to its sender")
		return
	case deposit.Credit == SuspenseAccount || deposit.Customer != d.Customer:
		// It was assigned, or the account has changed hands: an operator says whose debt it is.
		back.Customer = House
	}
	d.announce(d.book(back, a.Provider))
}
