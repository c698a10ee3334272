package paystack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
)

// rail is what differs between the two kinds of order: transfers and charges.
type rail struct {
	placePath, verifyPath string
	states                map[string]domain.PayoutState
}

// record is a transfer or a transaction, in a reply, a list or a webhook.
type record struct {
	ID              uint64          `json:"id"`
	TransferCode    string          `json:"transfer_code"`
	Reference       string          `json:"reference"`
	Status          string          `json:"status"`
	Amount          int64           `json:"amount"`
	Currency        domain.Currency `json:"currency"`
	GatewayResponse string          `json:"gateway_response"`
	CreatedAt       string          `json:"createdAt"`
	CreatedAtSnake  string          `json:"created_at"`
	Channel         string          `json:"channel"`
	Authorization   struct {
		Channel         string `json:"channel"`
		ReceiverAccount string `json:"receiver_bank_account_number"`
	} `json:"authorization"`
}

func (r record) id() string {
	if r.ID == 0 {
		return ""
	}
	return strconv.FormatUint(r.ID, 10)
}

// identity is the best name that Paystack gave the record.
func (r record) identity() string { return cmp.Or(r.id(), r.TransferCode, r.Reference) }

func (r record) money() domain.Money {
	if r.Amount == 0 {
		return domain.Money{}
	}
	return domain.Money{Minor: r.Amount, Currency: cmp.Or(r.Currency, naira)}
}

// created is zero where Paystack does not say.
func (r record) created() time.Time {
	at, _ := time.Parse(time.RFC3339, cmp.Or(r.CreatedAt, r.CreatedAtSnake))
	return at
}

func (r record) channel() string { return cmp.Or(r.Authorization.Channel, r.Channel) }

func (on rail) report(r record) domain.PayoutReport {
	report := domain.PayoutReport{
		State:       cmp.Or(on.states[r.Status], domain.PayoutUnknown),
		ProviderRef: cmp.Or(r.TransferCode, r.id()),
		Amount:      r.money(),
	}
	if report.State != domain.PayoutPaid {
		report.Reason = fmt.Sprintf("Paystack's status is %q", r.Status)
		if r.GatewayResponse != "" {
			report.Reason += ": " + domain.Redact(r.GatewayResponse)
		}
	}
	if r.Status == "otp" {
		report.Concern = "Paystack is waiting for an OTP: finalize the transfer there within 30 minutes, and turn off OTPs for transfers"
	}
	return report
}

func (on rail) reportOn(reference domain.ID, r record) (domain.PayoutReport, error) {
	if r.Reference != "" && r.Reference != reference.String() {
		return domain.PayoutReport{}, errors.New("the reply is about another reference")
	}
	return on.report(r), nil
}

func (ps *Provider) verify(ctx context.Context, on rail, reference domain.ID) (domain.PayoutReport, error) {
	found, err := get[record](ctx, ps, on.verifyPath+reference.String(), nil)
	switch no := rejectionIn(err); {
	case err == nil:
		return on.reportOn(reference, found)
	case no.ours():
		return provider.Deferred(no.Error(), no.retryAfter), nil
	case no.notFound():
		return domain.PayoutReport{State: domain.PayoutNotFound}, nil
	}
	return provider.Unanswered(err)
}

// turnedDown reads the error of a call that places an order.
func (ps *Provider) turnedDown(ctx context.Context, on rail, reference domain.ID, err error) (domain.PayoutReport, error) {
	switch no := rejectionIn(err); {
	case no.duplicate():
		// Paystack advises a new reference here, which would pay twice: the error means that our order exists.
		report, err := ps.verify(ctx, on, reference)
		if report.State == domain.PayoutNotFound || report.State == domain.PayoutDeferred {
			report.State, report.Reason = domain.PayoutUnknown, "Paystack has the reference but did not show it"
		}
		return report, err
	case no.ours():
		return provider.Deferred(no.Error(), no.retryAfter), nil
	case no.invalid():
		return ps.refuse(ctx, on, reference, no), nil
	}
	return provider.Unanswered(err)
}

// refuse first makes sure that the reference is unused. Paystack may validate an order before
// it looks for a duplicate, and a database restored from backup forgets that it has sent one.
func (ps *Provider) refuse(ctx context.Context, on rail, reference domain.ID, no rejection) domain.PayoutReport {
	earlier, err := ps.verify(ctx, on, reference)
	switch {
	case err != nil:
		return provider.Deferred("confirming a refusal: "+err.Error(), 0)
	case earlier.State == domain.PayoutNotFound:
		return domain.PayoutReport{State: domain.PayoutRefused, Reason: no.message}
	}
	return earlier
}
