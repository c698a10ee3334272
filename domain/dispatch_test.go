package domain_test

import (
	"testing"
	"time"

	"github.com/sendonce/sendonce/domain"
)

const (
	send   = domain.SendCall
	lookup = domain.LookupCall
)

var (
	deduplicates = domain.ProviderTerms{DedupWindow: domain.Forever}
	forgets      = domain.ProviderTerms{DedupWindow: 2 * time.Minute}
	lags         = domain.ProviderTerms{LookupDelay: time.Minute}
)

func TestAnUnansweredSendIsRepeatedOnlyWhereThatIsSafe(t *testing.T) {
	for _, c := range []struct {
		name   string
		terms  domain.ProviderTerms
		wait   time.Duration
		resent bool
		cases  []domain.CaseKind
	}{
		{name: "deduplicates", terms: deduplicates, wait: 50 * time.Minute, resent: true},
		{name: "inside the window", terms: forgets, wait: time.Minute, resent: true},
		{name: "would end outside the window", terms: forgets, wait: 115 * time.Second, cases: []domain.CaseKind{domain.UnknownOutcome}},
		{name: "before the look-up delay", terms: lags, wait: 69 * time.Second},
		{name: "after the look-up delay", terms: lags, wait: 70 * time.Second, resent: true},
		{name: "promises nothing", wait: time.Minute, cases: []domain.CaseKind{domain.UnknownOutcome}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t)
			sent := f.send(100)
			if c.terms == deduplicates {
				equal(t, "first turn", f.turn(sent, c.terms, unknown), []domain.CallKind{send})
			} else {
				equal(t, "first turn", f.turn(sent, c.terms, notFound, unknown), []domain.CallKind{lookup, send})
			}
			f.Advance(c.wait)
			want := []domain.CallKind{lookup}
			if c.resent {
				want = append(want, send)
			}
			equal(t, "second turn", f.turn(sent, c.terms, notFound, unknown), want)
			f.wantCases(c.cases...)
			f.wantBalance("alice", 890, 110)
		})
	}
}

func TestOnlyADefiniteNoRefunds(t *testing.T) {
	for answer, want := range map[domain.PayoutState]domain.Status{
		refused: domain.Failed, failed: domain.Failed, returned: domain.Returned,
		paid: domain.Paid, accepted: domain.Submitted, deferred: domain.Pending, unfunded: domain.Pending,
		unknown: domain.Sending, notFound: domain.Sending, "new": domain.Sending,
	} {
		f := newFixture(t)
		sent := f.send(100)
		f.turn(sent, deduplicates, answer)
		f.wantStatus(sent, want)
		equal(t, "refunded after "+string(answer), f.Wallet("alice", "USD").Available == 1000, want.Refunded())
		equal(t, "cancellable", try(f, "alice", domain.Cancel{Transfer: sent.ID}).Refused == "", want == domain.Pending)
	}
}

func TestARefusalAfterAnUnansweredSendProvesNothing(t *testing.T) {
	f := newFixture(t)
	sent := f.send(100)
	f.turn(sent, deduplicates, unknown)
	f.turn(sent, deduplicates, notFound, deferred)
	f.turn(sent, deduplicates, notFound, refused)
	f.wantStatus(sent, domain.Sending)
	f.wantCases(domain.UnknownOutcome)
	f.turn(sent, deduplicates, paid)
	f.wantCases()
	f.wantBalance("alice", 890, 0)
}

func TestAnEmptyFloatWaitsWithOneCaseAndANewRound(t *testing.T) {
	f := newFixture(t)
	first, second := f.send(100), f.send(200)
	f.turn(first, deduplicates, unfunded)
	f.turn(second, deduplicates, unfunded)
	f.wantCases(domain.FloatEmpty)
	equal(t, "payout", f.dispatch(first, deduplicates, nil, domain.PayoutReport{}).Call.Payout, domain.Payout{
		Reference: first.ID, Round: 1, Amount: usd(100), Name: "r1", Destination: domain.Destination{"bankCode": "058", "accountNumber": "0123456789"},
	})
	f.wantBalance("alice", 680, 320)
}

func TestASecondWorkerWaitsOutTheLease(t *testing.T) {
	f := newFixture(t)
	sent := f.send(100)
	f.turn(sent, deduplicates)
	f.Advance(timing.CallTimeout)
	equal(t, "step", f.dispatch(sent, deduplicates, nil, domain.PayoutReport{}), domain.Step{Wait: timing.Lease() - timing.CallTimeout})
}

func TestAPayoutWithNoFinalWordBecomesVisibleAndIsNeverRefunded(t *testing.T) {
	f := newFixture(t)
	sent := f.send(100)
	f.turn(sent, deduplicates, accepted)
	for range 30 {
		f.Advance(day)
		equal(t, "calls", f.turn(sent, deduplicates, notFound), []domain.CallKind{lookup})
	}
	f.wantCases(domain.UnknownOutcome)
	f.wantBalance("alice", 890, 110)
}

func TestBackoffBeginsShortAndStaysUnderItsLimit(t *testing.T) {
	for tries, longest := range map[int]time.Duration{0: 2 * time.Second, 1: 2 * time.Second, 3: 4500 * time.Millisecond, 1 << 30: domain.MaxBackoff} {
		waits := map[time.Duration]bool{}
		for subject := range byte(50) {
			wait := domain.Task{Subject: domain.ID{subject}, Tries: tries}.Backoff(domain.MaxBackoff)
			equal(t, "within a third of "+longest.String(), wait <= longest && wait >= longest*2/3, true)
			waits[wait] = true
		}
		equal(t, "spread out", len(waits) > 40, true)
	}
}
