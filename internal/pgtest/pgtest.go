// Package pgtest gives each test an empty database on a real PostgreSQL server, with nothing
// started by hand. A package that uses it needs:
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/internal/embedded"
)

// patience bounds each step, with room for a first download.
const patience = 5 * time.Minute

// shared is the test binary's server; it is nil outside Main.
var shared *testServer

type testServer struct {
	// Each of these runs once.
	start, startCitus func() error

	dir, citusDir string
	server        *embedded.Server
	citus         *embedded.Citus
	admin         *pgxpool.Pool
	databases     atomic.Int64
}

func (s *testServer) nextName() string { return fmt.Sprintf("test_%d", s.databases.Add(1)) }

// Main runs the tests and returns their exit code. The server starts when a test first asks
// for a database, and is stopped and removed at the end.
func Main(m *testing.M) int {
	shared = &testServer{}
	shared.start, shared.startCitus = sync.OnceValue(shared.open), sync.OnceValue(shared.openCitus)
	code := m.Run()
	if err := shared.close(); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		return max(code, 1)
	}
	return code
}

// NewDatabase returns the URL of an empty database that is dropped when the test ends.
// Parallel tests may call it.
func NewDatabase(t testing.TB) string {
	t.Helper()
	return copyOf(t, "template0")
}

// Template returns a way to get copies of a database, which prepare fills when the first is asked for.
func Template(prepare func(url string) error) func(testing.TB) (url string) {
	var once sync.Once
	var name string
	var err error
	return func(t testing.TB) string {
		t.Helper()
		server := Server(t)
		once.Do(func() {
			name = shared.nextName()
			shared.exec(t, "CREATE DATABASE "+name+" TEMPLATE template0")
			err = prepare(server.DatabaseURL(name))
		})
		check(t, err)
		return copyOf(t, name)
	}
}

func copyOf(t testing.TB, template string) string {
	t.Helper()
	server := Server(t)
	name := shared.nextName()
	shared.exec(t, "CREATE DATABASE "+name+" TEMPLATE "+template)
	t.Cleanup(func() { shared.exec(t, "DROP DATABASE "+name+" WITH (FORCE)") })
	return server.DatabaseURL(name)
}

// Server returns the shared server, for its client programs. A test that stops, crashes or
// reconfigures a server starts its own with embedded.Start.
func Server(t testing.TB) *embedded.Server {
	t.Helper()
	check(t, running(t).start())
	return shared.server
}

func running(t testing.TB) *testServer {
	t.Helper()
	if shared == nil {
		t.Fatal("pgtest: the package's TestMain must call pgtest.Main")
	}
	return shared
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
}

func (s *testServer) open() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if s.dir, err = os.MkdirTemp("", "sendonce-pgtest-"); err != nil {
		return err
	}
	s.server, err = embedded.Start(ctx, embedded.Options{Dir: s.dir, Settings: map[string]string{"max_connections": "400"}})
	if err != nil {
		return err
	}
	s.admin, err = pgxpool.New(context.Background(), s.server.URL()+"&pool_max_conns=16")
	return err
}

func (s *testServer) exec(t testing.TB, statement string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if _, err := s.admin.Exec(ctx, statement); err != nil {
		t.Fatalf("pgtest: %s: %v", statement, err)
	}
}

func (s *testServer) close() (err error) {
	if s.admin != nil {
		s.admin.Close()
	}
	if s.server != nil {
		err = s.server.Crash() // The data is about to go, so a checkpoint would be wasted.
	}
	if s.citus != nil {
		err = errors.Join(err, s.citus.Crash())
	}
	return errors.Join(err, os.RemoveAll(s.dir), os.RemoveAll(s.citusDir))
}
