package app_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sendonce/sendonce/app"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/access"
	"github.com/sendonce/sendonce/domain/recipients"
	"github.com/sendonce/sendonce/ports/fakes"
)

// namingPayer pays at once, and knows every account's holder.
type namingPayer struct {
	*fakes.PayoutProviderMock
	enquiries atomic.Int64
}

func (p *namingPayer) AccountName(context.Context, domain.Currency, domain.Destination) (string, error) {
	p.enquiries.Add(1)
	return "Ada Obi", nil
}

func newNamingPayer(callsPerSecond float64) *namingPayer {
	terms := domain.ProviderTerms{DedupWindow: domain.Forever, CallsPerSecond: callsPerSecond}
	return &namingPayer{PayoutProviderMock: newPayer(terms, answering(domain.PayoutPaid), answering(domain.PayoutNotFound))}
}

func (f *fixture) enquire(ctx context.Context, actor domain.Actor, customer domain.CustomerID, key any) error {
	enquiry := recipients.NameEnquiry{Currency: "USD", Destination: domain.Destination{"accountNumber": "1"}}
	_, err := f.ResolveName(ctx, app.Origin{Actor: actor, Customer: customer, Key: domain.Key(fmt.Sprint("name ", key))}, enquiry, domain.Unrendered[string]())
	return err
}

func TestCancelledTransfersSpendNoneOfTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		payer := newNamingPayer(1)
		f := newFixture(t, payer)
		for n := range 200 {
			cancel := domain.Cancel{Transfer: f.mustSend(domain.Key(fmt.Sprint(n)), 1)}
			from := app.Origin{Customer: "alice", Key: domain.Key(fmt.Sprint("cancel ", n))}
			if _, err := app.Execute(t.Context(), f.Service, from, cancel, domain.Unrendered[domain.Transfer]()); err != nil {
				t.Fatal(err)
			}
		}
		behind := f.mustSend("behind", 100)
		f.workFor(time.Millisecond, 8)
		if status, sends := f.world.Transfer(behind).Status, len(payer.SendCalls()); status != domain.Paid || sends != 1 {
			t.Errorf("the payout behind them is %s after %d sends", status, sends)
		}
		f.wantAvailable("alice", 900)
	})
}

func TestALoneBacklogRunsAtTheFullRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, newNamingPayer(50))
		f.sendMany(400)
		f.workFor(5*time.Second+time.Millisecond, 8)
		if paid := f.countStatus(domain.Paid); paid < 295 || paid > 300 {
			t.Errorf("%d were paid, want a burst of 50 and then 50 a second", paid)
		}
	})
}

func TestNameEnquiriesGetATenthOfTheRateWhilePayoutsWantItAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		payer := newNamingPayer(10)
		f := newFixture(t, payer)
		f.sendMany(300)
		ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
		defer stop()
		var askers []func()
		for asker := range 5 {
			askers = append(askers, func() {
				time.Sleep(time.Millisecond)
				for n := 0; ctx.Err() == nil && n < 100; n++ {
					_ = f.enquire(ctx, "key:backend", "alice", []int{asker, n})
				}
			})
		}
		f.workFor(20*time.Second, 8, askers...)
		if names, paid := int(payer.enquiries.Load()), f.countStatus(domain.Paid); names < 18 || names > 21 || paid < 185 || names+paid > 211 {
			t.Errorf("in 20 seconds at 10 calls a second there were %d enquiries and %d payouts", names, paid)
		}
	})
}

func TestATokenHasAQuotaOfNameEnquiriesThatSparesReplaysKeysAndOtherCustomers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		payer := newNamingPayer(0)
		f := newFixture(t, payer)
		f.world.AddCustomer("bob", domain.DefaultTier)
		byToken := func(customer domain.CustomerID, key any) error {
			return f.enquire(t.Context(), access.CustomerCaller(customer).Actor, customer, key)
		}
		for n := range 30 {
			if err := byToken("alice", n); errors.Is(err, app.ErrEnquiryQuota) != (n >= 10) {
				t.Fatalf("enquiry %d: %v", n, err)
			}
		}
		spared := errors.Join(byToken("alice", 0), byToken("bob", 0), f.enquire(t.Context(), "key:backend", "alice", "by key"))
		time.Sleep(app.EnquiryEvery)
		if err := errors.Join(spared, byToken("alice", 29)); err != nil || payer.enquiries.Load() != 13 {
			t.Errorf("the provider was asked %d times, want 13: %v", payer.enquiries.Load(), err)
		}
	})
}
