package paystack

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// chargeable matches the members that could charge or identify a card or a mandate.
var chargeable = regexp.MustCompile(`("(?:authorization_code|signature|bin|exp_month|exp_year)"\s*:\s*)"(?:[^"\\]|\\.)*"`)

// ReadWebhook checks the signature of the raw body, and translates the event.
func (ps *Provider) ReadWebhook(_ context.Context, w ports.Webhook) (domain.Notice, error) {
	mac := hmac.New(sha512.New, []byte(ps.key))
	mac.Write(w.Body)
	signature, err := hex.DecodeString(w.Header.Get("X-Paystack-Signature"))
	if err != nil || !hmac.Equal(signature, mac.Sum(nil)) {
		return domain.Notice{}, ports.ErrForged
	}
	notice, err := readEvent(w.Body)
	if err != nil {
		return domain.Notice{}, fmt.Errorf("%w: %w", ports.ErrMalformed, err)
	}
	return notice, nil
}

// readEvent names an event by its kind and its subject, since Paystack gives it no id.
func readEvent(body []byte) (domain.Notice, error) {
	var event struct {
		Name string         `json:"event"`
		Data jsontext.Value `json:"data"`
	}
	if err := provider.DecodeJSON(body, &event); err != nil {
		return domain.Notice{}, err
	}
	var (
		subject string
		fact    domain.Fact
		err     error
	)
	switch _, outcome, _ := strings.Cut(event.Name, "."); event.Name {
	case "":
		err = errors.New("the event has no name")
	case "transfer.success", "transfer.failed", "transfer.reversed":
		subject, fact, err = readTransfer(outcome, event.Data)
	case "charge.success", "charge.failed":
		subject, fact, err = readCharge(outcome, event.Data)
	case "direct_debit.authorization.created", "direct_debit.authorization.active":
		subject, fact, err = readMandate(event.Data)
	}
	if err != nil {
		return domain.Notice{}, err
	}
	if subject == "" {
		subject = digest(body)
	}
	return domain.Notice{ID: event.Name + ":" + subject, Payload: chargeable.ReplaceAll(body, []byte(`$1"redacted"`)), Fact: fact}, nil
}

func readTransfer(outcome string, data []byte) (string, domain.Fact, error) {
	var r record
	if err := provider.DecodeJSON(data, &r); err != nil {
		return "", nil, err
	}
	return transfers.fact(outcome, r)
}

func readCharge(outcome string, data []byte) (string, domain.Fact, error) {
	var r record
	if err := provider.DecodeJSON(data, &r); err != nil {
		return "", nil, err
	}
	if r.channel() == directDebit {
		return charges.fact(outcome, r)
	}
	if r.Status = cmp.Or(r.Status, outcome); outcome != "success" || !r.isDeposit() {
		return "", nil, nil
	}
	arrival, err := r.arrival()
	return r.id(), arrival, err
}

func (on rail) fact(outcome string, r record) (string, domain.Fact, error) {
	if r.Reference == "" {
		return "", nil, errors.New("the event has no reference")
	}
	r.Status = cmp.Or(r.Status, outcome)
	report := on.report(r)
	if (outcome == "success") != (r.Status == "success") {
		report.State = domain.PayoutUnknown
		report.Concern = fmt.Sprintf("Paystack's event says %q, but its status says %q", outcome, r.Status)
	}
	return r.identity(), domain.PayoutFact{Reference: r.Reference, Collection: on.placePath == charges.placePath, Report: report}, nil
}

func readMandate(data []byte) (string, domain.Fact, error) {
	var a authorization
	if err := provider.DecodeJSON(data, &a); err != nil {
		return "", nil, err
	}
	if a.Code == "" {
		return "", nil, errors.New("the event has no authorization code")
	}
	subject := digest([]byte(a.Code))
	if !a.Active && a.Reference == "" {
		// It names no request of ours, and would only say that a pending mandate is pending.
		return subject, nil, nil
	}
	return subject, a.report(), nil
}

func digest(data []byte) string { return fmt.Sprintf("%.16x", sha256.Sum256(data)) }
