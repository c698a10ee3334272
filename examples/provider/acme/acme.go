// Package acme is the adapter for Acme, a made-up payout provider.
package acme

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// Settings become --acme-api-key and --acme-base-url, and the matching SENDONCE_ACME_ variables.
type Settings struct {
	APIKey  string `help:"Acme API key."`
	BaseURL string `help:"Acme API address." default:"https://api.acme.example"`
}

// Configured reports whether there is a key.
func (s *Settings) Configured() bool { return s.APIKey != "" }

// Open checks the settings and builds the adapter.
func (s *Settings) Open() (ports.Provider, error) {
	if !s.Configured() {
		return nil, errors.New("the API key is required")
	}
	baseURL, err := provider.BaseURL(s.BaseURL)
	if err != nil {
		return nil, err
	}
	return &adapter{key: s.APIKey, baseURL: baseURL, client: provider.NewHTTPClient()}, nil
}

type adapter struct {
	key, baseURL string
	client       *http.Client
}

var (
	_ ports.PayoutProvider     = (*adapter)(nil)
	_ ports.DestinationChecker = (*adapter)(nil)
)

var states = map[string]domain.PayoutState{
	"queued":  domain.PayoutAccepted,
	"settled": domain.PayoutPaid,
	"bounced": domain.PayoutReturned,
}

// Acme promises that a call answered with one of these errors had no effect.
var declines = map[string]domain.PayoutState{
	"no_such_payout":  domain.PayoutNotFound,
	"no_such_account": domain.PayoutRefused,
	"low_balance":     domain.PayoutUnfunded,
	"bad_key":         domain.PayoutDeferred,
}

// Terms records that Acme answers a repeated reference with the first payout, for good.
func (*adapter) Terms() domain.ProviderTerms {
	return domain.ProviderTerms{DedupWindow: domain.Forever}
}

func (*adapter) CheckDestination(_ domain.Currency, destination domain.Destination) error {
	if destination["accountNumber"] == "" {
		return domain.Invalid("destination.accountNumber", "is required")
	}
	return nil
}

func (a *adapter) Send(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	return a.call(ctx, http.MethodPost, "/payouts", map[string]any{
		"reference": p.Reference,
		"account":   p.Destination["accountNumber"],
		"cents":     p.Amount.Minor,
		"currency":  p.Amount.Currency,
	})
}

func (a *adapter) Lookup(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	return a.call(ctx, http.MethodGet, "/payouts/"+p.Reference.String(), nil)
}

func (a *adapter) call(ctx context.Context, method, path string, body any) (domain.PayoutReport, error) {
	reply, err := provider.Call(ctx, a.client, provider.Request{
		Method: method, URL: a.baseURL + path, Body: body,
		Header: http.Header{"Authorization": {"Bearer " + a.key}},
	})
	if err != nil {
		return provider.Unanswered(err)
	}
	if reply.Status == http.StatusTooManyRequests {
		return provider.Deferred("rate limited", provider.RetryAfter(reply.Header.Get("Retry-After"))), nil
	}
	var answer struct {
		ID       string          `json:"id"`
		Status   string          `json:"status"`
		Cents    int64           `json:"cents"`
		Currency domain.Currency `json:"currency"`
		Error    string          `json:"error"`
	}
	if err := reply.Decode(&answer); err != nil {
		return domain.PayoutReport{}, err
	}
	switch {
	case reply.Status == http.StatusOK:
		return domain.PayoutReport{
			State:       cmp.Or(states[answer.Status], domain.PayoutUnknown),
			ProviderRef: answer.ID,
			Amount:      domain.Money{Minor: answer.Cents, Currency: answer.Currency},
		}, nil
	case reply.Status/100 == 4 && declines[answer.Error] != "":
		return domain.PayoutReport{State: declines[answer.Error], Reason: answer.Error}, nil
	}
	return domain.PayoutReport{}, fmt.Errorf("unexpected HTTP %d reply", reply.Status)
}
