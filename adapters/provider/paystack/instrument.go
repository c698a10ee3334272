package paystack

import (
	"context"
	"fmt"
	"net/mail"

	"github.com/sendonce/sendonce/domain"
)

// CheckInstrument allows dedicated accounts and mandates in naira.
func (*Provider) CheckInstrument(i domain.Instrument) error {
	linksAccount := i.Kind == domain.VirtualAccount && i.ExternalID != ""
	switch {
	case i.Kind != domain.VirtualAccount && i.Kind != domain.Mandate:
		return domain.Invalid("kind", "must be virtual_account or mandate at Paystack")
	case linksAccount && !accountNumberForm.MatchString(i.ExternalID):
		return domain.Invalid("externalId", "must be the account's 10-digit number")
	case !linksAccount && !isEmail(i.Details["email"]):
		return domain.Invalid("details.email", "must be the customer's email address")
	}
	return checkCurrency(i.Currency)
}

func isEmail(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Address == text
}

// OpenInstrument opens a dedicated account, or asks for a mandate that the customer must then approve.
func (ps *Provider) OpenInstrument(ctx context.Context, i domain.Instrument) (domain.InstrumentReport, error) {
	open := ps.openAccount
	if i.Kind == domain.Mandate {
		open = ps.requestMandate
	}
	report, err := open(ctx, i)
	if no := rejectionIn(err); no.invalid() {
		return domain.InstrumentReport{Kind: i.Kind, Status: domain.InstrumentClosed, Reason: no.message}, nil
	}
	if err != nil {
		return report, fmt.Errorf("opening the %s: %w", i.Kind, err)
	}
	return report, nil
}

// LookupInstrument follows a mandate's approval. A dedicated account is never pending, so it has no news.
func (ps *Provider) LookupInstrument(ctx context.Context, i domain.Instrument) (domain.InstrumentReport, error) {
	if i.Kind != domain.Mandate {
		return domain.InstrumentReport{Kind: i.Kind}, nil
	}
	return ps.verifyMandate(ctx, i)
}
