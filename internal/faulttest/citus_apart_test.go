//go:build citus

package faulttest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/embedded"
	"github.com/sendonce/sendonce/ports"
)

var onePrice = domain.Money{Minor: price, Currency: "NGN"}

// withPaystack gives the site a bank whose fake the test can pay deposits into.
func (s citusSite) withPaystack() *paystackfake.Server {
	fake := paystackfake.New(s.bank.settings["SENDONCE_PAYSTACK_SECRET_KEY"])
	s.bank.made, s.bank.settings["SENDONCE_PAYSTACK_BASE_URL"] = fake.Made, s.bank.serve(s.t, fake, "/transfer")
	return fake
}

func (i *instance) linkAccount(customer, account string) (id string) {
	i.t.Helper()
	return i.post(http.StatusCreated, "/v1/instruments", customer, "account "+account,
		`{"provider":"paystack","kind":"virtual_account","currency":"NGN","externalId":"`+account+`"}`).ID
}

// hear delivers a webhook once.
func (i *instance) hear(webhook ports.Webhook) answer {
	request, err := http.NewRequestWithContext(i.t.Context(), http.MethodPost, i.URL()+"/webhooks/paystack", bytes.NewReader(webhook.Body))
	if err != nil {
		return answer{text: err.Error()}
	}
	request.Header = http.Header(webhook.Header).Clone()
	response, err := i.client.Do(request)
	if err != nil {
		return answer{text: err.Error(), excused: true}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	a := answer{code: response.StatusCode, text: string(text)}
	a.excused = a.retryable()
	return a
}

func (i *instance) mustHear(webhook ports.Webhook) {
	i.t.Helper()
	insist(i.t, http.StatusOK, func() answer { return i.hear(webhook) })
}

// awaitStandbyOn sets the standbys for which a node's commits wait.
func (s citusSite) awaitStandbyOn(node *embedded.Server, names string) {
	check(s.t, node.Exec(context.Background(), "postgres", `ALTER SYSTEM SET synchronous_standby_names = '`+names+`'`, `SELECT pg_reload_conf()`))
}

func TestADepositThatAWorkersFailoverLostIsCreditedWhenItIsDeliveredAgain(t *testing.T) {
	s := distributed(t, nil)
	paystack := s.withPaystack()
	api := s.serve()
	customer := s.openOnEachWorker(api)[1]
	api.linkAccount(customer, "9900000123")
	worker := s.Workers[1]
	standby, err := worker.StartStandby(t.Context(), embedded.Options{Dir: filepath.Join(s.dir, "standby")})
	check(t, err)
	s.Workers[1] = standby
	check(t, standby.Stop())
	deposit := paystack.Deposit("9900000123", onePrice)
	api.mustHear(deposit)
	api.expectDebits(customer, -1)

	s.injectsFault("a worker crashes")
	check(t, worker.Crash())
	check(t, standby.Restart(t.Context()))
	check(t, standby.Promote(t.Context()))
	check(t, s.Redirect(t.Context(), citusDatabase, worker.Port(), standby.Port()))

	api.mustHear(deposit)
	api.expectDebits(customer, -1)
}

// The standby is synchronous and is never dropped, so the manual's conditions for a failover hold.
func TestTheCoordinatorsFailoverToItsSynchronousStandbyLosesNoEventAndNoBooking(t *testing.T) {
	s := distributed(t, nil)
	paystack := s.withPaystack()
	api := s.serve(apiOnly)
	customer := s.openOnEachWorker(api)[1]
	api.linkAccount(customer, "9900000123")
	before := api.send(customer, "before")
	if feed := api.get("/v1/events?limit=1000", ""); !strings.Contains(feed.text, before.ID) {
		t.Fatalf("the feed has no event of %s", before.ID)
	}
	coordinator := s.Coordinator
	standby, err := coordinator.StartStandby(t.Context(), embedded.Options{Dir: filepath.Join(s.dir, "standby")})
	check(t, err)
	s.Coordinator = standby
	s.makeSynchronous()

	s.injectsFault("the coordinator's standby is away, and then the coordinator crashes")
	check(t, standby.Stop())
	sent := api.send(customer, "k")
	deposit := paystack.DepositAs("paid-in", "9900000123", onePrice)
	if heard := api.hear(deposit); heard.code != http.StatusServiceUnavailable {
		t.Errorf("a deposit that the standby lacks gets %s", heard)
	}
	// Publishers have their waits cancelled, and then try again.
	for range 3 {
		api.call(http.MethodGet, "/v1/trial-balance", "", "", "")
	}
	api.hear(deposit)
	check(t, coordinator.Crash())
	api.stop()
	check(t, standby.Restart(t.Context()))
	check(t, standby.Promote(t.Context()))
	s.awaitStandbyOn(standby, "")
	s.direct = standby.DatabaseURL(citusDatabase)
	s.DatabaseURL = s.direct
	check(t, standby.Exec(t.Context(), citusDatabase, fmt.Sprintf(`SELECT citus_set_coordinator_host('127.0.0.1', %d)`, standby.Port())))

	api = s.serve(apiOnly)
	if feed := api.get("/v1/events?limit=1000", ""); !strings.Contains(feed.text, sent.ID) {
		t.Errorf("the feed has no event of the accepted transfer %s", sent.ID)
	}
	api.mustHear(deposit)
	api.expectDebits(customer, 1)
	refund := paystack.Refund("paid-in", price)
	if heard := api.hear(refund); heard.code != http.StatusOK {
		t.Errorf("the deposit's refund gets %s", heard)
	}
	api.expectDebits(customer, 2)
}
