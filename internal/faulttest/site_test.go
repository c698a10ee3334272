package faulttest

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/apptest"
	"github.com/sendonce/sendonce/internal/embedded"
	"github.com/sendonce/sendonce/internal/faultproxy"
	"github.com/sendonce/sendonce/internal/pgtest"
	"github.com/sendonce/sendonce/internal/rig"
)

// site is one installation. Its DatabaseURL is the way that instances started from now on reach the database.
type site struct {
	rig.Rig
	t    *testing.T
	bank *bank
	key  string
	// direct reaches the database with no proxy or pooler between.
	direct string
	faults *apptest.Faults
}

func newSite(t *testing.T) *site {
	url := pgtest.NewDatabase(t)
	return install(t, url, url)
}

// install migrates the database at url and makes a key. The books are verified when the test ends.
func install(t *testing.T, url, direct string) *site {
	s := &site{Rig: program(t, url), t: t, bank: deduplicatingBank(t), direct: direct, faults: apptest.WatchFaults(t)}
	check(t, s.Migrate(t.Context()))
	var err error
	s.key, err = s.CreateKey(t.Context(), "test", "read", "write", "operate", "comply")
	check(t, err)
	t.Cleanup(func() { check(t, s.Verify(context.Background())) })
	return s
}

// injectsFault declares a fault. Until then, a call that gets 409, 503 or no answer fails the test.
func (s *site) injectsFault(fault string) { s.faults.Inject(fault) }

func program(t *testing.T, url string) rig.Rig {
	self, err := os.Executable()
	check(t, err)
	return rig.Rig{Binary: self, DatabaseURL: url}
}

var apiOnly = rig.Settings{"SENDONCE_WORKERS": "0"}

// serve starts an instance, which must stop in good order when the test ends.
func (s *site) serve(changes ...rig.Settings) *instance {
	settings := maps.Clone(s.bank.settings)
	for _, change := range changes {
		maps.Copy(settings, change)
	}
	service, err := s.Serve(context.Background(), filepath.Join(s.t.TempDir(), "log"), settings)
	check(s.t, err)
	i := newInstance(s, service)
	s.t.Cleanup(i.stop)
	return i
}

// proxy puts a faulty network before the database.
func (s *site) proxy() *faultproxy.Proxy {
	proxy, err := faultproxy.Start(s.direct)
	check(s.t, err)
	s.DatabaseURL = proxy.URL()
	s.t.Cleanup(func() {
		proxy.Close()
		s.DatabaseURL = s.direct
	})
	return proxy
}

// session runs sql on a connection of the test's own, which keeps any transaction that sql leaves open.
func (s *site) session(sql string) (end func()) {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.direct)
	check(s.t, err)
	end = func() { _ = conn.Close(context.Background()) }
	s.t.Cleanup(end)
	_, err = conn.Exec(s.t.Context(), sql)
	check(s.t, err)
	return end
}

func (s *site) exec(sql string) {
	s.t.Helper()
	s.session(sql)()
}

// count counts the rows that follow FROM.
func (s *site) count(from string) (n int) {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.direct)
	check(s.t, err)
	defer conn.Close(s.t.Context())
	check(s.t, conn.QueryRow(s.t.Context(), `SELECT count(*) FROM `+from).Scan(&n))
	return n
}

// backends counts the database's sessions that meet a condition.
func (s *site) backends(condition string) int {
	s.t.Helper()
	return s.count(`pg_stat_activity WHERE datname = current_database() AND ` + condition)
}

// backUp dumps the database. The restore loads that into an empty one, and moves the site there.
func (s *site) backUp() (restore func()) {
	run := func(program string, args ...string) {
		if output, err := pgtest.Server(s.t).Command(s.t.Context(), program, args...).CombinedOutput(); err != nil {
			s.t.Fatalf("%s: %v\n%s", program, err, output)
		}
	}
	dump := filepath.Join(s.t.TempDir(), "dump")
	run("pg_dump", "--format=custom", "--file", dump, s.direct)
	return func() {
		check(s.t, s.Verify(s.t.Context()))
		old, restored := s.direct, pgtest.NewDatabase(s.t)
		run("pg_restore", "--single-transaction", "--dbname", restored, dump)
		s.direct, s.DatabaseURL = restored, restored
		s.t.Cleanup(func() {
			defer func() { s.DatabaseURL = old }() // The restored database is dropped first.
			check(s.t, s.Verify(context.Background()))
		})
	}
}

// replicated starts a primary and a standby of the test's own.
func replicated(t *testing.T) (primary, standby *embedded.Server) {
	primary, err := embedded.Start(t.Context(), embedded.Options{Dir: t.TempDir()})
	check(t, err)
	t.Cleanup(func() { check(t, primary.Crash()) })
	standby, err = primary.StartStandby(t.Context(), embedded.Options{Dir: t.TempDir()})
	check(t, err)
	t.Cleanup(func() { check(t, standby.Crash()) })
	return primary, standby
}

// makeSynchronous has every commit wait for the standby.
func (s *site) makeSynchronous() {
	s.exec(`ALTER SYSTEM SET synchronous_standby_names = '*'`)
	s.exec(`SELECT pg_reload_conf()`)
	eventually(s.t, "the standby is synchronous", func() bool { return s.count(`pg_stat_replication WHERE sync_state = 'sync'`) == 1 })
}
