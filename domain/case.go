package domain

import "time"

// CaseKind is why a person has to look.
type CaseKind string

// The kinds of review case.
const (
	UnknownOutcome  CaseKind = "unknown_outcome"
	Contradiction   CaseKind = "contradiction"
	AmountDiffers   CaseKind = "amount_differs"
	ProviderConcern CaseKind = "provider_concern"
	UnmatchedEvent  CaseKind = "unmatched_event"
	UnmatchedMoney  CaseKind = "unmatched_money"
	FloatEmpty      CaseKind = "float_empty"
)

// Case is something that the rules will not settle by themselves.
type Case struct {
	ID       ID
	Kind     CaseKind
	Customer CustomerID
	Provider ProviderName
	// Transfer is zero when the case is about none.
	Transfer ID
	// Amount is, for unmatched money, what suspense owes a wallet: negative when the wallet owes.
	Amount     Money
	Detail     string
	OpenedAt   time.Time
	Resolution Resolution
}

// Open reports whether the case still waits for a person.
func (c Case) Open() bool { return c.Resolution.At.IsZero() }

// Resolution is who closed a case, how and why.
type Resolution struct {
	Case   ID
	Action CaseAction
	Actor  Actor
	Reason string
	At     time.Time
}

func caseID(kind CaseKind, about ...string) ID {
	return nameID(append([]string{"case", string(kind)}, about...)...)
}

// openCase raises a problem once: about is what tells it from others of its kind.
func (d *Draft) openCase(c Case, about ...string) {
	c.ID, c.OpenedAt = caseID(c.Kind, about...), d.Now
	d.changes.NewCases = append(d.changes.NewCases, c)
}

func (d *Draft) openCaseOn(t Transfer, kind CaseKind, detail string, about ...string) {
	d.openCase(Case{Kind: kind, Customer: t.Customer, Provider: t.Provider, Transfer: t.ID, Amount: t.Amount, Detail: detail},
		append([]string{t.ID.String()}, about...)...)
}

func (d *Draft) resolve(id ID, action CaseAction, reason string) Resolution {
	resolution := Resolution{Case: id, Action: action, Actor: d.Actor, Reason: reason, At: d.Now}
	d.changes.Resolutions = append(d.changes.Resolutions, resolution)
	return resolution
}
