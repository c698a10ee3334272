//go:build citus

package faulttest

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// withOwnRole serves as the role that docs/scaling.md makes, which is no superuser and owns no table.
func withOwnRole(t *testing.T) citusSite {
	s := startCitus(t, nil)
	page, err := os.ReadFile("../../docs/scaling.md")
	check(t, err)
	grants := regexp.MustCompile("(?s)```sql\n([^`]*GRANT[^`]*)```").FindSubmatch(page)
	if grants == nil {
		t.Fatal("docs/scaling.md has no block of SQL with grants")
	}
	superuser := s.Coordinator.DatabaseURL(citusDatabase)
	address, err := url.Parse(superuser)
	check(t, err)
	password, _ := address.User.Password()
	s.site = install(t, superuser, superuser)
	check(t, s.Coordinator.Exec(t.Context(), citusDatabase, string(grants[1]), `ALTER ROLE sendonce PASSWORD '`+password+`'`))
	address.User = url.UserPassword("sendonce", password)
	s.distribute()
	s.DatabaseURL = address.String()
	return s
}

func TestTheServiceRunsOnAClusterWithTheManualsGrants(t *testing.T) {
	s := withOwnRole(t)
	api := s.serve()
	customers := s.openOnEachWorker(api)
	payer, payee := customers[0], customers[1]

	api.expectPaidOnce(api.send(payer, "k").ID, api.send(payee, "k").ID)
	api.sendToWallet(payer, payee)
	api.get("/v1/events", "")
	api.get("/v1/trial-balance", "")
	api.post(http.StatusCreated, "/v1/customers", "", "leaver", `{"id":"leaver"}`)
	for _, step := range []string{"close", "erase"} {
		api.post(http.StatusOK, "/v1/customers/leaver/"+step, "", step, `{"reason":"they asked"}`)
	}

	api.expectDebits(payer, 2)
	api.expectDebits(payee, 0)
	s.expectRestores(0)
}

// Citus makes a moved shard anew, so its privileges are tried after a move.
func TestAClustersLedgerRefusesChangesFromTheServicesRole(t *testing.T) {
	s := withOwnRole(t)
	api := s.serve()
	customers := s.openOnEachWorker(api)
	api.expectPaidOnce(api.send(customers[0], "k").ID)
	third, err := s.StartWorker(t.Context())
	check(t, err)
	check(t, s.Join(t.Context(), citusDatabase, third))
	check(t, s.Drain(t.Context(), citusDatabase, s.Workers[0]))
	s.injectsFault("shards have moved")
	api.expectPaidOnce(api.send(customers[0], "after").ID)
	entries := s.count(`entries WHERE amount > 1`)

	// A worker can be queried directly too.
	for _, node := range s.Nodes() {
		address, err := url.Parse(s.DatabaseURL)
		check(t, err)
		address.Host = fmt.Sprint("127.0.0.1:", node.Port())
		service, err := pgx.Connect(t.Context(), address.String())
		check(t, err)
		for _, change := range []string{
			`UPDATE entries SET amount = 1`, `UPDATE entries SET amount = 1 WHERE shard = 0`, `DELETE FROM entries`, `TRUNCATE entries`,
			`UPDATE notes SET actor = 'another'`, `DELETE FROM notes`, `TRUNCATE notes`,
		} {
			if _, err := service.Exec(t.Context(), change); err == nil {
				t.Errorf("%s was allowed on port %d", change, node.Port())
			}
		}
		check(t, service.Close(t.Context()))
	}
	if err := s.Coordinator.Exec(t.Context(), citusDatabase, `DELETE FROM entries`); err == nil || !strings.Contains(err.Error(), "append-only") {
		t.Errorf("a superuser's delete gave %v", err)
	}
	if now := s.count(`entries WHERE amount > 1`); now != entries {
		t.Errorf("%d entries are left of %d", now, entries)
	}
}
