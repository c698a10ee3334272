package cards

import (
	"cmp"
	"errors"
	"maps"

	"github.com/sendonce/sendonce/domain"
)

// Authorize answers a request to authorize. The answer follows from the hold as
// it stands, and is never replayed: the authorization may have ended since.
type Authorize struct {
	Use
	Policy *domain.Policy
	// Request tells this delivery from every other, so that a [Withdraw] undoes this one alone.
	Request domain.ID
	// Notice is stored with the answer.
	Notice domain.Notice
}

// Decide implements [domain.Command].
func (a Authorize) Decide(d *domain.Draft) (domain.CardAnswer, error) {
	// A merchant checks a card by authorizing nothing.
	if err := a.Amount.Validate(); err != nil && a.Amount.Minor != 0 {
		return domain.CardAnswer{}, err
	}
	if err := domain.ValidateName("authorization id", a.AuthorizationID); err != nil {
		return domain.CardAnswer{}, err
	}
	hold := a.hold(d)
	answered := hold.Declined != "" || len(hold.Approvals) > 0
	repeated := answered && hold.AskedMinor == a.Amount.Minor && hold.Currency == a.Amount.Currency
	switch {
	case hold.Ended:
		hold.Declined = cmp.Or(hold.Declined, domain.InstrumentUnusable)
	case !repeated:
		declined, err := declineCode(d.Try(func() error { return a.cover(d, &hold) }))
		if err != nil {
			return domain.CardAnswer{}, err
		}
		hold.AskedMinor, hold.Declined = a.Amount.Minor, declined
	}
	if hold.Declined == "" {
		hold.approve(a.Request, a.Amount.Minor)
	}
	Holds.Put(d, hold)
	if !repeated {
		domain.Hear{Provider: a.Provider, Notice: a.Notice, Subject: a.Instrument}.Store(d, "", cmp.Or(string(hold.Declined), "approved"))
	}
	return domain.CardAnswer{Event: a.Event, Declined: hold.Declined}, nil
}

// cover checks a new amount, and adds to the hold until it keeps that much.
func (a Authorize) cover(d *domain.Draft, hold *Hold) error {
	lacking := domain.Money{Minor: a.Amount.Minor - hold.HeldMinor, Currency: a.Amount.Currency}
	if len(hold.Approvals) == 0 {
		// A capture can be heard of before its authorization.
		lacking.Minor -= hold.CapturedMinor
	}
	card, customer := domain.Instruments.Find(d, d.Ref(a.Instrument)), domain.Customers.Find(d, d.Customer)
	err := cmp.Or(card.UsableAs(domain.Card), customer.MaySpend(), card.Takes(a.Amount.Currency), card.Takes(hold.Currency))
	if err != nil || lacking.Minor <= 0 {
		return err
	}
	// The limits judge the whole amount, so what this authorization already holds is not counted twice.
	used := spending(d, lacking.Currency)
	others := used.Usage
	if hold.HeldMinor > 0 {
		others = others.Plus(d.Calendar, hold.CreatedAt, -hold.HeldMinor, -1)
	}
	limits, _ := domain.LimitsFor(a.Policy.CardLimits[customer.Tier], lacking.Currency)
	if err := cmp.Or(limits.Admit(others.On(d.Calendar, d.Now), a.Amount.Minor), d.CanPay(d.Customer, lacking)); err != nil {
		return err
	}
	used.Usage = others.Plus(d.Calendar, d.Now, a.Amount.Minor, 1)
	Spendings.Put(d, used)
	hold.Card, hold.CreatedAt = a.Instrument, d.Now
	d.Enqueue(domain.Task{
		Queue: domain.ClockQueue, Kind: domain.TaskExpireHold, Due: d.Now.Add(holdLifetime), Customer: d.Customer, Subject: hold.ID, Ref: hold.term(),
	})
	hold.move(d, lacking.Minor, a.AuthorizationID)
	return nil
}

// declineCode turns a refusal into a decline. Any other error stays one, so that it is never taken for an approval.
func declineCode(err error) (domain.RefusalCode, error) {
	if refusal, refused := errors.AsType[*domain.Refusal](err); refused {
		return refusal.Code, nil
	}
	return "", err
}

// TooLate is our answer when the decision took longer than the processor waits.
const TooLate domain.RefusalCode = "too_late"

// Withdraw undoes an authorization that was committed after the processor had been told no.
// What other approvals of the same authorization need stays held.
type Withdraw struct {
	Use
	Request domain.ID
}

// Decide implements [domain.Command].
func (w Withdraw) Decide(d *domain.Draft) (struct{}, error) {
	hold := Holds.Find(d, d.Ref(w.HoldID()))
	if _, approved := hold.Approvals[w.Request.String()]; !approved {
		return struct{}{}, nil
	}
	hold.Approvals = maps.Clone(hold.Approvals)
	delete(hold.Approvals, w.Request.String())
	var needed int64
	for _, minor := range hold.Approvals {
		needed = max(needed, minor)
	}
	if hold.Declined == "" && needed < hold.HeldMinor {
		// The larger amount is checked afresh if it is asked for again.
		hold.AskedMinor = needed
	}
	hold.release(d, hold.HeldMinor-needed)
	Holds.Put(d, hold)
	d.Audit(d.Ref(w.Instrument), "withdrew an approval of authorization "+w.AuthorizationID+" that came too late")
	return struct{}{}, nil
}

// Balance answers a balance enquiry.
type Balance struct{ Use }

// Decide implements [domain.Command].
func (b Balance) Decide(d *domain.Draft) (domain.CardAnswer, error) {
	card := domain.Instruments.Find(d, d.Ref(b.Instrument))
	available := domain.Money{Minor: d.Wallet(d.Customer, card.Currency).Available, Currency: card.Currency}
	if d.CanPay(d.Customer, available) != nil {
		available.Minor = 0
	}
	declined, err := declineCode(card.UsableAs(domain.Card))
	return domain.CardAnswer{Event: b.Event, Available: available, Declined: declined}, err
}
