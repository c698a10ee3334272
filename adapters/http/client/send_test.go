package client_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/sendonce/sendonce/adapters/http/client"
	"github.com/sendonce/sendonce/adapters/http/client/api"
	"github.com/sendonce/sendonce/internal/apptest"
)

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// connect serves alice, who has 10,000, and returns a configuration that reaches her.
func connect(t *testing.T) (apptest.Wallet, client.Config) {
	t.Parallel()
	service := apptest.Serve(t)
	return service.Customer("alice", "USD", 10_000), client.Config{
		URL: service.URL, Credential: client.Bearer(service.Installation.Secret), Store: must(client.NewFileStore(t.TempDir())),
	}
}

func wantUnsettled(t *testing.T, c *client.Client, want int) {
	t.Helper()
	if sends := must(c.Unsettled(t.Context())); len(sends) != want {
		t.Errorf("%d sends are saved, want %d", len(sends), want)
	}
}

// losingFirstAnswer lets the first request through and loses its answer. It spoils each later one.
func losingFirstAnswer(spoil func(*http.Request)) transport {
	lost := false
	return func(r *http.Request) (*http.Response, error) {
		if lost {
			spoil(r)
			return http.DefaultTransport.RoundTrip(r)
		}
		lost = true
		_ = must(http.DefaultTransport.RoundTrip(r)).Body.Close()
		return nil, errors.New("connection lost")
	}
}

func TestEachConfirmationPaysOnceEvenWhenAnAnswerIsLost(t *testing.T) {
	alice, config := connect(t)
	config.Transport = losingFirstAnswer(func(*http.Request) {})
	c, ctx := must(client.New(config)), t.Context()

	first := must(c.Send(ctx, must(c.Confirm(ctx, "alice", usd(2500)))))
	alice.WantBalance(7500)
	must(c.Send(ctx, must(c.Confirm(ctx, "alice", usd(2500)))))
	alice.WantBalance(5000)
	wantUnsettled(t, c, 0)
	if found := must(c.API.GetTransferWithResponse(ctx, first.ID, nil)); found.JSON200.AmountMinor != 2500 {
		t.Errorf("the transfer reads as %s", found.Body)
	}
}

func TestARefusalIsFinalAndMovesNothing(t *testing.T) {
	alice, config := connect(t)
	c, ctx := must(client.New(config)), t.Context()
	long := usd(1)
	long.Memo = new(strings.Repeat("x", 70_000))
	for _, refusal := range []struct {
		customer string
		request  api.SendRequest
		want     api.ErrorCode
	}{
		{customer: "alice", request: usd(10_001), want: api.ErrorCodeInsufficientFunds},
		{customer: "alice", request: usd(0), want: api.ErrorCodeInvalidRequest},
		{customer: "alice", request: long, want: api.ErrorCodePayloadTooLarge},
		{customer: "nobody", request: usd(1), want: api.ErrorCodeCustomerNotFound},
	} {
		_, err := c.Send(ctx, must(c.Confirm(ctx, refusal.customer, refusal.request)))
		if refused, ok := errors.AsType[*client.RefusedError](err); !ok || refused.Problem.Error != refusal.want {
			t.Errorf("got %v, want the refusal %s", err, refusal.want)
		}
	}
	alice.WantBalance(10_000)
	wantUnsettled(t, c, 0)
}

func TestA401AfterALostAnswerIsNoRefusal(t *testing.T) {
	alice, config := connect(t)
	renewed, ctx := must(client.New(config)), t.Context()
	config.Transport = losingFirstAnswer(func(r *http.Request) { r.Header.Set("Authorization", "Bearer expired") })
	expired := must(client.New(config))

	send := must(expired.Confirm(ctx, "alice", usd(2500)))
	_, err := expired.Send(ctx, send)
	if unknown, ok := errors.AsType[*client.UnknownError](err); !ok || unknown.Problem.Error != api.ErrorCodeUnauthorized {
		t.Fatalf("got %v, want an unknown outcome", err)
	}
	wantUnsettled(t, renewed, 1)
	must(renewed.Send(ctx, send))
	alice.WantBalance(7500)
}

func TestA400AfterALostAnswerFindsTheTransfer(t *testing.T) {
	alice, config := connect(t)
	config.Transport = losingFirstAnswer(func(r *http.Request) {
		if r.URL.Path == "/v1/transfers" {
			r.Header.Del("X-Customer-Id")
		}
	})
	c := must(client.New(config))

	transfer, err := c.Send(t.Context(), must(c.Confirm(t.Context(), "alice", usd(2500))))
	if err != nil || transfer.AmountMinor != 2500 {
		t.Fatalf("got %v, %v, want the transfer that the first attempt made", transfer, err)
	}
	alice.WantBalance(7500)
}

func TestAbandonSaysWhetherMoneyMovedAndHoldsToIt(t *testing.T) {
	alice, config := connect(t)
	c, ctx := must(client.New(config)), t.Context()
	sent, unsent := must(c.Confirm(ctx, "alice", usd(100))), must(c.Confirm(ctx, "alice", usd(2500)))
	id := alice.Key(sent.Key.String()).Sent(100)

	if transfer := must(c.Abandon(ctx, sent)); transfer == nil || transfer.ID.String() != id {
		t.Errorf("got %v, want transfer %s", transfer, id)
	}
	if transfer := must(c.Abandon(ctx, unsent)); transfer != nil {
		t.Errorf("got %v, want no transfer", transfer)
	}
	wantUnsettled(t, c, 0)
	alice.Key(unsent.Key.String()).Send(2500).WantError(http.StatusUnprocessableEntity, "key_abandoned")
	alice.WantBalance(9900)
}
