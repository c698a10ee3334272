package domain

import "time"

// Notice is one authenticated event from a provider.
type Notice struct {
	// ID is the same on every delivery of the event.
	ID string
	// Payload is kept for audit, so the adapter removes any secret from it.
	Payload []byte
	// Fact is nil for a kind of event that we do not use.
	Fact Fact
	// Environment is set where the event says whether it is a test.
	Environment Environment
}

// In returns the notice as an installation of the given environment may use it. An event of the other one moves nothing.
func (n Notice) In(ours Environment) Notice {
	if n.Fact != nil && ours != "" && n.Environment != "" && n.Environment != ours {
		n.Fact = Unusable{Problem: "it is a " + string(n.Environment) + " event, and this is a " + string(ours) + " installation"}
	}
	return n
}

// Fact is a provider's news in our own terms: a [PayoutFact], an [Arrival], an
// [InstrumentReport], a [CardFact] or an [Unusable].
type Fact interface{ fact() }

// PayoutFact is news of a payout or a collection.
type PayoutFact struct {
	// Reference is as the provider gave it, and may not be one of ours.
	Reference string
	// Collection says that the news is of a charge, which must never settle a payout.
	Collection bool
	Report     PayoutReport
}

// Arrival is money that the provider confirms was paid into a virtual account.
type Arrival struct {
	// TransactionID is the provider's, the same by webhook and by query.
	TransactionID string
	// Account is the ExternalID of the instrument that was paid.
	Account string
	Amount  Money
	// Reversed says that the money has since gone back to its sender.
	Reversed bool
	// ReturnedMinor is how much has gone back so far, when that is only a part of the amount.
	ReturnedMinor int64
	// These are set where the provider gives them. Reference is a second name that it shows for the deposit.
	Payer           Counterparty
	Memo, Reference string
	At              time.Time
}

// Counterparty is the person or business on the other side of a payment.
type Counterparty struct {
	Name string
	Bank string
	// Account is masked before it is stored.
	Account string
}

// Unusable is an authentic event that may be about money and cannot be applied, such as
// a card payment with the wrong sign. It is stored, and opens a review case.
type Unusable struct {
	// Instrument is the ExternalID of the card or account, if the event names one.
	Instrument string
	// Amount is zero where the event's cannot be read.
	Amount Money
	// Problem must hold no secret and no full account number.
	Problem string
}

// InstrumentReport is a provider's word on an instrument. Empty members change nothing.
type InstrumentReport struct {
	Kind       InstrumentKind
	Status     InstrumentStatus
	ExternalID string
	Handle     string
	// Details are merged into the instrument's.
	Details map[string]string
	Reason  string
}

// CardEvent is what happened on a card.
type CardEvent string

// The card events.
const (
	CardAuthorize CardEvent = "authorize"
	CardBalance   CardEvent = "balance"
	CardCapture   CardEvent = "capture"
	CardRelease   CardEvent = "release"
	CardDecline   CardEvent = "decline" // A release, unless we refused only a larger amount.
	CardRefund    CardEvent = "refund"
)

// CardFact is a question or news from a card processor.
type CardFact struct {
	Event CardEvent
	// Card is the instrument's ExternalID.
	Card string
	// AuthorizationID is set to authorize and release, and on a capture or a refund that names one.
	AuthorizationID string
	// TransactionID is set on a capture and a refund.
	TransactionID string
	// Amount is never negative. It is zero on a balance enquiry, a release or a check of the card.
	Amount Money
}

// CardAnswer is our reply to an authorization or a balance enquiry.
type CardAnswer struct {
	Event CardEvent
	// Declined is empty on approval.
	Declined RefusalCode
	// Available answers a balance enquiry.
	Available Money
}

func (PayoutFact) fact()       {}
func (Arrival) fact()          {}
func (InstrumentReport) fact() {}
func (CardFact) fact()         {}
func (Unusable) fact()         {}

// StatementLine is one payout as the provider's own records have it.
type StatementLine struct {
	// Reference is ours, as the provider gives it back.
	Reference   string
	ProviderRef string
	Amount      Money
	// State is accepted, paid, failed, returned or unknown.
	State PayoutState
	At    time.Time
	// FeeMinor is what the provider charged us on top of the amount, where it says.
	FeeMinor int64
}

// Fact is the line as news of its payout.
func (l StatementLine) Fact() PayoutFact {
	return PayoutFact{Reference: l.Reference, Report: PayoutReport{
		State: l.State, ProviderRef: l.ProviderRef, Amount: l.Amount, Exists: true, Reason: "from the provider's listing",
	}}
}
