package e2e_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/internal/apptest"
	"github.com/sendonce/sendonce/ports"
)

func TestDepositCreditedByHandIsNotCreditedAgainByItsLateWebhook(t *testing.T) {
	t.Parallel()
	paystack := paystackfake.New(paystackKey)
	api := installWithKey(t).Start(paystackFlags(t, paystack)...)
	second := colleague(api, "second")
	pay := func(customer, account string) (apptest.Wallet, ports.Webhook) {
		w := api.Customer(customer, "NGN", 0)
		link(w, "paystack", "virtual_account", account)
		return w, paystack.DepositAs("payment-of-"+customer, account, naira(5000))
	}
	named, ofNamed := pay("named", "9900000001")
	named.Post("/v1/deposits", object{"amountMinor": 4000, "currency": "NGN", "reference": "payment-of-named"}).Want(http.StatusCreated)
	corrected, ofCorrected := pay("corrected", "9900000002")
	moveByHand(api, second, "credit", corrected, 5000, "provider:paystack", "her receipt")
	alike, ofAlike := pay("alike", "9900000003")
	// A time that is a whole second may have been rounded down.
	time.Sleep(time.Second)
	alike.Fund(4950)

	for range 2 {
		for _, late := range []ports.Webhook{ofNamed, ofCorrected, ofAlike} {
			deliver(api.Client, "paystack", late).Want(http.StatusOK)
		}
	}

	for w, minor := range map[*apptest.Wallet]int64{&named: 4000, &corrected: 5000, &alike: 4950} {
		w.WantBalance(minor)
		equal(t, "cases", column(casesOn(api, *w), "kind"), []string{"missed_deposit"})
	}

	// The next payment is new money, and so was the first of a customer whose manual credit was for something else.
	time.Sleep(time.Second)
	deliver(api.Client, "paystack", paystack.Deposit("9900000002", naira(5000))).Want(http.StatusOK)
	corrected.WantBalance(10_000)
	assign := object{"action": "assign", "customerId": "alike", "reason": "the manual credit was a wire"}
	api.Post("/v1/cases/"+casesOn(api, alike)[0].ID()+"/resolve", assign).Want(http.StatusOK)
	deliver(api.Client, "paystack", ofAlike).Want(http.StatusOK)
	alike.WantBalance(9950)
}
