// Package sandbox is a provider that moves no real money. Like a vendor's
// test mode, it picks its behaviour from the destination's account number.
package sandbox

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// The values of a destination's accountNumber that choose a behaviour. Any other is paid.
const (
	// AccountPay is paid at once.
	AccountPay = "0000000000"
	// AccountPayLater is accepted, and paid when next asked about.
	AccountPayLater = "0000000001"
	// AccountFail fails at once.
	AccountFail = "0000000002"
	// AccountReturn is accepted, and returned when next asked about.
	AccountReturn = "0000000003"
	// AccountLoseAck is paid, but the send ends in an error.
	AccountLoseAck = "0000000004"
	// AccountTimeout is paid, but the send hangs until its deadline.
	AccountTimeout = "0000000005"
	// AccountUnknown has no holder, and a send to it is refused.
	AccountUnknown = "0000000006"
)

const (
	accountNumber = "accountNumber"
	remembered    = 100_000
)

var errLostAck = errors.New("the sandbox lost its acknowledgement")

// Settings configures the sandbox.
type Settings struct {
	Latency time.Duration `help:"How long each sandbox send or look-up takes." default:"0s"`
}

// Configured is always false, so that only a route can choose the sandbox.
func (*Settings) Configured() bool { return false }

// Open builds a [Provider].
func (s *Settings) Open() (ports.Provider, error) {
	if s.Latency < 0 {
		return nil, errors.New("the latency must not be negative")
	}
	sandbox := New()
	sandbox.latency = s.Latency
	return sandbox, nil
}

// Provider is the sandbox. It remembers only its latest references, and only in memory. An
// outcome depends on the order alone, so one that is forgotten and sent again ends the same way.
type Provider struct {
	latency          time.Duration
	payouts, charges book
}

// New returns a sandbox that answers at once.
func New() *Provider { return &Provider{payouts: newBook(), charges: newBook()} }

// Payouts counts the payouts really made, including those that then came back.
func (s *Provider) Payouts() int { return int(s.payouts.made.Load()) }

// Charges counts the mandate charges really made.
func (s *Provider) Charges() int { return int(s.charges.made.Load()) }

// Terms declares that a reference is never paid twice.
func (*Provider) Terms() domain.ProviderTerms {
	return domain.ProviderTerms{DedupWindow: domain.Forever}
}

// Send does what the destination's account number asks for.
func (s *Provider) Send(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	if err := provider.Wait(ctx, s.latency); err != nil {
		return domain.PayoutReport{}, err
	}
	return s.payouts.place(ctx, p, p.Destination[accountNumber])
}

// Lookup gives the final state of a payout.
func (s *Provider) Lookup(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	return s.payouts.find(p, p.Destination[accountNumber]), provider.Wait(ctx, s.latency)
}

// Charge does what the account number in the mandate's details asks for.
func (s *Provider) Charge(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	if err := provider.Wait(ctx, s.latency); err != nil {
		return domain.PayoutReport{}, err
	}
	return s.charges.place(ctx, p, p.Mandate.Details[accountNumber])
}

// LookupCharge gives the final state of a charge.
func (s *Provider) LookupCharge(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	return s.charges.find(p, p.Mandate.Details[accountNumber]), provider.Wait(ctx, s.latency)
}

// AccountName gives one name for every account but [AccountUnknown].
func (*Provider) AccountName(_ context.Context, _ domain.Currency, destination domain.Destination) (string, error) {
	if destination[accountNumber] == AccountUnknown {
		return "", domain.Refuse(domain.AccountNotFound, "nobody holds this account")
	}
	return "Sandbox Account Holder", nil
}

// book holds how each recent order ends.
type book struct {
	outcomes *lru.Cache[domain.ID, outcome]
	made     *atomic.Int64
}

type outcome struct {
	state  domain.PayoutState
	amount domain.Money
}

func outcomeOf(p domain.Payout, account string) outcome {
	final := outcome{state: domain.PayoutPaid, amount: p.Amount}
	switch account {
	case AccountFail:
		final.state = domain.PayoutFailed
	case AccountReturn:
		final.state = domain.PayoutReturned
	}
	return final
}

func newBook() book {
	outcomes, _ := lru.New[domain.ID, outcome](remembered) // It fails only for a size below one.
	return book{outcomes: outcomes, made: new(atomic.Int64)}
}

func (b book) place(ctx context.Context, p domain.Payout, account string) (domain.PayoutReport, error) {
	if account == AccountUnknown {
		return domain.PayoutReport{State: domain.PayoutRefused, Reason: "nobody holds this account"}, nil
	}
	final := outcomeOf(p, account)
	if earlier, repeated, _ := b.outcomes.PeekOrAdd(p.Reference, final); repeated {
		return earlier.report(p.Reference), nil
	}
	if final.state != domain.PayoutFailed {
		b.made.Add(1)
	}
	switch account {
	case AccountLoseAck:
		return domain.PayoutReport{}, errLostAck
	case AccountTimeout:
		<-ctx.Done()
		return domain.PayoutReport{}, ctx.Err()
	case AccountPayLater, AccountReturn:
		return outcome{state: domain.PayoutAccepted, amount: p.Amount}.report(p.Reference), nil
	}
	return final.report(p.Reference), nil
}

func (b book) find(p domain.Payout, account string) domain.PayoutReport {
	if final, ok := b.outcomes.Peek(p.Reference); ok {
		return final.report(p.Reference)
	}
	// An accepted order is never sent again, so one that another process accepted must end here.
	if account == AccountPayLater || account == AccountReturn {
		return outcomeOf(p, account).report(p.Reference)
	}
	return domain.PayoutReport{State: domain.PayoutNotFound}
}

func (o outcome) report(reference domain.ID) domain.PayoutReport {
	report := domain.PayoutReport{State: o.state, ProviderRef: "sandbox_" + reference.String(), Amount: o.amount}
	if o.state == domain.PayoutFailed || o.state == domain.PayoutReturned {
		report.Reason = "the account number asks the sandbox for this"
	}
	return report
}
