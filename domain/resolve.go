package domain

import (
	"cmp"
	"slices"
	"time"
)

// CaseAction is a way to close a case.
type CaseAction string

// The actions on a case.
const (
	// Dismiss moves nothing.
	Dismiss CaseAction = "dismiss"
	// Refund ends the transfer as not paid, unless a fresh look-up says that it is paid or in progress.
	Refund CaseAction = "refund"
	// MarkPaid ends an open transfer as paid. One that we never sent needs a fresh look-up that agrees.
	MarkPaid CaseAction = "mark_paid"
	// Reclaim books a transfer that ended unpaid and that a fresh look-up says was paid:
	// it takes back a payout's refund, or credits a collection.
	Reclaim CaseAction = "reclaim"
	// Assign moves unmatched money between suspense and a customer's wallet.
	Assign CaseAction = "assign"
	// Settled is no operator's: the provider answered in the end.
	Settled CaseAction = "settled"
)

// Actions lists what an operator may do about the case, given its transfer, if it has one.
func (c Case) Actions(t Transfer) []CaseAction {
	switch {
	case !c.Open():
		return nil
	case c.Kind == UnmatchedMoney:
		return []CaseAction{Assign, Dismiss}
	case c.Transfer.IsZero() || t.Kind == WalletTransfer:
		return []CaseAction{Dismiss}
	case t.Status == Paid:
		return []CaseAction{Refund, Dismiss}
	case t.Status.Refunded():
		return []CaseAction{Reclaim, Dismiss}
	case c.Kind == UnknownOutcome:
		// Dismissing would hide money that is still unaccounted for.
		return []CaseAction{Refund, MarkPaid}
	}
	return []CaseAction{Refund, MarkPaid, Dismiss}
}

// Evidence is a look-up made for an operator's action.
type Evidence struct {
	Provider ProviderName
	Kind     TransferKind
	Payout   Payout
	At       time.Time
	// Terms and Report are for the caller to fill in.
	Terms  ProviderTerms
	Report PayoutReport
}

// UnverifiedError stops an action that needs a fresh look-up. The caller makes it, and runs the action again.
type UnverifiedError struct{ Evidence }

func (*UnverifiedError) Error() string { return "the action needs a fresh look-up" }

// Resolve closes a case. Its request is the [House]'s.
type Resolve struct {
	// Case and its Transfer were read beforehand to learn whom to lock. Their state is read afresh.
	Case     Case
	Transfer Transfer
	Action   CaseAction
	Reason   string
	// Assignee is the customer to assign to.
	Assignee CustomerID
	Evidence *Evidence
}

// Validate implements [KeyedCommand].
func (r Resolve) Validate() error {
	switch {
	case !slices.Contains([]CaseAction{Dismiss, Refund, MarkPaid, Reclaim, Assign}, r.Action):
		return Invalid("action", "must be dismiss, refund, mark_paid, reclaim or assign")
	case r.Action == Assign:
		return cmp.Or(ValidateName("customerId", r.Assignee), requireText("reason", r.Reason))
	case r.Assignee != House:
		return Invalid("customerId", "goes only with the action assign")
	}
	return requireText("reason", r.Reason)
}

// Identity implements [KeyedCommand].
func (r Resolve) Identity() (Operation, Fingerprint) {
	return "resolve", fingerprint(r.Case.ID.String(), string(r.Action), r.Reason, string(r.Assignee))
}

// Needs implements [Command].
func (r Resolve) Needs(Request) Needs {
	t := r.Transfer
	needs := payoutNeeds(t.Customer, t.ID, t.Kind, t.Recipient)
	needs.Customers, needs.Case, needs.Booking = []CustomerID{t.Customer, r.Assignee}, r.Case.ID, ReclaimID(t.ID)
	return needs
}

