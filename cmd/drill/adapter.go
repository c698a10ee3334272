package main

import (
	"context"
	"crypto/subtle"
	"fmt"
	"net/http"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// bankSettings tell an instance where one of the fake banks is.
type bankSettings struct {
	URL    string `help:"Address of the drill's bank."`
	Secret string `help:"Secret that its webhooks carry."`
	terms  domain.ProviderTerms
}

func (s *bankSettings) Configured() bool { return s.URL != "" }

func (s *bankSettings) Open() (ports.Provider, error) {
	url, err := provider.BaseURL(s.URL)
	return &adapter{url: url, secret: s.Secret, terms: s.terms, client: provider.NewHTTPClient()}, err
}

// adapter is written as a team would write one, with the provider kit.
type adapter struct {
	url, secret string
	terms       domain.ProviderTerms
	client      *http.Client
}

func (a *adapter) Terms() domain.ProviderTerms { return a.terms }

func (a *adapter) Send(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	return a.call(ctx, http.MethodPost, "/payouts", order{
		Reference: p.Reference.String(), Memo: p.Memo, Account: account(p.Destination["account"]),
		Amount: p.Amount.Minor, Currency: string(p.Amount.Currency),
	})
}

func (a *adapter) Lookup(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	return a.call(ctx, http.MethodGet, "/payouts/"+p.Reference.String(), nil)
}

func (a *adapter) call(ctx context.Context, method, path string, body any) (domain.PayoutReport, error) {
	reply, err := provider.Call(ctx, a.client, provider.Request{Method: method, URL: a.url + path, Body: body})
	if err != nil {
		return provider.Unanswered(err)
	}
	switch reply.Status {
	case http.StatusOK:
		var p payout
		err := reply.Decode(&p)
		return reportOf(p), err
	case http.StatusNotFound:
		return domain.PayoutReport{State: domain.PayoutNotFound}, nil
	case http.StatusUnprocessableEntity:
		return domain.PayoutReport{State: domain.PayoutRefused, Reason: "the account is closed"}, nil
	case http.StatusTooManyRequests:
		return provider.Deferred("rate limited", 0), nil
	}
	return domain.PayoutReport{}, fmt.Errorf("HTTP %d", reply.Status)
}

func (a *adapter) ReadWebhook(_ context.Context, w ports.Webhook) (domain.Notice, error) {
	if subtle.ConstantTimeCompare([]byte(w.Header.Get(secretHeader)), []byte(a.secret)) != 1 {
		return domain.Notice{}, ports.ErrForged
	}
	var p payout
	if provider.DecodeJSON(w.Body, &p) != nil {
		return domain.Notice{}, ports.ErrMalformed
	}
	fact := domain.PayoutFact{Reference: p.Reference, Report: reportOf(p)}
	return domain.Notice{ID: p.ID + "/" + string(p.State), Payload: w.Body, Fact: fact}, nil
}

func reportOf(p payout) domain.PayoutReport {
	return domain.PayoutReport{
		State: domain.PayoutState(p.State), ProviderRef: p.ID,
		Amount: domain.Money{Minor: p.Amount, Currency: domain.Currency(p.Currency)},
	}
}
