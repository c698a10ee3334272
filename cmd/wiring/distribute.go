package wiring

import (
	"context"
	"fmt"

	"github.com/sendonce/sendonce/adapters/postgres"
)

type distributeCommand struct {
	database
	Shards       int  `required:"" env:"-" placeholder:"N" help:"How many parts to deal the customers among, from 2 to 256. It is the most workers that can ever share the load, and cannot change."`
	WithoutCitus bool `hidden:"" env:"-"`
}

// Validate is called by kong.
func (c *distributeCommand) Validate() error {
	if c.Shards < 2 || c.Shards > postgres.MaxShards {
		return fmt.Errorf("--shards must be from 2 to %d", postgres.MaxShards)
	}
	return nil
}

func (c *distributeCommand) Run(ctx context.Context, p *program) error {
	if c.DatabaseURL == "" {
		return errNoDatabase
	}
	progress := p.progress()
	if err := postgres.Distribute(ctx, c.DatabaseURL, postgres.Distribution{Shards: c.Shards, WithoutCitus: c.WithoutCitus, Progress: progress}); err != nil {
		return err
	}
	p.printf("The installation has %d shards.\n", c.Shards)
	progress("checking the books")
	return (&verifyCommand{c.database}).Run(ctx, p)
}
