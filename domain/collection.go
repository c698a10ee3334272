package domain

import "cmp"

// Collect pulls money into a wallet under a mandate. The wallet is credited when the provider confirms it.
type Collect struct {
	Mandate ID
	Amount  Money
	Memo    string
}

// Validate implements [KeyedCommand].
func (c Collect) Validate() error { return cmp.Or(c.Amount.Validate(), validateText("memo", c.Memo)) }

// Identity implements [KeyedCommand].
func (c Collect) Identity() (Operation, Fingerprint) {
	return "collect", moneyFingerprint(c.Amount, c.Mandate.String(), c.Memo)
}

func (Collect) id(r Request) ID { return r.KeyID.Derive("collection").beside(r.KeyID) }

// Needs implements [Command].
func (c Collect) Needs(r Request) Needs { return Needs{Instrument: c.Mandate, Transfer: c.id(r)} }

// Decide implements [Command].
func (c Collect) Decide(d *Draft) (Transfer, error) {
	mandate, err := d.instrument(c.Mandate)
	err = cmp.Or(err, d.Customers[d.Customer].maySpend(), mandate.usableAs(Mandate), mandate.takes(c.Amount.Currency),
		d.wallet(d.Customer, c.Amount.Currency).canReceive(c.Amount.Minor))
	if err != nil {
		return Transfer{}, err
	}
	_, fingerprint := c.Identity()
	t := Transfer{
		ID: c.id(d.Request), Customer: d.Customer, Kind: Collection, Recipient: RecipientID(mandate.ID.String()),
		Amount: c.Amount, Memo: c.Memo, Provider: mandate.Provider,
		Key: d.Key, Fingerprint: fingerprint, Actor: d.Actor, CreatedAt: d.Now,
	}
	d.start(&t, d.Now)
	d.save(t)
	return t, nil
}

// Recall binds the key to the collection for good.
func (c Collect) Recall(d *Draft) Transfer { return d.Transfers[c.id(d.Request)] }

func (d *Draft) mandateClosed(t Transfer) bool {
	return t.Kind == Collection && d.payout(t).Mandate.usableAs(Mandate) != nil
}

// stopCollection ends a collection that must no longer be charged, and reports whether it did.
func (d *Draft) stopCollection(t *Transfer) bool {
	if t.Status != Pending || !d.mandateClosed(*t) {
		return false
	}
	d.undo(t, Cancelled)
	d.noteOn(*t, NoteAction, "cancelled because the mandate is closed")
	return true
}
