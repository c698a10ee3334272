package domain

import "cmp"

// Adjust books what a provider's balance did apart from transfers: a top-up of
// our float, or a fee that it took. Its request is the [House]'s.
type Adjust struct {
	Provider ProviderName
	// Kind is [EntryTopUp] or [EntryProviderFee].
	Kind   EntryKind
	Amount Money
	// Reference books once for each provider and kind, whatever the key.
	Reference string
}

// Validate implements [KeyedCommand].
func (a Adjust) Validate() error {
	if a.Kind != EntryTopUp && a.Kind != EntryProviderFee {
		return Invalid("kind", `must be "top_up" or "provider_fee"`)
	}
	return cmp.Or(a.Amount.Validate(), ValidateName("reference", a.Reference))
}

// Identity implements [KeyedCommand].
func (a Adjust) Identity() (Operation, Fingerprint) {
	return "adjust", moneyFingerprint(a.Amount, string(a.Provider), string(a.Kind), a.Reference)
}

func (a Adjust) id() ID { return nameID("adjustment", string(a.Provider), string(a.Kind), a.Reference) }

// Needs implements [Command].
func (a Adjust) Needs(Request) Needs { return Needs{Booking: a.id()} }

// Decide implements [Command].
func (a Adjust) Decide(d *Draft) (Entry, error) {
	entry := Entry{Subject: a.id(), Kind: a.Kind, Debit: a.Provider.Account(), Credit: BankAccount, Amount: a.Amount, Reference: a.Reference}
	if a.Kind == EntryProviderFee {
		entry.Debit, entry.Credit = ExpenseAccount, a.Provider.Account()
	}
	if earlier, booked := d.Bookings[entry.Subject]; booked {
		return earlier, sameBooking(earlier, entry)
	}
	d.note(a.Provider.AuditID(), NoteAction, "booked "+string(a.Kind)+" "+a.Reference+" of "+a.Amount.String())
	return d.post(entry), nil
}

// Recall binds the key to the entry for good.
func (a Adjust) Recall(d *Draft) Entry { return d.Bookings[a.id()] }
