// Package review has what operators decide: how a case ends, and whether a held transfer goes on.
package review

import (
	"cmp"
	"slices"

	"github.com/sendonce/sendonce/domain"
)

// The actions on a case, beside [domain.Assign] and [domain.Adopt].
const (
	// Dismiss moves nothing. Unmatched money can still be assigned afterwards.
	Dismiss domain.CaseAction = "dismiss"
	// Refund ends the transfer as not paid, on the provider's definite word.
	Refund domain.CaseAction = "refund"
	// MarkPaid ends an open transfer as paid, on the provider's definite word.
	MarkPaid domain.CaseAction = "mark_paid"
	// Reclaim books a transfer that ended unpaid and that the provider says was paid.
	Reclaim domain.CaseAction = "reclaim"
)

// missedDeposit is the kind of case whose money is in no account of ours until it is assigned.
const missedDeposit domain.CaseKind = "missed_deposit"

// Actions lists what an operator may do about a case, given its transfer, if it has one.
func Actions(c domain.Case, t domain.Transfer) []domain.CaseAction {
	switch {
	case c.Open() && (c.InSuspense() || c.Kind == missedDeposit):
		return []domain.CaseAction{domain.Assign, Dismiss}
	case c.InSuspense():
		return []domain.CaseAction{domain.Assign}
	case !c.Open():
		return nil
	case c.Kind == domain.UnknownAccount:
		return []domain.CaseAction{domain.Adopt, Dismiss}
	case c.Transfer.IsZero() || t.Kind == domain.WalletTransfer || c.Kind == domain.CancelledHold || t.Reclaim != "":
		return []domain.CaseAction{Dismiss}
	case t.Status == domain.Paid:
		return []domain.CaseAction{Refund, Dismiss}
	case t.Status.Refunded():
		return []domain.CaseAction{Reclaim, Dismiss}
	case c.Kind == domain.UnknownOutcome:
		// Dismissing would hide money that is still unaccounted for.
		return []domain.CaseAction{Refund, MarkPaid}
	}
	return []domain.CaseAction{Refund, MarkPaid, Dismiss}
}

// Resolve closes a case. Its request is the [domain.House]'s.
type Resolve struct {
	Case   domain.Ref
	Action domain.CaseAction
	Reason string
	// Assignee is the customer to assign to.
	Assignee domain.CustomerID
	// Credit books the deposit of a missed_deposit case to the assignee.
	Credit domain.Command[struct{}]
	// Objection refuses an assignment, when the money seems to have left suspense some other way.
	Objection error
	// Evidence has the provider's terms from the start, and its word once the look-up is made.
	Evidence domain.Evidence
}

// Validate implements [domain.KeyedCommand].
func (r Resolve) Validate() error {
	switch {
	case !slices.Contains([]domain.CaseAction{Dismiss, Refund, MarkPaid, Reclaim, domain.Assign, domain.Adopt}, r.Action):
		return domain.Invalid("action", "must be dismiss, refund, mark_paid, reclaim, assign or adopt")
	case r.Action == domain.Assign:
		return cmp.Or(domain.ValidateName("customerId", r.Assignee), domain.RequireText("reason", r.Reason))
	case r.Assignee != domain.House:
		return domain.Invalid("customerId", "goes only with the action assign")
	}
	return domain.RequireText("reason", r.Reason)
}

// Identity implements [domain.KeyedCommand].
func (r Resolve) Identity() (domain.Operation, domain.Fingerprint) {
	return "resolve", domain.NewFingerprint(r.Case.ID.String(), string(r.Action), r.Reason, string(r.Assignee))
}

// Decide implements [domain.Command].
func (r Resolve) Decide(d *domain.Draft) (domain.Case, error) {
	c, known := domain.Cases.Get(d, r.Case)
	t := domain.Transfers.Find(d, domain.Ref{Customer: c.Customer, ID: c.Transfer})
	var err error
	switch offered := slices.Contains(Actions(c, t), r.Action); {
	case !known:
		err = domain.ErrNoCase
	case !offered:
		r.recordLookup(d, &t)
		err = notOffered(c, r.Action)
	case r.Action == domain.Assign:
		err = r.assign(d, c)
	case r.Action != Dismiss && r.Action != domain.Adopt:
		err = r.end(d, &t)
	}
	if err != nil {
		return domain.Case{}, err
	}
	c.Resolution = domain.Resolution{Action: r.Action, Actor: d.Actor, Reason: r.Reason, Assignee: r.Assignee, At: d.Now}
	domain.Cases.Put(d, c)
	if detail := "resolved " + string(c.Kind) + " by " + string(r.Action) + ": " + r.Reason; c.Transfer.IsZero() {
		d.Audit(c.Ref(), detail)
	} else {
		d.AuditTransfer(t, domain.AuditAction, detail)
	}
	return c, nil
}

