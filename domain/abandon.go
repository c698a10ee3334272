package domain

const opAbandon Operation = "abandon"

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
