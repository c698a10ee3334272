// Package apptest runs the whole service inside a test, so that the race detector sees it: the real
// command line, HTTP on loopback and a real PostgreSQL. Every test ends with `sendonce verify`.
// A package that uses it needs:
//
//	func TestMain(m *testing.M) { os.Exit(apptest.Main(m)) }
//
// An installation has four shards on one plain PostgreSQL. SENDONCE_TEST_SHARDS sets another number, and
// SENDONCE_TEST_CITUS=1 puts them on a coordinator and two workers from the programs in SENDONCE_POSTGRES_BIN.
package apptest

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sendonce/sendonce/cmd/wiring"
	"github.com/sendonce/sendonce/internal/pgtest"
)

// Main runs the tests and returns their exit code.
func Main(m *testing.M) int {
	if err := chooseLayout(); err != nil {
		fmt.Fprintln(os.Stderr, "apptest:", err)
		return 1
	}
	// The developer's own settings could name a real provider. The choice of PostgreSQL must stay.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SENDONCE_") && name != "SENDONCE_POSTGRES_BIN" {
			_ = os.Unsetenv(name)
		}
	}
	// These tests mostly wait for timers, so more run at once than there are cores. Eight, with two
	// instances each, fit the server's connections.
	_ = flag.Set("test.parallel", "8")
	return pgtest.Main(m)
}

// Installation is one migrated database, on which any number of instances may run.
type Installation struct {
	DatabaseURL string
	// Secret is that of an API key named "test" with every scope.
	Secret string
	// Flags are given to every command, such as a --data-key.
	Flags []string

	t testing.TB
	// nodes has the database's URL on each server.
	nodes   []string
	options []wiring.Option
	faults  *Faults
}

// Install makes an installation on a new database. Every command is run with the options.
func Install(t testing.TB, options ...wiring.Option) *Installation {
	t.Helper()
	return InstallWith(t, nil, options...)
}

// InstallWith is [Install] with flags for every command.
func InstallWith(t testing.TB, flags []string, options ...wiring.Option) *Installation {
	t.Helper()
	if flags == nil {
		in := newInstallation(t, copyOfLayout(t), nil, options)
		in.SQL(notACopy)
		return in.open()
	}
	in := newInstallation(t, chosen.NewDatabase(t), flags, options)
	in.MustRun("migrate")
	in.Distribute(chosen)
	return in.open()
}

// InstallOn makes an installation of one shard on the test's own database, which must be up when the test ends.
func InstallOn(t testing.TB, databaseURL string, options ...wiring.Option) *Installation {
	t.Helper()
	in := newInstallation(t, []string{databaseURL}, nil, options)
	in.MustRun("migrate")
	return in.open()
}

func newInstallation(t testing.TB, nodes, flags []string, options []wiring.Option) *Installation {
	return &Installation{DatabaseURL: nodes[0], Flags: flags, t: t, nodes: nodes, options: options, faults: WatchFaults(t)}
}

// open makes the API key, and has the books verified when the test ends.
func (in *Installation) open() *Installation {
	in.t.Helper()
	in.Secret = in.CreateKey("test", "read,write,operate,comply,treasury")
	in.t.Cleanup(func() { in.MustRun("verify") })
	return in
}

// Exit is how a command ended.
type Exit struct {
	Code           int
	Stdout, Stderr string
}

// Run runs a command line to its end. A server that does start is stopped after [Patience].
func Run(args []string, options ...wiring.Option) Exit {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	code := wiring.Run(ctx, args, &stdout, &stderr, options...)
	return Exit{Code: code, Stdout: stdout.String(), Stderr: stderr.String()}
}

// Run runs a command on the installation's database.
func (in *Installation) Run(args ...string) Exit {
	return Run(slices.Concat(args, []string{"--database-url", in.DatabaseURL}, in.Flags), in.options...)
}

// MustRun runs a command that has to succeed, and returns what it printed.
func (in *Installation) MustRun(args ...string) string {
	in.t.Helper()
	exit := in.Run(args...)
	if exit.Code != 0 {
		in.t.Fatalf("sendonce %s: exit %d\n%s%s", args[0], exit.Code, exit.Stdout, exit.Stderr)
	}
	return strings.TrimSpace(exit.Stdout)
}

// CreateKey returns the secret of a new API key with scopes such as "read,write".
func (in *Installation) CreateKey(name, scopes string) string {
	in.t.Helper()
	return in.MustRun("keys", "create", "--name", name, "--scope", scopes)
}