func notOffered(c domain.Case, action domain.CaseAction) error {
	if !c.Open() {
		return domain.Refuse(domain.CaseClosed, "the case is already resolved")
	}
	return domain.Refuse(domain.ActionNotAllowed, string(action)+" does not apply to this case as it stands")
}

// Recall implements [domain.Recaller].
func (r Resolve) Recall(d *domain.Draft) domain.Case { return domain.Cases.Find(d, r.Case) }

// recordLookup applies the look-up like any report, whether or not the action is then allowed.
func (r Resolve) recordLookup(d *domain.Draft, t *domain.Transfer) {
	if r.Evidence.Lookup != nil && !t.ID.IsZero() {
		domain.Observe{Evidence: r.Evidence, Source: domain.OperatorsLookup}.Apply(d, t)
		d.Keep()
	}
}

// end refunds, pays or reclaims the transfer, if the provider's word is definite and agrees.
func (r Resolve) end(d *domain.Draft, t *domain.Transfer) error {
	if r.Evidence.Lookup == nil {
		return &domain.LookupNeededError{Transfer: *t, Lookup: d.Lookup(*t, r.Evidence.Terms)}
	}
	word := t.Conclude(r.Evidence)
	paidInFull := word == domain.PayoutPaid && r.Evidence.Report.ReturnedMinor == 0
	if r.Action == Reclaim && paidInFull {
		// This comes first, so that the look-up does not open a case about what is being put right.
		d.Reclaim(t)
	}
	r.recordLookup(d, t)
	switch {
	case r.Action != Refund && !paidInFull:
		return domain.Refuse(domain.ActionNotAllowed, r.objection(*t))
	case r.Action != Refund:
	case word == domain.PayoutPaid || word == domain.PayoutUnknown:
		return domain.Refuse(domain.NotRefundable, r.objection(*t))
	case t.Status == domain.Paid:
		d.Undo(t, domain.Returned)
		d.SettleCase(domain.Ref{Customer: t.Customer, ID: domain.CaseID(domain.Contradiction, t.ID.String(), string(word))}, "the transfer was refunded")
	case !t.Status.Final():
		d.Undo(t, domain.Failed)
	}
	d.Watch(t)
	return nil
}

func (r Resolve) objection(t domain.Transfer) string {
	report := r.Evidence.Report
	objection := "the provider's look-up says " + report.Summary()
	switch {
	case report.State == domain.PayoutNotFound && r.Action == Refund:
		objection += ", but " + t.Doubt(r.Evidence.Terms)
	case report.ReturnedMinor > 0:
		objection += ", and that a part came back"
	case !report.Amount.IsZero() && report.Amount != t.PayoutAmount():
		objection += ", for " + report.Amount.String()
	}
	return domain.Storable(objection)
}

func (r Resolve) assign(d *domain.Draft, c domain.Case) error {
	if _, known := domain.Customers.Get(d, r.Assignee); !known {
		return domain.ErrNoCustomer
	}
	if c.Kind == missedDeposit {
		_, err := r.Credit.Decide(d)
		return err
	}
	if r.Objection != nil {
		return r.Objection
	}
	entry := domain.Entry{
		Customer: r.Assignee, Subject: c.ID, Kind: domain.EntryAssignment,
		Debit: domain.SuspenseAccount, Credit: domain.WalletAccount, Amount: c.Amount, MayOverdraw: true,
	}
	if c.Amount.Minor < 0 {
		entry = entry.Reversed(entry.Kind)
		entry.Amount.Minor = -c.Amount.Minor
	}
	d.Announce(d.Post(entry))
	return nil
}
