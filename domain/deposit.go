package domain

import "cmp"

// Deposit credits money that the team received for a customer. Its result is the entry that it made.
type Deposit struct {
	Amount Money
	// Reference credits a customer once, whatever the key.
	Reference string
}

// Validate implements [KeyedCommand].
func (p Deposit) Validate() error {
	return cmp.Or(p.Amount.Validate(), ValidateName("reference", p.Reference))
}

// Identity implements [KeyedCommand].
func (p Deposit) Identity() (Operation, Fingerprint) {
	return "deposit", moneyFingerprint(p.Amount, p.Reference)
}

func (p Deposit) id(r Request) ID { return nameID("deposit", string(r.Customer), p.Reference) }

// Needs implements [Command].
func (p Deposit) Needs(r Request) Needs { return Needs{Booking: p.id(r)} }

// Decide implements [Command].
func (p Deposit) Decide(d *Draft) (Entry, error) {
	entry := Entry{
		Customer: d.Customer, Subject: p.id(d.Request), Kind: EntryDeposit,
		Debit: BankAccount, Credit: WalletAccount, Amount: p.Amount, Reference: p.Reference,
	}
	if earlier, booked := d.Bookings[entry.Subject]; booked {
		return earlier, sameBooking(earlier, entry)
	}
	if err := d.wallet(d.Customer, p.Amount.Currency).canReceive(p.Amount.Minor); err != nil {
		return Entry{}, err
	}
	d.note(entry.Subject, NoteAction, "deposited")
	return d.deposit(entry, ""), nil
}

// Recall binds the key to the deposit for good.
func (p Deposit) Recall(d *Draft) Entry { return d.Bookings[p.id(d.Request)] }

func sameBooking(earlier, again Entry) error {
	if earlier.Amount != again.Amount {
		return Refuse(ReferenceReused, "this reference was already booked for "+earlier.Amount.String())
	}
	return nil
}

// deposit books money coming into a wallet, and tells the team when the wallet took it.
func (d *Draft) deposit(e Entry, provider ProviderName) Entry {
	e = d.book(e, provider)
	d.announce(e)
	return e
}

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
	if a.Arrival.Reversed && entry.Kind == EntryDeposit {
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

// bookedBefore reports whether a provider's transaction is in the books, and
// opens a case if it is there for another amount.
func (d *Draft) bookedBefore(e Entry, provider ProviderName) bool {
	earlier, booked := d.Bookings[e.Subject]
	if booked && earlier.Amount != e.Amount {
		d.openCase(Case{
			Kind: AmountDiffers, Customer: earlier.Customer, Provider: provider, Amount: e.Amount,
			Detail: "transaction " + e.Reference + " was booked as " + earlier.Amount.String() + " and is now reported as " + e.Amount.String(),
		}, e.Subject.String(), e.Amount.String())
	}
	return booked
}
