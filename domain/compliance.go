package domain

import "strconv"

// ReviewHeld is an operator's decision on a held transfer. Its request is the [House]'s.
type ReviewHeld struct {
	// Transfer was read beforehand to learn whom to lock. Its state is read afresh.
	Transfer Transfer
	// Release sends the transfer on. Otherwise it is rejected, and refunded as cancelled.
	Release bool
	Reason  string
}

// Validate implements [KeyedCommand].
func (r ReviewHeld) Validate() error { return requireText("reason", r.Reason) }

// Identity implements [KeyedCommand].
func (r ReviewHeld) Identity() (Operation, Fingerprint) {
	return "review", fingerprint(r.Transfer.ID.String(), strconv.FormatBool(r.Release), r.Reason)
}

// Needs implements [Command].
func (r ReviewHeld) Needs(Request) Needs {
	return Needs{Customers: []CustomerID{r.Transfer.Customer, r.Transfer.Payee}, Transfer: r.Transfer.ID}
}

// Decide implements [Command].
func (r ReviewHeld) Decide(d *Draft) (Transfer, error) {
	t, err := d.transfer(r.Transfer.Customer, r.Transfer.ID)
	switch standing := d.Customers[t.Customer].maySpend(); {
	case err != nil:
		return Transfer{}, err
	case t.Status != Held:
		return Transfer{}, Refuse(NotHeld, "the transfer is "+string(t.Status))
	case !r.Release:
		d.undo(&t, Cancelled)
		d.noteOn(t, NoteAction, "rejected: "+r.Reason)
	case standing != nil:
		return Transfer{}, standing
	default:
		d.start(&t, d.Now)
		d.noteOn(t, NoteAction, "released: "+r.Reason)
	}
	d.save(t)
	return t, nil
}

// Recall binds the key to the decision for good.
func (r ReviewHeld) Recall(d *Draft) Transfer { return d.Transfers[r.Transfer.ID] }

func (d *Draft) holdForFreeze(t *Transfer) {
	d.become(t, Held)
	d.noteOn(*t, NoteAction, "held because the customer is frozen")
}
