package domain

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// InstrumentKind is a way for money to enter or leave a wallet at a provider.
type InstrumentKind string

// The kinds of instrument.
const (
	VirtualAccount InstrumentKind = "virtual_account"
	Mandate        InstrumentKind = "mandate"
	Card           InstrumentKind = "card"
)

// InstrumentStatus only ever moves down this list, so reports may come in any order.
type InstrumentStatus string

// The statuses of an instrument.
const (
	// InstrumentRequested waits for our call to the provider.
	InstrumentRequested InstrumentStatus = "requested"
	// InstrumentPending waits for the provider or the customer.
	InstrumentPending InstrumentStatus = "pending"
	InstrumentActive  InstrumentStatus = "active"
	// InstrumentClosed was refused, revoked or terminated.
	InstrumentClosed InstrumentStatus = "closed"
)

// Instrument is a customer's virtual account, mandate or card.
type Instrument struct {
	ID       ID
	Customer CustomerID
	Provider ProviderName
	Kind     InstrumentKind
	Status   InstrumentStatus
	Currency Currency
	// ExternalID is what the provider's events call it: an account number, a mandate code or a card id.
	ExternalID string
	// Handle is the provider's name for our request, until and after there is an ExternalID.
	Handle string
	// Details hold what the provider asks for, such as an email, and what it gives back, such as a bank's name.
	Details   map[string]string
	CreatedAt time.Time
}

// Settling reports whether the provider has yet to say if the instrument works.
func (i Instrument) Settling() bool { return i.Status.rank() < InstrumentActive.rank() }

func (s InstrumentStatus) rank() int {
	return slices.Index([]InstrumentStatus{InstrumentRequested, InstrumentPending, InstrumentActive, InstrumentClosed}, s)
}

func (i Instrument) usableAs(kind InstrumentKind) error {
	if i.Kind != kind || i.Status != InstrumentActive {
		return Refuse(InstrumentUnusable, "the instrument is not an active "+string(kind))
	}
	return nil
}

func (i Instrument) takes(currency Currency) error {
	if i.Currency != currency {
		return Refuse(CurrencyMismatch, "the instrument is in "+string(i.Currency))
	}
	return nil
}

// instrument finds an instrument of the request's customer.
func (d *Draft) instrument(id ID) (Instrument, error) {
	i, found := d.Instruments[id]
	if !found || i.Customer != d.Customer {
		return Instrument{}, ErrNoInstrument
	}
	return i, nil
}

func (d *Draft) saveInstrument(i Instrument) {
	if d.Instruments[i.ID].Status != i.Status {
		d.emit(Event{Type: EventType("instrument." + i.Status), Customer: i.Customer, Subject: i.ID})
	}
	d.changes.Instruments = append(d.changes.Instruments, i)
}

func (d *Draft) updateInstrument(i Instrument, r InstrumentReport) Instrument {
	if r.Status.rank() > i.Status.rank() {
		i.Status = r.Status
	}
	i.ExternalID = cmp.Or(i.ExternalID, storable(r.ExternalID))
	i.Handle = cmp.Or(i.Handle, storable(r.Handle))
	details := map[string]string{}
	maps.Copy(details, i.Details)
	for name, value := range r.Details {
		details[storable(name)] = storable(value)
	}
	if r.Status == InstrumentClosed && r.Reason != "" {
		details["reason"] = storable(r.Reason)
	}
	i.Details = details
	d.saveInstrument(i)
	return i
}
