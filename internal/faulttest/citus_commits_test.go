//go:build citus

package faulttest

import (
	"bytes"
	"fmt"
	"net/http"
	"testing"

	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/domain"
)

func TestOnlyMoneyThatCrossesShardsTakesATwoPhaseCommit(t *testing.T) {
	// Citus records each two-phase commit, and only its recovery removes the record.
	s := distributed(t, map[string]string{"citus.recover_2pc_interval": "-1"})
	api := s.serve()
	customers := s.openOnEachWorker(api)
	payer, payee := customers[0], customers[1]
	const account = "9900000123"
	api.post(http.StatusCreated, "/v1/instruments", payer, "account",
		`{"provider":"paystack","kind":"virtual_account","currency":"NGN","externalId":"`+account+`"}`)
	twoPhase := func(do func()) int {
		before := s.count(`pg_dist_transaction`)
		do()
		return s.count(`pg_dist_transaction`) - before
	}

	if n := twoPhase(func() {
		want := []string{api.send(payer, "k").ID, api.send(payee, "k").ID}
		api.expectPaidOnce(want...)
		var feed reader
		if feed.catchUp(api); len(feed.heard) != len(want) {
			t.Errorf("the feed has %v, want %v", feed.heard, want)
		}
	}); n > 0 {
		t.Errorf("two sends, their payouts and their events prepared %d transactions", n)
	}

	if twoPhase(func() {
		api.sendToWallet(payer, payee)
		api.expectDebits(payer, 2)
		api.expectDebits(payee, 0)
	}) == 0 {
		t.Error("a transfer between two workers' wallets took no two-phase commit")
	}

	if twoPhase(func() {
		webhook := paystackfake.New(s.bank.settings["SENDONCE_PAYSTACK_SECRET_KEY"]).Deposit(account, domain.Money{Minor: price, Currency: "NGN"})
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, api.URL()+"/webhooks/paystack", bytes.NewReader(webhook.Body))
		check(t, err)
		request.Header = http.Header(webhook.Header)
		response, err := api.client.Do(request)
		check(t, err)
		check(t, response.Body.Close())
		api.expectDebits(payer, 1)
	}) == 0 {
		t.Error("a provider's deposit, which is also booked on the coordinator, took no two-phase commit")
	}
}

func (i *instance) sendToWallet(payer, payee string) {
	i.t.Helper()
	i.post(http.StatusCreated, "/v1/recipients", payer, "friend",
		fmt.Sprintf(`{"id":"friend","name":"Ada Obi","currency":"NGN","destination":{"customerId":%q}}`, payee))
	i.post(http.StatusAccepted, "/v1/transfers", payer, "to a wallet", fmt.Sprintf(`{"recipientId":"friend","amountMinor":%d,"currency":"NGN"}`, price))
}
