package quotes_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/domaintest"
	. "github.com/sendonce/sendonce/domain/internal/fixture"
	"github.com/sendonce/sendonce/domain/quotes"
)

func (f *desk) rate(from, to domain.Currency, rate quotes.Decimal) quotes.PostRate {
	return quotes.PostRate{Pair: domain.Pair{From: from, To: to}, Value: rate, ValidForSeconds: 300, Policy: f.Policy}
}

func (f *desk) post(rate quotes.PostRate) domaintest.Answer[quotes.Rate] {
	return Try(f.Fixture, domain.House, rate)
}

func (f *desk) mustPost(from, to domain.Currency, rate quotes.Decimal) {
	f.T.Helper()
	Succeeded(f.T, f.post(f.rate(from, to, rate)))
}

func TestOnlyAPlainPositiveDecimalIsARate(t *testing.T) {
	f := newDesk(t)
	for _, rate := range []quotes.Decimal{
		"", "0", "0.00", "-1", "+1", "1e3", "NaN", "Infinity", "1,530.25", "1530,25", " 1", "1\n", ".5", "5.", "1/3", "١",
		"1000000000000", quotes.Decimal("0." + strings.Repeat("1", 25)),
	} {
		invalid, _ := errors.AsType[*domain.InvalidError](f.post(f.rate("USD", "NGN", rate)).Err)
		Equal(t, "the field at fault in "+string(rate), invalid != nil && invalid.Field == "rate", true)
	}
	Equal(t, "rates", len(domaintest.All(f.World, quotes.Rates)), 0)
}

func TestARateThatJumpsIsRefusedUnlessItHasAReason(t *testing.T) {
	for _, c := range []struct {
		bound   int64
		rate    quotes.Decimal
		refused domain.RefusalCode
	}{
		{rate: "1200"}, {rate: "800"}, {rate: "1200.0001", refused: quotes.RateJump}, {rate: "799.9999", refused: quotes.RateJump},
		{rate: "0.001", refused: quotes.RateJump}, {bound: 100, rate: "1010"}, {bound: 100, rate: "1011", refused: quotes.RateJump},
	} {
		f := newDesk(t)
		f.Policy.Pairs = map[domain.Pair]domain.ConversionTerms{{From: "USD", To: "NGN"}: {MaxJumpBasisPoints: c.bound}}
		f.mustPost("USD", "NGN", "1000")
		f.Advance(Day) // An expired rate is still the measure.
		move := f.rate("USD", "NGN", c.rate)
		Equal(t, "posting "+string(c.rate), f.post(move).Refused, c.refused)
		if c.refused != "" {
			Equal(t, "a quote meanwhile", f.ask("mum", USD(1000)).Refused, quotes.RateUnavailable)
			move.JumpReason = "devaluation"
			Succeeded(t, f.post(move))
			Equal(t, "the reason is on record", strings.HasSuffix(f.LastAudit().Detail, "devaluation"), true)
		}
		Equal(t, "the rate in force", f.quote("mum", USD(1000)).Rate, c.rate)
	}
}

func TestAFirstRateThatIsUpsideDownIsRefused(t *testing.T) {
	f := newDesk(t)
	f.mustPost("USD", "NGN", "1500")
	Equal(t, "upside down", f.post(f.rate("NGN", "USD", "1500")).Refused, quotes.RateJump)
	f.mustPost("NGN", "USD", "0.00066")
}

func TestAQuoteKeepsItsRateAndNeverOutlastsIt(t *testing.T) {
	f := newDesk(t)
	f.mustPost("NGN", "USD", "0.00066")
	Equal(t, "with only the opposite rate", f.ask("mum", USD(100)).Refused, quotes.RateUnavailable)
	f.mustPost("USD", "NGN", "1500")
	f.Advance(290 * time.Second)
	early, late := f.quote("mum", USD(100)), f.quote("mum", USD(100))
	f.mustPost("USD", "NGN", "1400")

	Equal(t, "the payout", Succeeded(t, f.pay(early)).Converted, ngn(150_000))
	f.Advance(10 * time.Second)
	Equal(t, "once its rate has expired", f.pay(late).Refused, quotes.QuoteExpired)
	f.WantBalance("alice", 890, 110)
}

func TestWhatAWrongClockDatedDoesNotOutliveItsTerm(t *testing.T) {
	f := newDesk(t)
	f.Now = f.Now.Add(30 * Day)
	f.mustPost("USD", "NGN", "1500")
	q := f.quote("mum", USD(100))
	f.Now = f.Now.Add(-30 * Day)

	Equal(t, "the rate", f.ask("mum", USD(100)).Refused, quotes.RateUnavailable)
	Equal(t, "the quote", f.pay(q).Refused, quotes.QuoteExpired)
	f.WantBalance("alice", 1000, 0)
}

func TestASampleStandsInOnlyWhileNoPostedRateIsCurrent(t *testing.T) {
	f := newDesk(t)
	f.samples = quotes.Samples{{From: "USD", To: "NGN"}: "1500"}
	want := func(rate quotes.Decimal) {
		t.Helper()
		Equal(t, "quoted", f.quote("mum", USD(100)).Rate, rate)
		Equal(t, "listed", quotes.ListRates(domaintest.All(f.World, quotes.Rates), f.samples, f.Now)[0].Value, rate)
	}
	want("1500")
	f.mustPost("USD", "NGN", "2")
	want("2")
	f.Advance(365 * Day)
	want("1500")
}

func TestARatesKeyNeverPostsAgain(t *testing.T) {
	f := newDesk(t)
	post := func(key domain.Key, rate quotes.Decimal) domaintest.Answer[quotes.Rate] {
		return domaintest.Once(f.World, domain.House, key, f.rate("USD", "NGN", rate))
	}
	post("old", "1500")
	Equal(t, "a jump", post("jump", "3000").Refused, quotes.RateJump)
	post("new", "1600")
	f.Advance(30 * Day)
	f.Purge()
	before := domaintest.All(f.World, quotes.Rates)

	Equal(t, "the old key", post("old", "1500").Outcome, domain.OutcomeReplayed)
	Equal(t, "the refused key", post("jump", "3000").Outcome, domain.OutcomeReplayed)

	Equal(t, "the rate", domaintest.All(f.World, quotes.Rates)[0], before[0])
}
