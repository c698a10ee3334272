package domain

import (
	"cmp"
	"fmt"
	"time"
)

// Call is a call to a provider that has been committed, and may now be made.
type Call struct {
	Kind    CallKind
	Attempt int
	At      time.Time
	Payout  Payout
}

// Step is what a worker does next: make the call, or else wait, or with neither, drop the task.
type Step struct {
	Call *Call
	Wait time.Duration
}

// Dispatch takes a payout or a collection one step on: it records the answer to
// the last call, if there is one, and decides what comes next.
type Dispatch struct {
	Task   Task
	Terms  ProviderTerms
	Timing Timing
	// Answered is the call that Report answers. It is nil at the start of a turn.
	Answered *Call
	Report   PayoutReport
}

// Needs implements [Command].
func (p Dispatch) Needs(r Request) Needs {
	return payoutNeeds(r.Customer, p.Task.Subject, TransferKind(p.Task.Kind), RecipientID(p.Task.Ref))
}

// payoutNeeds is what [Draft.payout] reads.
func payoutNeeds(customer CustomerID, transfer ID, kind TransferKind, recipient RecipientID) Needs {
	if kind == Collection {
		mandate, _ := ParseID(string(recipient))
		return Needs{Transfer: transfer, Instrument: mandate}
	}
	return Needs{Transfer: transfer, Recipient: RecipientRef{Customer: customer, ID: recipient}}
}

func (d *Draft) payout(t Transfer) Payout {
	needs := payoutNeeds(t.Customer, t.ID, t.Kind, t.Recipient)
	recipient := d.Recipients[needs.Recipient]
	return Payout{
		Reference: t.ID, Round: t.Round, Amount: t.Amount, Memo: t.Memo,
		Name: recipient.Name, Destination: recipient.Destination, Mandate: d.Instruments[needs.Instrument],
	}
}

// Decide implements [Command].
func (p Dispatch) Decide(d *Draft) (Step, error) {
	t, err := d.transfer(d.Customer, p.Task.Subject)
	if err != nil {
		return Step{}, err
	}
	step := p.next(d, &t)
	d.save(t)
	return step, nil
}

func (p Dispatch) next(d *Draft, t *Transfer) Step {
	// An answer counts once: it is recorded again when a commit's reply is lost.
	current := p.Answered != nil && p.Answered.Attempt == t.Attempt && t.Calling != ""
	if p.Answered != nil {
		p.record(d, t, current)
	}
	switch {
	case t.Status.Final() || t.Status == Held:
		return Step{}
	case d.Now.Before(t.LeaseEndsAt):
		return Step{Wait: t.LeaseEndsAt.Sub(d.Now)}
	case t.Status == Pending && t.Kind == BankPayout && d.Customers[t.Customer].Frozen:
		d.holdForFreeze(t)
		return Step{}
	case d.stopCollection(t):
		return Step{}
	}
	if !t.FirstCalledAt.IsZero() && d.Now.Sub(t.FirstCalledAt) > p.Timing.ReviewAfter {
		d.flagUnknown(t, fmt.Sprintf("no final word from the provider after %s", p.Timing.ReviewAfter))
	}
	if p.Answered == nil {
		return p.call(d, t, t.firstCall(p.Terms))
	}
	if current && p.Answered.Kind == LookupCall && p.Report.State == PayoutNotFound {
		switch t.afterNotFound(p.Terms, p.Answered.At, d.Now.Add(p.Timing.Lease())) {
		case resendNow:
			if d.mandateClosed(*t) {
				d.flagUnknown(t, "a charge went unanswered and is not found; its mandate has closed since, so it is not made again")
				break
			}
			return p.call(d, t, SendCall)
		case resendNever:
			d.flagUnknown(t, "a send went unanswered and is not found; this provider makes no promise that sending again is safe")
		case resendLater:
		}
	}
	return Step{Wait: max(p.Task.Backoff(MaxBackoff), min(p.Report.RetryAfter, MaxBackoff))}
}

// call commits to a call before it is made, so a crash leaves it counted as unanswered.
func (p Dispatch) call(d *Draft, t *Transfer, kind CallKind) Step {
	if t.Calling != "" {
		d.noteOn(*t, NoteAttempt, fmt.Sprintf("%s %d: no answer was recorded", t.Calling, t.Attempt))
	}
	t.Attempt++
	t.Calling, t.LeaseEndsAt = kind, d.Now.Add(p.Timing.Lease())
	t.FirstCalledAt = cmp.Or(t.FirstCalledAt, d.Now)
	if kind == SendCall {
		if t.Unanswered == 0 {
			t.FirstSentAt = d.Now
		}
		t.Unanswered++
		t.SendEndsAt = d.Now.Add(p.Timing.CallTimeout)
		d.become(t, Sending)
	}
	return Step{Call: &Call{Kind: kind, Attempt: t.Attempt, At: d.Now, Payout: d.payout(*t)}}
}

// record applies an answer. A late one still tells the truth about the
// reference, but what it says of its own call no longer counts.
func (p Dispatch) record(d *Draft, t *Transfer, current bool) {
	before := t.Status
	d.applyReport(t, p.Report)
	if current {
		t.Calling, t.LeaseEndsAt = "", time.Time{}
		if p.Answered.Kind == SendCall {
			d.applyDecline(t, p.Report)
		}
	}
	if stillWaiting := before == Submitted && p.Report.State == PayoutAccepted; !stillWaiting {
		d.noteOn(*t, NoteAttempt, fmt.Sprintf("%s %d: %s", p.Answered.Kind, p.Answered.Attempt, p.Report.summary()))
	}
}

// applyDecline handles a send that provably had no effect.
func (d *Draft) applyDecline(t *Transfer, r PayoutReport) {
	if t.Status != Sending || (r.State != PayoutRefused && r.State != PayoutDeferred && r.State != PayoutUnfunded) {
		return
	}
	if r.State == PayoutUnfunded {
		d.openCase(Case{Kind: FloatEmpty, Provider: t.Provider, Detail: "our " + string(t.Amount.Currency) + " float is too low; payouts wait until it is topped up"},
			string(t.Provider), string(t.Amount.Currency), d.Now.UTC().Format(time.DateOnly))
	}
	t.Unanswered--
	switch {
	case t.Unanswered > 0 && r.State == PayoutRefused:
		d.flagUnknown(t, "a send was refused, but an earlier one went unanswered and may have paid")
	case t.Unanswered > 0:
	case r.State == PayoutRefused:
		d.undo(t, Failed)
	default:
		t.Round++
		d.become(t, Pending)
	}
}

func (d *Draft) flagUnknown(t *Transfer, detail string) {
	if !t.Overdue {
		t.Overdue = true
		d.openCaseOn(*t, UnknownOutcome, detail)
	}
}
