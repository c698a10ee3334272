//go:build citus

package faulttest

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// withOwnRole installs, distributes and serves as the role that docs/scaling.md makes, which is no superuser.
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
	check(t, s.Coordinator.Exec(t.Context(), citusDatabase, string(grants[1]), `ALTER ROLE sendonce PASSWORD '`+password+`'`))
	address.User = url.UserPassword("sendonce", password)
	s.site = install(t, address.String(), superuser)
	s.distribute()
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

func TestAClustersLedgerRefusesChangesFromItsOwner(t *testing.T) {
	s := withOwnRole(t)
	api := s.serve()
	customers := s.openOnEachWorker(api)
	api.expectPaidOnce(api.send(customers[0], "k").ID)
	entries := s.count(`entries WHERE amount > 1`)

	// A worker can be queried directly too.
	for _, node := range s.Nodes() {
		address, err := url.Parse(s.DatabaseURL)
		check(t, err)
		address.Host = fmt.Sprint("127.0.0.1:", node.Port())
		owner, err := pgx.Connect(t.Context(), address.String())
		check(t, err)
		for _, change := range []string{
			`UPDATE entries SET amount = 1`, `UPDATE entries SET amount = 1 WHERE shard = 0`, `DELETE FROM entries`, `TRUNCATE entries`,
			`UPDATE notes SET actor = 'another'`, `DELETE FROM notes`, `TRUNCATE notes`,
		} {
			const insufficientPrivilege = "42501"
			_, err := owner.Exec(t.Context(), change)
			if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != insufficientPrivilege {
				t.Errorf("%s on port %d: got %v, want a refusal", change, node.Port(), err)
			}
		}
		check(t, owner.Close(t.Context()))
	}
	if now := s.count(`entries WHERE amount > 1`); now != entries {
		t.Errorf("%d entries are left of %d", now, entries)
	}
}