// Decide implements [Command].
func (r Resolve) Decide(d *Draft) (Case, error) {
	c, known := d.Cases[r.Case.ID]
	t := d.Transfers[c.Transfer]
	switch {
	case !known:
		return Case{}, ErrNoCase
	case !c.Open():
		return Case{}, Refuse(CaseClosed, "the case is already resolved")
	case !slices.Contains(c.Actions(t), r.Action):
		return Case{}, Refuse(ActionNotAllowed, string(r.Action)+" does not apply to this case as it stands")
	case r.Evidence == nil && (r.Action == Refund || r.needsPaid(t)):
		return Case{}, &UnverifiedError{Evidence{Provider: t.Provider, Kind: t.Kind, Payout: d.payout(t), At: d.Now}}
	case r.needsPaid(t) && r.Evidence.Report.State != PayoutPaid:
		return Case{}, Refuse(ActionNotAllowed, "the provider's look-up says "+r.Evidence.Report.summary())
	case r.needsPaid(t) && r.Evidence.Report.differsFrom(t):
		return Case{}, Refuse(ActionNotAllowed, storable("the provider's look-up is for "+r.Evidence.Report.Amount.String()))
	}
	// First, so that it is the operator's resolution that stands when the transfer's end would also close the case.
	c.Resolution = d.resolve(c.ID, r.Action, r.Reason)
	if err := r.act(d, c, &t); err != nil {
		return Case{}, err
	}
	if !c.Transfer.IsZero() {
		d.noteOn(t, NoteAction, "resolved "+string(c.Kind)+" by "+string(r.Action)+": "+r.Reason)
		d.save(t)
	}
	return c, nil
}

// needsPaid reports whether the action goes against all that our own books say, and so needs the provider's word.
func (r Resolve) needsPaid(t Transfer) bool {
	return r.Action == Reclaim || (r.Action == MarkPaid && t.unsent())
}

// Recall binds the key to the resolution for good.
func (r Resolve) Recall(d *Draft) Case { return d.Cases[r.Case.ID] }

func (r Resolve) act(d *Draft, c Case, t *Transfer) error {
	switch r.Action {
	case Refund:
		return r.refund(d, t)
	case Reclaim:
		return r.reclaim(d, *t)
	case Assign:
		return r.assign(d, c)
	case MarkPaid:
		d.pay(t)
	case Dismiss, Settled:
	}
	return nil
}

func (r Resolve) refund(d *Draft, t *Transfer) error {
	state := r.Evidence.Report.State
	// The provider has a record, in words that the adapter does not know and the operator may.
	illegible := state == PayoutUnknown && r.Evidence.Report.ProviderRef != ""
	switch unpaid := state == PayoutFailed || state == PayoutReturned; {
	case !unpaid && ((state != PayoutNotFound && !illegible) || t.Status == Paid):
		return Refuse(NotRefundable, "the provider's look-up says "+r.Evidence.Report.summary())
	case state == PayoutNotFound && t.Status == Submitted:
		return Refuse(NotRefundable, "the provider accepted this transfer, so only its word that it failed or came back refunds it")
	case !unpaid && t.sendMayLand(r.Evidence.Terms, r.Evidence.At):
		return Refuse(NotRefundable, "a send may still reach the provider; pause the provider, wait, and try again")
	case t.Status == Paid:
		d.undo(t, Returned)
	default:
		d.undo(t, Failed)
	}
	return nil
}

// ReclaimID is the subject of the entry that reclaims a transfer.
func ReclaimID(transfer ID) ID { return transfer.Derive("reclaim") }

func (d *Draft) reclaimed(t Transfer) bool {
	_, booked := d.Bookings[ReclaimID(t.ID)]
	return booked
}

// reclaim leaves the status alone, since a final one never reopens, and waives the fee.
func (r Resolve) reclaim(d *Draft, t Transfer) error {
	if d.reclaimed(t) {
		return Refuse(ActionNotAllowed, "the transfer was already reclaimed")
	}
	entry := t.entry(EntryReclaim, WalletAccount, t.Provider.Account(), t.Amount.Minor)
	if t.Kind == Collection {
		entry.Debit, entry.Credit = entry.Credit, entry.Debit
	}
	entry.Subject, entry.Reference = ReclaimID(t.ID), t.ID.String()
	return d.correct(entry)
}

func (r Resolve) assign(d *Draft, c Case) error {
	if _, known := d.Customers[r.Assignee]; !known {
		return ErrNoCustomer
	}
	entry := Entry{Customer: r.Assignee, Subject: c.ID, Kind: EntryAssignment, Debit: SuspenseAccount, Credit: WalletAccount, Amount: c.Amount}
	if c.Amount.Minor < 0 {
		entry.Debit, entry.Credit, entry.Amount.Minor = WalletAccount, SuspenseAccount, -c.Amount.Minor
	}
	return d.correct(entry)
}

// correct posts an operator's entry, which unlike a provider's can be refused.
func (d *Draft) correct(e Entry) error {
	if !d.wallet(e.Customer, e.Amount.Currency).takes(e) {
		return Refuse(LimitExceeded, "the wallet would pass the largest balance")
	}
	d.announce(d.post(e))
	return nil
}
