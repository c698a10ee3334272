package domain

import "time"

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
