package apptest

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/sendonce/sendonce/internal/pgtest"
	"github.com/sendonce/sendonce/internal/rig"
)

// Layout says where an installation's rows are.
type Layout struct {
	Shards int
	// Citus puts the shards on two workers. Without it, they are all on one plain PostgreSQL.
	Citus bool
}

// chosen is the layout of [Install].
var chosen = Layout{Shards: 4}

func chooseLayout() (err error) {
	if chosen.Shards, err = strconv.Atoi(cmp.Or(os.Getenv("SENDONCE_TEST_SHARDS"), strconv.Itoa(chosen.Shards))); err != nil {
		return fmt.Errorf("SENDONCE_TEST_SHARDS must be a number: %w", err)
	}
	if chosen.Citus, err = strconv.ParseBool(cmp.Or(os.Getenv("SENDONCE_TEST_CITUS"), "0")); err != nil {
		return fmt.Errorf("SENDONCE_TEST_CITUS must be 1 or 0: %w", err)
	}
	return nil
}

// These spare each test the time that it takes to migrate and distribute.
var (
	copyOnCitus     = pgtest.CitusTemplate(layOut)
	copyOnOneServer = pgtest.Template(layOut)
)

func layOut(url string) error {
	commands := [][]string{{"migrate"}}
	if chosen != (Layout{Shards: 1}) {
		commands = append(commands, rig.DistributeArgs(chosen.Shards, chosen.Citus))
	}
	for _, args := range commands {
		if exit := Run(append(args, "--database-url", url)); exit.Code != 0 {
			return fmt.Errorf("sendonce %s: %s%s", args[0], exit.Stdout, exit.Stderr)
		}
	}
	return nil
}

// copyOfLayout returns the URL, on each node, of a database that has the chosen layout.
func copyOfLayout(t testing.TB) (nodes []string) {
	t.Helper()
	if chosen.Citus {
		return copyOnCitus(t)
	}
	return []string{copyOnOneServer(t)}
}

// notACopy makes a copied database a new installation, which the service would otherwise take for a restored one.
const notACopy = `UPDATE installation SET installation_id = gen_random_uuid(), upgraded_at = now();
	UPDATE restores SET lineage = lineage(), lost_from = now(); DELETE FROM workers`

// NewDatabase returns an empty database's URL on each node, the one for the service first.
func (l Layout) NewDatabase(t testing.TB) (nodes []string) {
	t.Helper()
	if l.Citus {
		return pgtest.NewCitusDatabase(t)
	}
	return []string{pgtest.NewDatabase(t)}
}

// OnCitus reports whether [Install] made the installation on a cluster.
func (in *Installation) OnCitus() bool { return len(in.nodes) > 1 }

// Distribute gives a stopped installation the layout. Its database must come from [Layout.NewDatabase].
func (in *Installation) Distribute(l Layout) {
	in.t.Helper()
	if l != (Layout{Shards: 1}) {
		in.MustRun(rig.DistributeArgs(l.Shards, l.Citus)...)
	}
}
