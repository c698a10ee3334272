package pgtest

import (
	"context"
	"os"
	"testing"

	"github.com/sendonce/sendonce/internal/embedded"
)

// NewCitusDatabase is [NewDatabase] on a Citus coordinator and two workers. It returns the database's
// URL on each, the coordinator's first. SENDONCE_POSTGRES_BIN must name a PostgreSQL that has Citus.
func NewCitusDatabase(t testing.TB) (urls []string) {
	t.Helper()
	check(t, running(t).startCitus())
	name := shared.nextName()
	do := func(step func(context.Context, string) error) {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		check(t, step(ctx, name))
	}
	do(shared.citus.CreateDatabase)
	t.Cleanup(func() { do(shared.citus.DropDatabase) })
	for _, node := range shared.citus.Nodes() {
		urls = append(urls, node.DatabaseURL(name))
	}
	return urls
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
