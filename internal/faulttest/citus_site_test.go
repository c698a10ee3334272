//go:build citus

package faulttest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/sendonce/sendonce/internal/embedded"
)

const (
	citusDatabase = "sendonce"
	citusShards   = 4
)

// citusSite is a site on a coordinator and two workers of the test's own.
type citusSite struct {
	*site
	*embedded.Citus
	// dir outlasts the servers.
	dir string
}

// startCitus returns a cluster with an empty database, and no site yet.
func startCitus(t *testing.T, settings map[string]string) citusSite {
	t.Parallel()
	dir := t.TempDir()
	citus, err := embedded.StartCitus(t.Context(), embedded.Options{Dir: dir, Settings: settings}, 2)
	check(t, err)
	t.Cleanup(func() { check(t, citus.Crash()) })
	check(t, citus.CreateDatabase(t.Context(), citusDatabase))
	return citusSite{Citus: citus, dir: dir}
}

// undistributed returns a site whose tables are all still on the coordinator.
func undistributed(t *testing.T, settings map[string]string) citusSite {
	s := startCitus(t, settings)
	url := s.Coordinator.DatabaseURL(citusDatabase)
	s.site = install(t, url, url)
	return s
}

func distributed(t *testing.T, settings map[string]string) citusSite {
	s := undistributed(t, settings)
	s.distribute()
	return s
}

func (s citusSite) distribute() {
	s.t.Helper()
	check(s.t, s.Distribute(s.t.Context(), citusShards, true))
}

// workerOf returns the index of the worker that has a customer's rows.
func (s citusSite) workerOf(customer string) int {
	s.t.Helper()
	shard := s.count(fmt.Sprintf(`generate_series(1, (SELECT shard FROM customers WHERE id = '%s'))`, customer))
	return slices.IndexFunc(s.Workers, func(worker *embedded.Server) bool {
		return s.count(fmt.Sprintf(`pg_dist_shard_placement WHERE nodeport = %d
			AND shardid = get_shard_id_for_distribution_column('customers', %d)`, worker.Port(), shard)) > 0
	})
}

// openOnEachWorker opens customers until each worker has one, and returns those in the workers' order.
func (s citusSite) openOnEachWorker(api *instance) []string {
	s.t.Helper()
	const enough = 100
	customers := make([]string, len(s.Workers))
	for n := 0; slices.Contains(customers, ""); n++ {
		if n == enough {
			s.t.Fatalf("%d customers left a worker with none", n)
		}
		id := fmt.Sprint("customer-", n)
		api.open(id)
		customers[s.workerOf(id)] = id
	}
	return customers
}
