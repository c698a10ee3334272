package domain

import (
	"cmp"
	"time"
)

// issuingDeadline is how long a provider and a customer have to make an instrument work.
const issuingDeadline = 14 * 24 * time.Hour

// AddInstrument links an instrument that exists at a provider or, without an ExternalID, asks for one.
type AddInstrument struct {
	Provider   ProviderName
	Kind       InstrumentKind
	Currency   Currency
	ExternalID string
	Details    map[string]string
	// Objection is the provider's, and counts only on a new key.
	Objection error
	// Taken says that an instrument in use already has this ExternalID.
	Taken bool
}

// Validate implements [KeyedCommand].
func (a AddInstrument) Validate() error {
	if a.Kind != VirtualAccount && a.Kind != Mandate && a.Kind != Card {
		return Invalid("kind", "must be virtual_account, mandate or card")
	}
	return cmp.Or(ValidateName("provider", a.Provider), a.Currency.validate(),
		ValidateName("externalId", cmp.Or(a.ExternalID, "none")), validateMembers("details", a.Details))
}

// Identity implements [KeyedCommand].
func (a AddInstrument) Identity() (Operation, Fingerprint) {
	return "instrument", fingerprint(withMembers(a.Details, string(a.Provider), string(a.Kind), string(a.Currency), a.ExternalID)...)
}

// Instrument is what the command would add.
func (a AddInstrument) Instrument(r Request) Instrument {
	i := Instrument{
		ID: r.KeyID.Derive("instrument"), Customer: r.Customer, Provider: a.Provider, Kind: a.Kind,
		Status: InstrumentActive, Currency: a.Currency, ExternalID: a.ExternalID, Details: a.Details,
	}
	if a.ExternalID == "" {
		i.Status = InstrumentRequested
	}
	return i
}

// Needs implements [Command].
func (a AddInstrument) Needs(r Request) Needs { return Needs{Instrument: a.Instrument(r).ID} }

// Decide implements [Command].
func (a AddInstrument) Decide(d *Draft) (Instrument, error) {
	switch {
	case a.Objection != nil:
		return Instrument{}, a.Objection
	case a.Taken:
		return Instrument{}, Refuse(AlreadyExists, "an instrument with this externalId is in use")
	}
	i := a.Instrument(d.Request)
	i.CreatedAt = d.Now
	d.saveInstrument(i)
	d.note(i.ID, NoteAction, "added")
	if i.Settling() {
		d.enqueueFor(i, TaskInstrument)
	}
	return i, nil
}

// Recall keeps a late retry from opening a second instrument.
func (a AddInstrument) Recall(d *Draft) Instrument { return d.Instruments[a.Instrument(d.Request).ID] }

func (d *Draft) enqueueFor(i Instrument, kind TaskKind) {
	d.enqueue(Task{Queue: Queue(i.Provider), Kind: kind, Due: d.Now, Customer: i.Customer, Subject: i.ID})
}

// FollowInstrument records what a provider said when it was asked to open an instrument, or about it.
type FollowInstrument struct {
	Instrument ID
	Report     InstrumentReport
	// Taken says that another instrument in use has the report's ExternalID.
	Taken bool
}

// Needs implements [Command].
func (f FollowInstrument) Needs(Request) Needs { return Needs{Instrument: f.Instrument} }

// Decide implements [Command].
func (f FollowInstrument) Decide(d *Draft) (Instrument, error) {
	i, err := d.instrument(f.Instrument)
	switch {
	case err != nil:
		return Instrument{}, err
	case f.Taken:
		// Money paid into it could not be told apart, so the earlier instrument keeps it.
		f.Report = InstrumentReport{Status: InstrumentClosed, Reason: "the provider gave an account that is already linked"}
	case i.Settling() && f.Report.Status != InstrumentActive && d.Now.Sub(i.CreatedAt) > issuingDeadline:
		f.Report = InstrumentReport{Status: InstrumentClosed, Reason: "it did not become active in time"}
	}
	return d.updateInstrument(i, f.Report), nil
}

// CloseInstrument stops our use of an instrument. Money that still moves on it is booked to its owner.
type CloseInstrument struct{ Instrument ID }

// Validate implements [KeyedCommand].
func (CloseInstrument) Validate() error { return nil }

// Identity implements [KeyedCommand].
func (c CloseInstrument) Identity() (Operation, Fingerprint) {
	return "close", fingerprint(c.Instrument.String())
}

// Needs implements [Command].
func (c CloseInstrument) Needs(Request) Needs { return Needs{Instrument: c.Instrument} }

// Decide implements [Command].
func (c CloseInstrument) Decide(d *Draft) (Instrument, error) {
	d.note(c.Instrument, NoteAction, "closed")
	return FollowInstrument{Instrument: c.Instrument, Report: InstrumentReport{Status: InstrumentClosed}}.Decide(d)
}

// FindArrivals asks the provider for a virtual account's deposits, in case a webhook never came.
type FindArrivals struct{ Instrument ID }

// Validate implements [KeyedCommand].
func (FindArrivals) Validate() error { return nil }

// Identity implements [KeyedCommand].
func (f FindArrivals) Identity() (Operation, Fingerprint) {
	return "arrivals", fingerprint(f.Instrument.String())
}

// Needs implements [Command].
func (f FindArrivals) Needs(Request) Needs { return Needs{Instrument: f.Instrument} }

// Decide implements [Command].
func (f FindArrivals) Decide(d *Draft) (Instrument, error) {
	i, err := d.instrument(f.Instrument)
	if err = cmp.Or(err, i.usableAs(VirtualAccount)); err != nil {
		return Instrument{}, err
	}
	d.enqueueFor(i, TaskFindArrivals)
	return i, nil
}
