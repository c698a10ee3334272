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
