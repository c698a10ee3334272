package stripe

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	stripego "github.com/stripe/stripe-go/v85"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// event holds only members that every API version shares, so no version is turned away.
type event struct {
	ID   string             `json:"id"`
	Type stripego.EventType `json:"type"`
	// Account is set on the events of a connected account, whose own transfers are not ours.
	Account string `json:"account"`
	Data    struct {
		Object jsontext.Value `json:"object"`
	} `json:"data"`
}

func (e event) aboutATransfer() bool {
	return e.Account == "" && (e.Type == stripego.EventTypeTransferCreated ||
		e.Type == stripego.EventTypeTransferUpdated || e.Type == stripego.EventTypeTransferReversed)
}

// ReadWebhook checks the signature and its age, and translates news of our transfers.
func (s *platform) ReadWebhook(ctx context.Context, w ports.Webhook) (domain.Notice, error) {
	if s.webhookSecret == "" || stripego.ValidatePayload(w.Body, w.Header.Get("Stripe-Signature"), s.webhookSecret,
		stripego.WithTolerance(stripego.WebhookDefaultTolerance)) != nil {
		return domain.Notice{}, ports.ErrForged
	}
	var e event
	if provider.DecodeJSON(w.Body, &e) != nil || domain.ValidateName("id", e.ID) != nil || e.Type == "" {
		return domain.Notice{}, fmt.Errorf("%w: the body is not an event with an id and a type", ports.ErrMalformed)
	}
	if !e.aboutATransfer() {
		// Other kinds can hold client secrets and personal details, so only their names are kept.
		payload, err := json.Marshal(map[string]string{"id": e.ID, "type": string(e.Type)}, json.Deterministic(true))
		return domain.Notice{ID: e.ID, Payload: payload}, err
	}
	var transfer stripego.Transfer
	if provider.DecodeJSON(e.Data.Object, &transfer) != nil || !whole(&transfer) {
		return domain.Notice{}, fmt.Errorf("%w: data.object is not a transfer", ports.ErrMalformed)
	}
	notice := domain.Notice{ID: e.ID, Payload: w.Body}
	if _, ours := domain.ParseID(transfer.TransferGroup); !ours {
		return notice, nil
	}
	found, err := s.confirm(ctx, &transfer)
	if err != nil {
		return domain.Notice{}, err
	}
	notice.Fact = domain.PayoutFact{Reference: transfer.TransferGroup, Report: found}
	return notice, nil
}

// confirm looks at the whole group before a refund: reversing a stray duplicate leaves the payout paid.
func (s *platform) confirm(ctx context.Context, transfer *stripego.Transfer) (domain.PayoutReport, error) {
	if found := report(transfer); found.State != domain.PayoutReturned {
		return found, nil
	}
	group, err := s.groupReport(ctx, transfer.TransferGroup)
	anotherStands := group.ProviderRef != "" && group.ProviderRef != transfer.ID
	if err == nil && group.State != domain.PayoutReturned && !anotherStands {
		err = fmt.Errorf("the reversal of %s is not confirmed yet: %s %s", transfer.ID, group.State, group.Reason)
	}
	return group, err
}
