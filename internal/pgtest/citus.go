package pgtest

import (
	"context"
	"errors"
	"os"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sendonce/sendonce/internal/embedded"
)

// NewCitusDatabase is [NewDatabase] on a Citus coordinator and two workers. It returns the database's
// URL on each, the coordinator's first. SENDONCE_POSTGRES_BIN must name a PostgreSQL that has Citus.
func NewCitusDatabase(t testing.TB) (urls []string) {
	t.Helper()
	return newOnCitus(t, func(ctx context.Context, name string) error { return shared.citus.CreateDatabase(ctx, name) })
}

// CitusTemplate returns a function like [NewCitusDatabase] whose databases are copies of one, which is filled at the first call.
func CitusTemplate(fill func(url string) error) func(testing.TB) []string {
	template := sync.OnceValues(func() (string, error) {
		name := shared.nextName()
		return name, patiently(func(ctx context.Context) error {
			if err := shared.citus.CreateDatabase(ctx, name); err != nil {
				return err
			}
			return errors.Join(fill(shared.citus.Coordinator.DatabaseURL(name)), shared.citus.SetOpen(ctx, name, false))
		})
	})
	return func(t testing.TB) []string {
		t.Helper()
		return newOnCitus(t, func(ctx context.Context, name string) error {
			from, err := template()
			if err != nil {
				return err
			}
			return shared.citus.CopyDatabase(ctx, from, name)
		})
	}
}

// BackUpCitusDatabase copies a database on every node, which ends its connections. The restore puts the copies in its place.
func BackUpCitusDatabase(t testing.TB, url string) (restore func()) {
	t.Helper()
	config, err := pgconn.ParseConfig(url)
	check(t, err)
	citus, name, backup := shared.citus, config.Database, shared.nextName()
	check(t, patiently(func(ctx context.Context) error {
		return errors.Join(citus.SetOpen(ctx, name, false), citus.CopyDatabase(ctx, name, backup), citus.SetOpen(ctx, name, true))
	}))
	return func() {
		t.Helper()
		check(t, patiently(func(ctx context.Context) error {
			return errors.Join(citus.DropDatabase(ctx, name), citus.CopyDatabase(ctx, backup, name), citus.DropDatabase(ctx, backup))
		}))
	}
}

func newOnCitus(t testing.TB, create func(ctx context.Context, name string) error) (urls []string) {
	t.Helper()
	check(t, running(t).startCitus())
	name := shared.nextName()
	check(t, patiently(func(ctx context.Context) error { return create(ctx, name) }))
	t.Cleanup(func() {
		check(t, patiently(func(ctx context.Context) error { return shared.citus.DropDatabase(ctx, name) }))
	})
	for _, node := range shared.citus.Nodes() {
		urls = append(urls, node.DatabaseURL(name))
	}
	return urls
}

func patiently(step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return step(ctx)
}

func (s *testServer) openCitus() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if s.citusDir, err = os.MkdirTemp("", "sendonce-pgtest-"); err != nil {
		return err
	}
	// A query across shards can take several connections to each worker.
	s.citus, err = embedded.StartCitus(ctx, embedded.Options{Dir: s.citusDir, Settings: map[string]string{"max_connections": "800"}}, 2)
	return err
}
