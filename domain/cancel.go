package domain

const opAbandon Operation = "abandon"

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

// Abandon settles whether a send's key moved money. If it did not, it never will:
// the abandon's own lasting claim is what refuses a send that is still on its way.
type Abandon struct{}

// Validate implements [KeyedCommand].
func (Abandon) Validate() error { return nil }

// Identity implements [KeyedCommand].
func (Abandon) Identity() (Operation, Fingerprint) { return opAbandon, fingerprint() }

// Needs implements [Command].
func (Abandon) Needs(r Request) Needs { return Needs{Transfer: r.KeyID} }

// Decide returns the transfer made under the key, or nil.
func (a Abandon) Decide(d *Draft) (*Transfer, error) { return a.Recall(d), nil }

// Recall keeps the key abandoned for good.
func (Abandon) Recall(d *Draft) *Transfer {
	if t, sent := d.Transfers[d.KeyID]; sent {
		return &t
	}
	return nil
}
