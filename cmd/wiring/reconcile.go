package wiring

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/sendonce/sendonce/adapters/postgres"
	"github.com/sendonce/sendonce/app"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/adapters/statement"
	"github.com/sendonce/sendonce/ports"
)

type reconcileCommand struct {
	database
	Provider domain.ProviderName `required:"" help:"Whose records to compare."`
	From     string              `required:"" placeholder:"DATE" help:"The first day, such as 2027-01-01, or an RFC 3339 time."`
	To       string              `required:"" placeholder:"DATE" help:"The last day, which is included, or an RFC 3339 time, which is not."`
	Zone     string              `help:"The time zone of those days and of the file's times, such as Africa/Lagos. By default, the business day's."`
	File     string              `placeholder:"PATH" help:"A CSV or .xlsx statement. Without one, the provider is asked for its listing."`
	Out      string              `placeholder:"PATH" help:"Write every line's result here, as CSV."`
	Grace    time.Duration       `default:"15m" help:"How long after a send the provider may date it."`
	DryRun   bool                `help:"Change nothing: repair nothing, open no review cases and record no run."`
	MaxCases int                 `default:"10000" help:"With more breaks than this, open no cases: the file or the period is probably wrong."`

	Format statement.Format `embed:"" group:"Where the file is ambiguous"`
	kong.Plugins
}

func (c *reconcileCommand) Run(ctx context.Context, p *program) error {
	if p.providers[c.Provider] == nil {
		return fmt.Errorf("--provider must be one of %v", slices.Sorted(maps.Keys(p.providers)))
	}
	if c.Grace < 0 {
		return errors.New("--grace must be 0 or more")
	}
	if os.Getenv("GOGC") == "" {
		// The statement is held in memory, so the server's roomy setting would multiply it.
		defer debug.SetGCPercent(debug.SetGCPercent(15))
	}
	return c.with(ctx, func(store *postgres.Store) error {
		period, err := c.period(ctx, store)
		if err != nil {
			return err
		}
		found, err := newFindings(c, p.stderr)
		if err != nil {
			return err
		}
		defer found.discard()
		service := &app.Service{
			UnitOfWork: postgres.NewUnitOfWork(store, ports.Unmonitored{}), Directory: store, ReconciliationBook: store, RestoreBook: store,
			Installation: store.Installation(), Policy: &domain.Policy{}, Timing: domain.Timing{CallTimeout: 15 * time.Second, ReviewAfter: time.Hour},
		}
		ask := app.Reconciliation{
			Provider: c.Provider, Actor: app.ReconcileActor, Period: period, Grace: c.Grace, DryRun: c.DryRun, MaxCases: c.MaxCases, Found: found.add,
		}
		var run app.Reconciled
		if c.File != "" {
			run, err = c.withFile(ctx, p, service, ask, found)
		} else {
			run, err = c.withListing(ctx, p, service, store, ask)
		}
		return c.conclude(p, found, run, err)
	})
}

// calendar is the installation's, unless --zone names another.
func (c *reconcileCommand) calendar(ctx context.Context, store *postgres.Store) (domain.Calendar, error) {
	if c.Zone == "" {
		return store.Calendar(ctx)
	}
	zone, err := loadZone(c.Zone)
	if err != nil {
		return nil, fmt.Errorf("--zone %w", err)
	}
	return domain.Calendar{{Zone: zone}}, nil
}

func (c *reconcileCommand) period(ctx context.Context, store *postgres.Store) (ports.Period, error) {
	calendar, err := c.calendar(ctx, store)
	if err != nil {
		return ports.Period{}, err
	}
	bound := func(flag, text string, days int) (time.Time, error) {
		if day, err := time.Parse(time.DateOnly, text); err == nil {
			return calendar.In(calendar.Start(day.AddDate(0, 0, days))), nil
		}
		if at, err := time.Parse(time.RFC3339, text); err == nil {
			return calendar.In(at), nil
		}
		return time.Time{}, fmt.Errorf("%s %q must be like 2027-01-31 or 2027-01-31T14:00:00Z", flag, text)
	}
	from, badFrom := bound("--from", c.From, 0)
	to, badTo := bound("--to", c.To, 1)
	if err = errors.Join(badFrom, badTo); err == nil && !from.Before(to) {
		err = errors.New("--from must come before --to")
	}
	return ports.Period{From: from, To: to}, err
}

func (c *reconcileCommand) withListing(ctx context.Context, p *program, service *app.Service, store *postgres.Store, ask app.Reconciliation) (app.Reconciled, error) {
	adapter, err := p.openProvider(c.Provider)
	if err != nil {
		return app.Reconciled{}, err
	}
	service.Providers = map[domain.ProviderName]ports.Provider{c.Provider: adapter}
	if !service.HasListing(c.Provider) {
		return app.Reconciled{}, fmt.Errorf("%s lists no payouts: give its statement with --file", c.Provider)
	}
	if err := p.checkIdentityOnce(ctx, service, store); err != nil {
		return app.Reconciled{}, err
	}
	return service.ReconcileListing(ctx, ask)
}

func (c *reconcileCommand) withFile(ctx context.Context, p *program, service *app.Service, ask app.Reconciliation, found *findings) (app.Reconciled, error) {
	file, err := os.Open(c.File)
	if err != nil {
		return app.Reconciled{}, fmt.Errorf("--file: %w", err)
	}
	defer func() { _ = file.Close() }()
	reader, err := statement.Open(file, c.Format, ask.Period)
	if err != nil {
		return app.Reconciled{}, fmt.Errorf("%s: %w", c.File, err)
	}
	defer func() { _ = reader.Close() }()
	_, _ = fmt.Fprintln(p.stderr, "Columns:", reader.Columns())
	return service.ReconcileFile(ctx, ask, found.reading(reader.Lines(found.skip)))
}

// conclude prints the result of a run that compared everything, and fails unless the period is clean.
func (c *reconcileCommand) conclude(p *program, found *findings, run app.Reconciled, failure error) error {
	tooMany, misdated := errors.Is(failure, app.ErrTooManyBreaks), errors.Is(failure, app.ErrNothingInPeriod)
	if failure != nil && !tooMany && !misdated {
		return failure
	}
	if err := found.finish(); err != nil {
		return err
	}
	p.printf("Payouts of %s from %s up to %s\n", c.Provider, run.From.Format(time.RFC3339), run.To.Format(time.RFC3339))
	found.summarize(p, run)
	breaks := fmt.Sprintf("breaks found: %d", run.Breaks())
	switch {
	case misdated:
		return fmt.Errorf("%w: check --from, --to and --dates", failure)
	case run.Breaks() == 0:
		p.printf("No breaks.\n")
		return nil
	case c.DryRun:
		return errors.New(breaks + "; a dry run opens no cases")
	case tooMany:
		return errors.New(breaks + "; no cases were opened: check the statement and the period, then raise --max-cases")
	}
	p.printf("Review cases opened: %d. Raised before: %d.\n", run.Opened, run.Breaks()-run.Opened)
	return errors.New(breaks)
}
