package wiring

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sendonce/sendonce/adapters/postgres"
	"github.com/sendonce/sendonce/internal/seal"
)

// database is the setting of every command that uses one.
type database struct {
	DatabaseURL string `placeholder:"URL" help:"PostgreSQL 15 to 18, such as postgres://user:password@host:5432/sendonce."`
	dataKey
}

var errNoDatabase = wrong("DATABASE_URL", errors.New("set it to a PostgreSQL URL, or try `sendonce dev`, which needs none"))

func (d database) open(ctx context.Context) (*postgres.Store, error) {
	if d.DatabaseURL == "" {
		return nil, errNoDatabase
	}
	keys, err := seal.Parse(d.DataKey)
	if err != nil {
		return nil, wrong("DATA_KEY", err)
	}
	store, err := postgres.Open(ctx, d.DatabaseURL, postgres.Sealing{Keys: keys, SealedOnly: d.SealedOnly})
	if errors.As(err, new(postgres.DataKeyError)) {
		return nil, wrong("DATA_KEY", err)
	}
	if err == nil {
		if err = store.CheckMove(ctx); err != nil {
			store.Close()
		}
	}
	return store, wrong("DATABASE_URL", err)
}

// with runs a short command on the store.
func (d database) with(ctx context.Context, use func(*postgres.Store) error) error {
	store, err := d.open(ctx)
	if err != nil {
		return err
	}
	defer store.Close()
	return use(store)
}

// progress returns a way to show each step of a long command, with the time since now.
func (p *program) progress() func(step string) {
	began := time.Now()
	return func(step string) {
		_, _ = fmt.Fprintf(p.stderr, "%6s  %s\n", time.Since(began).Round(time.Second), step)
	}
}

type migrateCommand struct{ database }

func (c *migrateCommand) Run(ctx context.Context, p *program) error {
	if c.DatabaseURL == "" {
		return errNoDatabase
	}
	applied, err := postgres.Migrate(ctx, c.DatabaseURL, p.progress())
	if err != nil {
		return wrong("DATABASE_URL", err)
	}
	p.printf("The schema is up to date. Migrations applied: %d.\n", applied)
	return nil
}

type verifyCommand struct{ database }

func (c *verifyCommand) Run(ctx context.Context, p *program) error {
	return c.with(ctx, func(store *postgres.Store) error {
		var breaks int
		err := store.Verify(ctx, func(problem string) {
			breaks++
			p.printf("%s\n", problem)
		})
		switch {
		case err != nil:
			return err
		case breaks > 0:
			return fmt.Errorf("the books are not sound; breaks found: %d", breaks)
		}
		p.printf("The books are sound.\n")
		return nil
	})
}
