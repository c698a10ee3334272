package apptest

import (
	"fmt"
	"net/url"
	"path/filepath"

	"github.com/sendonce/sendonce/internal/pgtest"
)

// BackUp copies the database. The restore puts the copy in its place, whether or not instances are running.
func (in *Installation) BackUp() (restore func()) {
	in.t.Helper()
	if len(in.nodes) > 1 {
		return in.copyEachNode()
	}
	dump := filepath.Join(in.t.TempDir(), "dump")
	run := func(program string, args ...string) {
		if output, err := pgtest.Server(in.t).Command(in.t.Context(), program, args...).CombinedOutput(); err != nil {
			in.t.Fatalf("%s: %v\n%s", program, err, output)
		}
	}
	run("pg_dump", "--format=custom", "--file", dump, in.DatabaseURL)
	return func() { run("pg_restore", "--clean", "--single-transaction", "--dbname", in.DatabaseURL, dump) }
}

// copyEachNode backs a cluster up as its nodes' files, since a dump would come back undistributed. It ends open connections.
func (in *Installation) copyEachNode() (restore func()) {
	onEachNode := func(statements ...string) {
		for _, node := range in.nodes {
			address, err := url.Parse(node)
			if err != nil {
				in.t.Fatal(err)
			}
			name := address.Path[1:]
			address.Path = "/postgres"
			for _, statement := range statements {
				in.sqlOn(address.String(), fmt.Sprintf(statement, name))
			}
		}
	}
	onEachNode(`ALTER DATABASE %s ALLOW_CONNECTIONS false`,
		`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%s'`,
		`CREATE DATABASE %[1]s_copy TEMPLATE %[1]s`)
	onEachNode(`ALTER DATABASE %s ALLOW_CONNECTIONS true`)
	return func() {
		onEachNode(`DROP DATABASE %s WITH (FORCE)`)
		onEachNode(`ALTER DATABASE %[1]s_copy RENAME TO %[1]s`)
	}
}
