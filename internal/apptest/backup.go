package apptest

import (
	"path/filepath"

	"github.com/sendonce/sendonce/internal/pgtest"
)

// BackUp copies the database. The restore puts the copy in its place, whether or not instances are running.
func (in *Installation) BackUp() (restore func()) {
	in.t.Helper()
	if in.OnCitus() {
		// A dump of a cluster would come back undistributed.
		return pgtest.BackUpCitusDatabase(in.t, in.DatabaseURL)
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
