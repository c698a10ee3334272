package ports

import (
	"context"
	"errors"
	"math/big"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/batches"
	"github.com/sendonce/sendonce/domain/moneyin"
	"github.com/sendonce/sendonce/domain/quotes"
	"github.com/sendonce/sendonce/domain/receipts"
	"github.com/sendonce/sendonce/domain/reconcile"
	"github.com/sendonce/sendonce/domain/routing"
	"github.com/sendonce/sendonce/domain/treasury"
)

// Directory finds things by id, under no lock. A miss is a [domain.NotFoundError].
type Directory interface {
	Transfer(ctx context.Context, id domain.ID) (domain.Transfer, error)
	Instrument(ctx context.Context, id domain.ID) (domain.Instrument, error)
	// InstrumentNamed finds the provider's instrument by its ExternalID or its Handle,
	// preferring one in use to one that is closed.
	InstrumentNamed(ctx context.Context, provider domain.ProviderName, name string) (domain.Instrument, error)
	// HoldingCard finds the card on which a hold was approved. Its id is zero for a hold of the first release, and all of it if there is none.
	HoldingCard(ctx context.Context, hold domain.ID) (domain.Ref, error)
	Case(ctx context.Context, id domain.ID) (domain.Case, error)
	Deposit(ctx context.Context, id domain.ID) (moneyin.Deposit, error)
}

// UnlessMissing drops a miss, for look-ups where finding nothing is an answer.
func UnlessMissing(err error) error {
	if errors.As(err, new(domain.NotFoundError)) {
		return nil
	}
	return err
}

// Reader answers the API's and the console's questions. Lists run newest first,
// and no call grows with the history behind it.
type Reader interface {
	Directory
	Customer(ctx context.Context, id domain.CustomerID) (domain.Customer, error)
	// Wallets gives the balances now or, if at is set, what was available then.
	Wallets(ctx context.Context, customer domain.CustomerID, at time.Time) ([]domain.Wallet, error)
	// Recipient finds a deleted recipient too, which Recipients leaves out.
	Recipient(ctx context.Context, ref domain.RecipientRef) (domain.Recipient, error)
	Recipients(ctx context.Context, customer domain.CustomerID, page PageRequest) (Page[domain.Recipient], error)
	Instruments(ctx context.Context, customer domain.CustomerID, page PageRequest) (Page[domain.Instrument], error)
	Transfers(ctx context.Context, filter TransferFilter, page PageRequest) (Page[domain.Transfer], error)
	Batch(ctx context.Context, id domain.ID) (batches.Batch, error)
	// Statement lists the entries that changed what a customer had available.
	Statement(ctx context.Context, filter StatementFilter, page PageRequest) (Page[domain.Entry], error)
	// Explain gives the line of each entry on one page of a statement.
	Explain(ctx context.Context, page []domain.Entry) ([]receipts.Line, error)
	// Ledger lists every customer's entries, oldest first.
	Ledger(ctx context.Context, period Period, page PageRequest) (Page[domain.Entry], error)
	Calendar(ctx context.Context) (domain.Calendar, error)
	Timeline(ctx context.Context, t domain.Transfer) (Timeline, error)
	Notes(ctx context.Context, subject domain.ID, page PageRequest) (Page[domain.AuditRecord], error)
	Cases(ctx context.Context, resolved bool, page PageRequest) (Page[domain.Case], error)
}

// Period runs from From up to, but not including, To. A zero time leaves that end open.
type Period struct{ From, To time.Time }

// TransferFilter narrows a list of transfers. A zero member does not.
type TransferFilter struct {
	Customer domain.CustomerID
	// Collections lists those instead of sends.
	Collections bool
	Status      domain.Status
	Key         domain.Key
	ProviderRef string
	// Batch keeps to a batch's items, those that it replayed included.
	Batch domain.ID
	Period
}

// StatementFilter picks a customer's entries, in one currency or in all.
type StatementFilter struct {
	Customer    domain.CustomerID
	Currency    domain.Currency
	OldestFirst bool
	Period
}

// Timeline is all that is recorded about a transfer, each part oldest first.
type Timeline struct {
	Entries []domain.Entry
	// Notes are the latest 1,000.
	Notes []domain.AuditRecord
	Cases []domain.Case
}

// Overview sums up the whole installation.
type Overview interface {
	// TrialBalance totals each account over a period of business days, each written as [domain.Calendar.Day] gives it.
	TrialBalance(ctx context.Context, days Period) ([]AccountTotal, error)
	// Activity counts events by the hour since the given time. Accepted sends are the type "transfer.accepted".
	Activity(ctx context.Context, since time.Time) ([]Activity, error)
	Backlog(ctx context.Context) (Backlog, error)
	Floats(ctx context.Context) ([]routing.Float, error)
	// Pauses has the latest pause or resumption of each provider that has had one.
	Pauses(ctx context.Context) (map[domain.ProviderName]treasury.Pause, error)
	// Rates has the latest rate of each pair that has had one.
	Rates(ctx context.Context) ([]quotes.Rate, error)
}

// AccountTotal is a line of the trial balance. Sums over all customers can pass 64 bits.
type AccountTotal struct {
	Account  domain.Account
	Currency domain.Currency
	// Opening is the debits less the credits before the period, and the other two are the period's own.
	Opening, Debits, Credits *big.Int
}

// Closing is the debits less the credits at the period's end.
func (t AccountTotal) Closing() *big.Int {
	closing := new(big.Int).Add(t.Opening, t.Debits)
	return closing.Sub(closing, t.Credits)
}

// Activity is how often one type of event happened in an hour, and for how much.
type Activity struct {
	Hour     time.Time
	Type     domain.EventType
	Currency domain.Currency
	Count    int64
	// Minor is for charts: it is not exact above 2^53.
	Minor float64
}

// MaxCounted is where a backlog's counts stop, so that counting stays quick when things are at their worst.
const MaxCounted = 100_000

// Backlog is the work that waits, for workers and for people.
type Backlog struct {
	// Reconciled says how far each provider is reconciled.
	Reconciled []reconcile.Progress
	Queues     []QueueBacklog
	OpenCases  map[domain.CaseKind]int
	Held       int
	// OldestUnknown is the age of the oldest transfer that is sending.
	OldestUnknown time.Duration
	// Restores counts the times that the database was found to be a copy.
	Restores int
	// OldestPending is the age of the oldest transfer that has yet to be sent.
	OldestPending time.Duration
	// ShardsDown counts the shards that do not answer. The other figures leave those out.
	ShardsDown int
}

// QueueBacklog is the state of one queue that has tasks.
type QueueBacklog struct {
	Queue domain.Queue
	Depth int
	// Age is how long the oldest task has been due.
	Age time.Duration
}
