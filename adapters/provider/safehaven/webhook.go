package safehaven

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const tokenParameter = "token"

// errUnconfirmed is a plain error, so that Safe Haven delivers the hint again.
var errUnconfirmed = errors.New("the API of Safe Haven does not confirm the webhook yet")

// hearing is what a webhook claimed and what the API confirmed. It is kept in place
// of the body, which holds identity numbers and can hold the callback URL.
type hearing struct {
	Type      string `json:"type"`
	Claimed   record `json:"claimed,omitzero"`
	Confirmed record `json:"confirmed,omitzero"`
}

// ReadWebhook checks the URL's token, then reports what the API says of the transfer that the body names.
func (b *bank) ReadWebhook(ctx context.Context, w ports.Webhook) (domain.Notice, error) {
	if b.webhookSecret == "" || subtle.ConstantTimeCompare([]byte(w.Query.Get(tokenParameter)), []byte(b.webhookSecret)) != 1 {
		return domain.Notice{}, ports.ErrForged
	}
	h, err := hear(w.Body)
	if err != nil {
		return domain.Notice{}, fmt.Errorf("%w: %w", ports.ErrMalformed, err)
	}
	var fact domain.Fact
	switch _, ours := domain.ParseID(h.Claimed.Reference); {
	case h.Type == "virtualAccount.transfer":
		fact, err = b.confirmDeposit(ctx, "/virtual-accounts/status", &h)
	case h.Claimed.Direction == inwards:
		// Credits to our own account are top-ups, reversals, and settlements of deposits already counted.
		if h.Claimed.CreditAccount != b.accountNumber {
			fact, err = b.confirmDeposit(ctx, statusPath, &h)
		}
	case ours:
		fact, err = b.confirmPayout(ctx, &h)
	}
	if err != nil {
		return domain.Notice{}, err
	}
	payload, err := json.Marshal(h, jsontext.AllowInvalidUTF8(true))
	return domain.Notice{ID: noticeID(fact, w.Body), Payload: payload, Fact: fact}, err
}

func hear(body []byte) (hearing, error) {
	var event struct {
		Type string         `json:"type"`
		Data jsontext.Value `json:"data"`
	}
	if provider.DecodeJSON(body, &event) != nil || event.Type == "" {
		return hearing{}, errors.New("the body is not a JSON object with a type")
	}
	h := hearing{Type: event.Type}
	if h.Type != "transfer" && h.Type != "transfer.outward" && h.Type != "virtualAccount.transfer" {
		return h, nil
	}
	if provider.DecodeJSON(event.Data, &h.Claimed) != nil || h.Claimed.SessionID+h.Claimed.Reference == "" {
		return hearing{}, errors.New("data is not a transfer")
	}
	return h, nil
}

// noticeID comes from what was confirmed, so that early news of a transfer never hides its end.
func noticeID(fact domain.Fact, body []byte) string {
	switch f := fact.(type) {
	case domain.PayoutFact:
		return fmt.Sprintf("payout:%s:%s", f.Reference, f.Report.State)
	case domain.Arrival:
		return fmt.Sprintf("deposit:%s:%t", f.TransactionID, f.Reversed)
	default:
		return fmt.Sprintf("unused:%x", sha256.Sum256(body))
	}
}

// progress orders the states through which a transfer passes.
var progress = map[domain.PayoutState]int{domain.PayoutAccepted: 1, domain.PayoutPaid: 2, domain.PayoutReturned: 3}

func (b *bank) confirmPayout(ctx context.Context, h *hearing) (_ domain.Fact, err error) {
	reference := h.Claimed.Reference
	if h.Confirmed, err = b.status(ctx, statusPath, "paymentReference", reference); err != nil {
		return nil, err
	}
	report, err := h.Confirmed.report(reference)
	if err == nil && progress[report.State] < progress[h.Claimed.state()] {
		err = errUnconfirmed
	}
	return domain.PayoutFact{Reference: reference, Report: report}, err
}

func (b *bank) confirmDeposit(ctx context.Context, path string, h *hearing) (_ domain.Fact, err error) {
	if err = domain.ValidateName("data.sessionId", h.Claimed.SessionID); err != nil {
		return nil, fmt.Errorf("%w: %w", ports.ErrMalformed, err)
	}
	if h.Confirmed, err = b.status(ctx, path, "sessionId", h.Claimed.SessionID); err != nil {
		return nil, err
	}
	deposit := h.Confirmed
	incoming := deposit.Direction == inwards || (deposit.Direction == "" && deposit.VirtualAccount != "")
	switch {
	case deposit.SessionID != h.Claimed.SessionID || !incoming:
		return nil, errUnconfirmed
	case deposit.paidInto() == b.accountNumber:
		return nil, nil
	case progress[deposit.state()] < max(progress[domain.PayoutPaid], progress[h.Claimed.state()]):
		return nil, errUnconfirmed
	}
	return deposit.arrival()
}
