package safehaven

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
)

const (
	inwards  = "Inwards"
	outwards = "Outwards"
)

// The interbank network's codes that we act on. None of them ever settles a transfer that is on record.
const (
	codeApproved          = "00"
	codeDormantAccount    = "06"
	codeInvalidAccount    = "07"
	codeUnknownBank       = "16"
	codeNoRecord          = "25"
	codeInsufficientFunds = "51"
)

// record is a transfer in either direction, as Safe Haven keeps it.
type record struct {
	ID             string           `json:"_id"`
	Direction      string           `json:"type,omitzero"`
	SessionID      string           `json:"sessionId"`
	Reference      string           `json:"paymentReference"`
	VirtualAccount virtualAccountID `json:"virtualAccount,omitzero"`
	CreditAccount  string           `json:"creditAccountNumber"`
	// Amount is decimal naira, kept as written so that it never becomes a float.
	Amount    jsontext.Value `json:"amount,omitzero"`
	Status    string         `json:"status"`
	Reversed  bool           `json:"isReversed"`
	Code      string         `json:"responseCode"`
	CreatedAt time.Time      `json:"createdAt,omitzero"`
}

func (r record) id() string { return r.ID }

// virtualAccountID comes alone in a webhook, and inside the whole account from the API.
type virtualAccountID string

func (id *virtualAccountID) UnmarshalJSON(data []byte) error {
	var whole account
	var target any = &whole.ID
	if jsontext.Value(data).Kind() == '{' {
		target = &whole
	}
	err := provider.DecodeJSON(data, target)
	*id = virtualAccountID(whole.ID)
	return err
}

// money rounds to the nearest kobo, which removes only the noise of Safe Haven's own floats.
func (r record) money() (domain.Money, error) {
	m, err := provider.Money(string(r.Amount), naira)
	if err != nil || m.Validate() != nil {
		return domain.Money{}, errors.New("a transfer at Safe Haven has no readable amount")
	}
	return m, nil
}

// state takes "Failed" and the like as unknown: only a reversal shows that the money is back.
func (r record) state() domain.PayoutState {
	switch {
	case r.Reversed || r.Status == "Reversed":
		return domain.PayoutReturned
	case r.Status == "Completed":
		return domain.PayoutPaid
	case r.Status == "Created" || r.Status == "Initiated" || r.Status == "Processing":
		return domain.PayoutAccepted
	default:
		return domain.PayoutUnknown
	}
}

// report checks the direction too, because whoever pays us chooses the reference of that deposit.
func (r record) report(reference string) (domain.PayoutReport, error) {
	if r.Reference != reference || r.Direction != outwards {
		return domain.PayoutReport{}, errors.New("the answer from Safe Haven is about another transfer")
	}
	amount, err := r.money()
	if err != nil {
		return domain.PayoutReport{}, err
	}
	return domain.PayoutReport{
		State: r.state(), ProviderRef: r.SessionID, Amount: amount,
		Reason: domain.Redact(fmt.Sprintf("status %q, code %q", r.Status, r.Code)),
	}, nil
}

var errNoRecord = errors.New("no such transfer is on record at Safe Haven")

// status asks one of the status calls for a record, by one of its members.
func (b *bank) status(ctx context.Context, path, member, value string) (record, error) {
	var found record
	got, err := b.api.ask(ctx, post(path, map[string]any{member: value}))
	switch {
	case err != nil:
		return found, err
	case got.notFound():
		return found, errNoRecord
	}
	err = got.read(&found)
	return found, err
}
