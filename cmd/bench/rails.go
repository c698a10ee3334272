package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/adapters/provider/sudo/sudofake"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/rig"
	"github.com/sendonce/sendonce/ports"
)

const (
	// equipped is how many customers have a card, a virtual account and a wallet to send to.
	equipped        = 1_000
	cardConnections = 4
	paystackKey     = "sk_test_bench"
)

// rails are the providers that call the service.
type rails struct {
	paystack *paystackfake.Server
	// settings let the service hear them, with its workers off.
	settings rig.Settings
}

func (l *lab) openRails() rails {
	fake := paystackfake.New(paystackKey)
	return rails{paystack: fake, settings: rig.Settings{
		"SENDONCE_WORKERS": "0", "SENDONCE_SUDO_WEBHOOK_SECRET": sudofake.Token,
		"SENDONCE_PAYSTACK_SECRET_KEY": paystackKey, "SENDONCE_PAYSTACK_BASE_URL": l.host(fake),
	}}
}

func cardID(customer int64) string        { return "card-" + customerID(customer) }
func accountNumber(customer int64) string { return fmt.Sprintf("%010d", customer) }

// deposits arrive in the virtual accounts of the customers from first on.
func (r rails) deposits(first int64) calls {
	return webhooks("paystack", func(n int64) ports.Webhook {
		return r.paystack.Deposit(accountNumber(first+n), domain.Money{Minor: 50_000, Currency: "NGN"})
	})
}

// authorizations succeed only when they are approved.
func authorizations() calls {
	c := webhooks("sudo", func(n int64) ports.Webhook {
		return sudofake.Card(cardID(n%equipped)).Authorize(rand.Text(), domain.Money{Minor: 500, Currency: "USD"})
	})
	c.holding = `"responseCode":"00"`
	return c
}

// authorizing times card authorizations while sends run at full load.
func authorizing(s shape) measurement {
	return func(ctx context.Context, l *lab) (sample, error) {
		return s.onEmpty(l.rails.settings, authorize)(ctx, l)
	}
}

func authorize(ctx context.Context, in *installation, sends load) (sample, error) {
	cards := sends
	cards.connections, cards.calls = cardConnections, authorizations()
	var sent, approved tally
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { sent, err = in.send(ctx, sends); return err })
	group.Go(func() (err error) { approved, err = cards.run(ctx); return err })
	err := group.Wait()
	s := approved.sample()
	s.note = cmp.Or(s.note, fmt.Sprintf("beside %.0f sends a second", sent.sample().perSecond))
	return s, err
}
