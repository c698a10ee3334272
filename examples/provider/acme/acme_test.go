package acme_test

import (
	"testing"

	"example.com/sendonce-acme/acme"

	"github.com/sendonce/sendonce/adapters/provider/providertest"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

func TestConformance(t *testing.T) {
	providertest.Run(t, func(*testing.T) providertest.Rig {
		server := &fake{payouts: map[string]*payout{}}
		return providertest.Rig{
			Fake: server,
			Open: func(baseURL string) (ports.Provider, error) {
				return (&acme.Settings{APIKey: apiKey, BaseURL: baseURL}).Open()
			},
			SendRoute: "POST /payouts",
			Payout: domain.Payout{
				Amount:      domain.Money{Minor: 2500, Currency: "USD"},
				Destination: domain.Destination{"accountNumber": "12345678"},
			},
			BadDestination: domain.Destination{"accountNumber": closedAccount},
			Made:           server.made,
			EmptyFloat:     server.emptyFloat,
			SetStatus:      server.setStatus,
		}
	})
}
