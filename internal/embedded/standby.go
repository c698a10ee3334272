package embedded

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/jackc/pgx/v5"
)

// StartStandby starts a read-only copy in options.Dir that streams from s, with the programs and
// settings of s unless options say otherwise. Replication is asynchronous until
// synchronous_standby_names is set on s.
func (s *Server) StartStandby(ctx context.Context, options Options) (*Server, error) {
	if options.Dir == "" {
		return nil, errors.New("no directory was given for the standby's data")
	}
	if err := s.copyTo(ctx, options.Dir, "--write-recovery-conf"); err != nil {
		return nil, err
	}
	if options.BinDir == "" {
		options.BinDir = s.BinDir()
	}
	settings := map[string]string{}
	maps.Copy(settings, s.options.Settings)
	maps.Copy(settings, options.Settings)
	options.Settings, options.sharedPassword = settings, s.options.sharedPassword
	return Start(ctx, options)
}

// Promote turns a standby into a primary, and returns once it accepts writes.
func (s *Server) Promote(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, s.URL())
	if err != nil {
		return fmt.Errorf("promote the standby: %w", err)
	}
	defer conn.Close(ctx)
	var promoted bool
	if err := conn.QueryRow(ctx, "SELECT pg_promote()").Scan(&promoted); err != nil {
		return fmt.Errorf("promote the standby: %w", err)
	}
	if !promoted {
		return errors.New("promote the standby: it is still recovering after a minute")
	}
	return nil
}

func (s *Server) copyTo(ctx context.Context, dir string, flags ...string) error {
	c, err := openCluster(ctx, dir)
	if err != nil {
		return err
	}
	defer c.close()
	major, err := c.majorVersion()
	if err != nil {
		return err
	}
	if major != anyMajor {
		return fmt.Errorf("%s already holds a database", dir)
	}
	cmd := c.command(ctx, s.BinDir(), "pg_basebackup",
		append(flags, "--pgdata", c.ownerPath(stagingDir), "--checkpoint", "fast", "--no-password")...)
	cmd.Env = append(cmd.Env, s.clientEnvironment()...)
	return c.populate(s.password, cmd)
}
