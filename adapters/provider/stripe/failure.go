package stripe

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	stripego "github.com/stripe/stripe-go/v85"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
)

// failedSend picks out the few errors that settle what became of a send.
func failedSend(err error) (domain.PayoutReport, error) {
	refusal, ok := errors.AsType[*stripego.Error](err)
	if !ok || refusal.Type != stripego.ErrorTypeInvalidRequest || refusal.HTTPStatusCode >= http.StatusInternalServerError {
		return failedCall(err)
	}
	switch {
	case refusal.Code == stripego.ErrorCodeBalanceInsufficient:
		return domain.PayoutReport{State: domain.PayoutUnfunded, Reason: describe(err).Error()}, nil
	case unpayable(refusal):
		return domain.PayoutReport{State: domain.PayoutRefused, Reason: describe(err).Error()}, nil
	}
	return failedCall(err)
}

func unpayable(refusal *stripego.Error) bool {
	switch refusal.Code {
	case "insufficient_capabilities_for_transfer", stripego.ErrorCodeAmountTooSmall, stripego.ErrorCodeAmountTooLarge:
		return true
	case stripego.ErrorCodeResourceMissing, stripego.ErrorCodeAccountInvalid,
		stripego.ErrorCodeAccountClosed, stripego.ErrorCodeTransfersNotAllowed:
		// These can also be said of the platform's own account.
		return refusal.Param == "destination"
	default:
		return false
	}
}

// failedCall defers a call that Stripe turned away at the door. Any other failure is unknown.
func failedCall(err error) (domain.PayoutReport, error) {
	if refusal, ok := errors.AsType[*stripego.Error](err); ok {
		switch refusal.HTTPStatusCode {
		case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests:
			wait := provider.RetryAfter(refusal.LastResponse.Header.Get("Retry-After"))
			return provider.Deferred(describe(err).Error(), wait), nil
		}
	}
	return provider.Unanswered(describe(err))
}

// describe drops the library's wording, which quotes account ids, part of the key, or a whole body.
// The request id finds the full message in Stripe's dashboard.
func describe(err error) error {
	if refusal, ok := errors.AsType[*stripego.Error](err); ok {
		return fmt.Errorf("HTTP %d from Stripe: type %q, code %q, parameter %q, request %q",
			refusal.HTTPStatusCode, refusal.Type, refusal.Code, refusal.Param, refusal.RequestID)
	}
	if unanswered, ok := errors.AsType[*url.Error](err); ok {
		return unanswered.Err
	}
	return errUnreadable
}
