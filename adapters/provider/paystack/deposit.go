package paystack

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/sendonce/sendonce/domain"
)

const dedicatedAccount = "dedicated_nuban"

type customerRequest struct {
	Email     string `json:"email"`
	FirstName string `json:"first_name,omitempty"`
	LastName  string `json:"last_name,omitempty"`
	Phone     string `json:"phone,omitempty"`
}

type accountRequest struct {
	Customer      string `json:"customer"`
	PreferredBank string `json:"preferred_bank,omitempty"`
}

func (ps *Provider) openAccount(ctx context.Context, i domain.Instrument) (domain.InstrumentReport, error) {
	customer, err := post[struct {
		Code string `json:"customer_code"`
	}](ctx, ps, "/customer", customerRequest{
		Email: i.Details["email"], FirstName: i.Details["firstName"], LastName: i.Details["lastName"], Phone: i.Details["phone"],
	})
	if err != nil {
		return domain.InstrumentReport{}, err
	}
	if customer.Code == "" {
		return domain.InstrumentReport{}, errors.New("the reply has no customer code")
	}
	account, err := post[struct {
		Number string `json:"account_number"`
		Name   string `json:"account_name"`
		Bank   struct {
			Name string `json:"name"`
		} `json:"bank"`
	}](ctx, ps, "/dedicated_account", accountRequest{Customer: customer.Code, PreferredBank: i.Details["preferredBank"]})
	if err != nil {
		return domain.InstrumentReport{}, err
	}
	if account.Number == "" {
		return domain.InstrumentReport{}, errors.New("the reply has no account number")
	}
	return domain.InstrumentReport{
		Kind: domain.VirtualAccount, Status: domain.InstrumentActive, ExternalID: account.Number,
		Details: map[string]string{"bankName": account.Bank.Name, "accountName": account.Name},
	}, nil
}

func (r record) isDeposit() bool { return r.channel() == dedicatedAccount && r.Status == "success" }

func (r record) arrival() (domain.Arrival, error) {
	if r.ID == 0 || r.Amount <= 0 {
		return domain.Arrival{}, errors.New("a deposit has no id or no amount")
	}
	return domain.Arrival{TransactionID: r.id(), Account: r.Authorization.ReceiverAccount, Amount: r.money()}, nil
}

// arrivalHorizon keeps a listing within one call's deadline, however old the account.
const arrivalHorizon = 30 * 24 * time.Hour

// Arrivals lists the account's recent deposits since it became an instrument. Earlier
// ones belong to whatever kept the account before, and may be credited there.
func (ps *Provider) Arrivals(ctx context.Context, account domain.Instrument) ([]domain.Arrival, error) {
	query := url.Values{"virtual_account_number": {account.ExternalID}, "channel": {dedicatedAccount}, "status": {"success"}}
	from := time.Now().Add(-arrivalHorizon)
	if account.CreatedAt.After(from) {
		from = account.CreatedAt
	}
	query.Set("from", from.UTC().Format(time.RFC3339))
	var arrivals []domain.Arrival
	for r, err := range ps.list(ctx, "/transaction", query) {
		if err == nil && r.isDeposit() && r.Authorization.ReceiverAccount == "" {
			// A list need not name the account, and a filter is too little to credit a wallet on.
			r, err = dataOf(getPatiently[record](ctx, ps, charges.verifyPath+url.PathEscape(r.Reference), nil))
		}
		if err != nil {
			return nil, fmt.Errorf("listing deposits: %w", err)
		}
		if !r.isDeposit() || r.Authorization.ReceiverAccount != account.ExternalID {
			continue
		}
		arrival, err := r.arrival()
		if err != nil {
			return nil, fmt.Errorf("listing deposits: %w", err)
		}
		arrivals = append(arrivals, arrival)
	}
	return arrivals, nil
}
