// Package e2e_test tests the promises of the whole service, over HTTP and on a real PostgreSQL.
package e2e_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/apptest"
)

func TestMain(m *testing.M) { os.Exit(apptest.Main(m)) }

type (
	object   = apptest.Object
	response = apptest.Response
)

const (
	noWorkers = "--workers=0"

	// Parts of policy files.
	noLimits = "tiers: {standard: {'*': {}}}\n"
	nairaFee = noLimits + "fees: {NGN: {fixedMinor: 10}}\n"
)

// fleet is the instances of one installation.
type fleet []*apptest.Instance

func startTwo(in *apptest.Installation, flags ...string) fleet {
	return fleet{in.Start(flags...), in.Start(flags...)}
}

// at takes the instances in turn, as a load balancer does.
func (f fleet) at(i int) *apptest.Instance { return f[i%len(f)] }

// onOneAndTwo runs a test with one instance, and again with two on one database.
func onOneAndTwo(t *testing.T, test func(t *testing.T, start func(flags ...string) fleet)) {
	t.Parallel()
	t.Run("one instance", func(t *testing.T) {
		t.Parallel()
		test(t, func(flags ...string) fleet { return fleet{apptest.Serve(t, flags...)} })
	})
	t.Run("two instances", func(t *testing.T) {
		t.Parallel()
		test(t, func(flags ...string) fleet { return startTwo(apptest.Install(t), flags...) })
	})
}

// sendMany makes n transfers of one amount, and returns their ids.
func sendMany(t *testing.T, w apptest.Wallet, n int, minor int64) []string {
	t.Helper()
	var ids []string
	for len(ids) < n {
		ids = append(ids, apptest.Together(t, min(n-len(ids), 50), func(int) string { return w.Sent(minor) })...)
	}
	return ids
}

func policy(t *testing.T, yaml string) (flag string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.yaml")
	if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	return "--policy-file=" + path
}

// changeTriggers runs statements that put a trigger on a customers' table, which Citus refuses by default.
func changeTriggers(t *testing.T, in *apptest.Installation, statements ...string) {
	t.Helper()
	conn := in.Connect()
	for _, statement := range append([]string{`SET citus.enable_unsafe_triggers = on`}, statements...) {
		_, err := conn.Exec(t.Context(), statement)
		equal(t, statement, err, nil)
	}
}

// moveTime adds an interval to a column. Citus allows that only for a time with no zone.
func moveTime(in *apptest.Installation, table, column, interval string) {
	in.SQL(fmt.Sprintf(`UPDATE %s SET %s = timezone('UTC', timezone('UTC', %[2]s) + %s)`, table, column, interval))
}

// stickSends makes each send stop in the middle of its transaction, until release.
func stickSends(t *testing.T, in *apptest.Installation) (awaitStuck, release func()) {
	t.Helper()
	changeTriggers(t, in, `CREATE FUNCTION stick() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0
			AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END $$`,
		`CREATE TRIGGER stick AFTER INSERT ON transfers FOR EACH ROW EXECUTE FUNCTION stick()`)
	holders := in.ConnectToEachNode()
	for _, holder := range holders {
		_, err := holder.Exec(t.Context(), `SELECT pg_advisory_lock(1)`)
		equal(t, "error", err, nil)
	}
	blocksASend := func(holder *pgx.Conn) (stuck bool) {
		const blocking = `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))`
		equal(t, "error", holder.QueryRow(t.Context(), blocking).Scan(&stuck), nil)
		return stuck
	}
	awaitStuck = func() {
		apptest.Await(t, "a send is stuck", func() bool { return slices.ContainsFunc(holders, blocksASend) })
	}
	return awaitStuck, func() {
		for _, holder := range holders {
			_ = holder.Close(context.Background())
		}
	}
}

// meanwhile starts a call, and returns the way to wait for its result.
func meanwhile[R any](t *testing.T, call func() R) (wait func() R) {
	var result R
	var running sync.WaitGroup
	running.Go(func() { result = call() })
	t.Cleanup(running.Wait)
	return func() R {
		if running.Wait(); t.Failed() {
			t.FailNow()
		}
		return result
	}
}

func count(in *apptest.Installation, rows string) (n int) {
	in.SQL(`SELECT count(*) FROM `+rows, &n)
	return n
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in: %s", part, text)
		}
	}
}

// column is one member of each object.
func column(objects []object, path string) []string {
	var texts []string
	for _, o := range objects {
		texts = append(texts, o.Text(path))
	}
	return texts
}

// outcomes counts answers by their problem's code, with "" for success.
func outcomes(answers []response) map[string]int {
	counts := map[string]int{}
	for _, answer := range answers {
		counts[answer.Text("error")]++
	}
	return counts
}

// awaitCase waits for an open case of the kind, which must be the only one open.
func awaitCase(t *testing.T, api *apptest.Instance, kind string) object {
	t.Helper()
	var open []object
	apptest.Await(t, "a case opens", func() bool {
		open = api.All("/v1/cases")
		return len(open) > 0
	})
	equal(t, "open cases", column(open, "kind"), []string{kind})
	return open[0]
}

func resolve(api *apptest.Instance, c object, action string) response {
	return api.Post("/v1/cases/"+c.ID()+"/resolve", object{"action": action, "reason": "ticket 17"})
}

// operate takes an action that needs only a reason, and must succeed.
func operate(api *apptest.Instance, path string) response {
	return api.Post(path, object{"reason": "ticket 17"}).Want(http.StatusOK)
}
