package domain

import (
	"cmp"
	"time"
)

// NoticeRetention is how long an event's id is remembered: ten times the three days
// for which providers redeliver. Later still, the facts themselves apply only once.
const NoticeRetention = 30 * 24 * time.Hour

// Hear applies a provider's event. Its key is the event's id, and its request is
// that of whoever owns what the event is about, or the [House]'s when nobody does.
type Hear struct {
	Provider ProviderName
	Notice   Notice
	// Subject is the transfer or instrument that the fact names; zero when it matches none.
	Subject ID
}

// KeyID is the id under which the event is claimed, whoever turns out to own it.
func (h Hear) KeyID() ID { return nameID("notice", string(h.Provider), h.Notice.ID) }

// Validate implements [KeyedCommand].
func (h Hear) Validate() error {
	if h.Notice.ID == "" {
		return Invalid("event id", "is required")
	}
	return nil
}

// Identity leaves the payload out, because a redelivery need not have the same bytes.
func (Hear) Identity() (Operation, Fingerprint) { return "notice", fingerprint() }

// Needs implements [Command].
func (h Hear) Needs(r Request) Needs {
	switch fact := h.Notice.Fact.(type) {
	case PayoutFact:
		return Needs{Transfer: h.Subject, Booking: ReclaimID(h.Subject)}
	case Arrival:
		return Arrive{Provider: h.Provider, Arrival: fact}.Needs(r)
	case InstrumentReport:
		return Needs{Instrument: h.Subject}
	case CardFact:
		return cardUse{provider: h.Provider, card: h.Subject, CardFact: fact}.needs()
	}
	return Needs{}
}

// Decide returns an answer for a card processor's question, and otherwise the zero value.
func (h Hear) Decide(d *Draft) (answer CardAnswer, err error) {
	detail := "event " + h.Notice.ID
	var status Status
	switch fact := h.Notice.Fact.(type) {
	case PayoutFact:
		status = h.payout(d, fact)
		detail += ": " + fact.Report.summary()
	case Arrival:
		_, err = Arrive{Provider: h.Provider, Arrival: fact}.Decide(d)
	case InstrumentReport:
		if instrument, known := d.Instruments[h.Subject]; known {
			d.updateInstrument(instrument, fact)
		}
	case CardFact:
		answer, err = cardUse{provider: h.Provider, card: h.Subject, CardFact: fact}.decide(d)
		if fact.Event == CardBalance {
			return answer, err
		}
	}
	note := d.note(cmp.Or(h.Subject, h.Provider.AuditID().Derive("events")), NoteEvent, storable(detail))
	note.Status, note.Payload = status, h.Notice.Payload
	return answer, err
}

func (h Hear) payout(d *Draft, fact PayoutFact) Status {
	t, known := d.Transfers[h.Subject]
	if !known || t.Provider != h.Provider || fact.Collection != (t.Kind == Collection) {
		unmatched := Case{Kind: UnmatchedEvent, Provider: h.Provider,
			Detail: storable("the provider reports " + fact.Reference + ", which we never gave it, as " + fact.Report.summary())}
		if fact.Report.Amount.Validate() == nil {
			unmatched.Amount = fact.Report.Amount
		}
		d.openCase(unmatched, string(h.Provider), h.Notice.ID)
		return t.Status
	}
	if reclaim := d.Bookings[ReclaimID(t.ID)]; reclaim.Kind == EntryReclaim && fact.Report.State == PayoutReturned && !fact.Report.differsFrom(t) {
		reclaim.Kind, reclaim.Debit, reclaim.Credit = EntryReclaimReturn, reclaim.Credit, reclaim.Debit
		d.announce(d.book(reclaim, t.Provider))
	}
	d.applyReport(&t, fact.Report)
	d.save(t)
	return t.Status
}
