package safehaven

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
)

const (
	maxNarration = 100
	statusPath   = "/transfers/status"
)

// CheckDestination admits a naira account at a Nigerian bank.
func (*bank) CheckDestination(currency domain.Currency, destination domain.Destination) error {
	switch {
	case currency != naira:
		return domain.Invalid("currency", "must be NGN for Safe Haven")
	case !bankCode.MatchString(destination["bankCode"]):
		return domain.Invalid("destination.bankCode", "must be the bank's six-digit NIP code, such as 000013, not its three-digit code")
	case !accountNumber.MatchString(destination["accountNumber"]):
		return domain.Invalid("destination.accountNumber", "must have ten digits")
	case len(destination) > 2:
		return domain.Invalid("destination", "must have no members but bankCode and accountNumber")
	}
	return nil
}

type enquiry struct {
	SessionID   string `json:"sessionId"`
	AccountName string `json:"accountName"`
	Code        string `json:"responseCode"`
}

// AccountName asks the recipient's bank.
func (b *bank) AccountName(ctx context.Context, currency domain.Currency, destination domain.Destination) (string, error) {
	found, err := b.enquire(ctx, currency, destination)
	return found.AccountName, err
}

func (b *bank) enquire(ctx context.Context, currency domain.Currency, destination domain.Destination) (enquiry, error) {
	if err := b.CheckDestination(currency, destination); err != nil {
		return enquiry{}, err
	}
	got, err := b.api.ask(ctx, post("/transfers/name-enquiry", map[string]any{
		"bankCode": destination["bankCode"], "accountNumber": destination["accountNumber"],
	}))
	if err != nil {
		return enquiry{}, err
	}
	if got.Status < 500 && slices.Contains([]string{codeDormantAccount, codeInvalidAccount, codeUnknownBank}, got.Code) {
		return enquiry{}, domain.Refuse(domain.AccountNotFound, "the bank has no such open account (code "+got.Code+")")
	}
	var found enquiry
	if err := got.read(&found); err != nil {
		return enquiry{}, err
	}
	if found.SessionID == "" || found.AccountName == "" || (found.Code != "" && found.Code != codeApproved) {
		return enquiry{}, got.failure()
	}
	return found, nil
}

// Send makes the name enquiry that Safe Haven requires, then asks for the transfer once.
func (b *bank) Send(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	recipient, err := b.enquire(ctx, p.Amount.Currency, p.Destination)
	if err != nil {
		return unattempted(err), nil
	}
	order := map[string]any{
		"paymentReference":         p.Reference.String(),
		"nameEnquiryReference":     recipient.SessionID,
		"debitAccountNumber":       b.accountNumber,
		"beneficiaryBankCode":      p.Destination["bankCode"],
		"beneficiaryAccountNumber": p.Destination["accountNumber"],
		"amount":                   jsontext.Value(p.Amount.Decimal()),
		"saveBeneficiary":          false,
	}
	if p.Memo != "" {
		order["narration"] = fmt.Sprintf("%.*s", maxNarration, p.Memo)
	}
	got, err := b.api.once(ctx, post("/transfers", order))
	if err != nil {
		return failedCall(err)
	}
	if got.rejected() && got.Code == codeInsufficientFunds {
		return domain.PayoutReport{State: domain.PayoutUnfunded, Reason: got.failure().Error()}, nil
	}
	var made record
	if err := got.read(&made); err != nil {
		return domain.PayoutReport{}, err
	}
	return made.report(p.Reference.String())
}

// Lookup asks for the transfer's status by our reference.
func (b *bank) Lookup(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	found, err := b.status(ctx, statusPath, "paymentReference", p.Reference.String())
	switch {
	case errors.Is(err, errNoRecord):
		return domain.PayoutReport{State: domain.PayoutNotFound}, nil
	case err != nil:
		return failedCall(err)
	}
	return found.report(p.Reference.String())
}

// unattempted reports a send that ended before the transfer was asked for, and so certainly paid nothing.
func unattempted(err error) domain.PayoutReport {
	_, noAccount := errors.AsType[*domain.Refusal](err)
	_, unpayable := errors.AsType[*domain.InvalidError](err)
	if noAccount || unpayable {
		return domain.PayoutReport{State: domain.PayoutRefused, Reason: err.Error()}
	}
	if deferred, unknown := failedCall(err); unknown == nil {
		return deferred
	}
	return provider.Deferred("name enquiry: "+err.Error(), 0)
}

func failedCall(err error) (domain.PayoutReport, error) {
	if door, ok := errors.AsType[*doorError](err); ok {
		return provider.Deferred(door.reason, door.retryAfter), nil
	}
	return provider.Unanswered(err)
}
