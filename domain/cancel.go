package domain

// Cancel refunds a transfer that no provider can be acting on.
type Cancel struct{ Transfer ID }

// Validate implements [KeyedCommand].
func (Cancel) Validate() error { return nil }

// Identity implements [KeyedCommand].
func (c Cancel) Identity() (Operation, Fingerprint) {
	return "cancel", fingerprint(c.Transfer.String())
}

// Needs implements [Command].
func (c Cancel) Needs(Request) Needs { return Needs{Transfer: c.Transfer} }

// Decide implements [Command].
func (c Cancel) Decide(d *Draft) (Transfer, error) {
	t, err := d.transfer(d.Customer, c.Transfer)
	switch {
	case err != nil || t.Kind == Collection:
		return Transfer{}, ErrNoTransfer
	case !t.unsent():
		return Transfer{}, Refuse(NotCancellable, "the transfer is "+string(t.Status))
	}
	d.undo(&t, Cancelled)
	d.noteOn(t, NoteAction, "cancelled")
	d.save(t)
	return t, nil
}

// Recall binds the key to the refund for good.
func (c Cancel) Recall(d *Draft) Transfer { return d.Transfers[c.Transfer] }
