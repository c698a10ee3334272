//go:build citus

package faulttest

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/sendonce/sendonce/internal/embedded"
	"github.com/sendonce/sendonce/internal/faultproxy"
	"github.com/sendonce/sendonce/internal/rig"
)

// quickLeases spares a test most of the wait for tasks that were leased as a worker failed.
var quickLeases = rig.Settings{"SENDONCE_PROVIDER_TIMEOUT": "4s"}

// A failure prepares a worker, and returns the way to make it fail. That returns the way to mend it.
type failure func(s citusSite, worker *embedded.Server) (fail func() (mend func()))

func stopping(s citusSite, worker *embedded.Server) func() func() {
	return func() func() {
		check(s.t, worker.Crash())
		return func() { check(s.t, worker.Restart(context.Background())) }
	}
}

// freezing leaves the worker's connections open, and lets new ones be made, but nothing answers on them.
func freezing(s citusSite, worker *embedded.Server) func() func() {
	proxy, err := faultproxy.Start(worker.URL())
	check(s.t, err)
	address, err := url.Parse(proxy.URL())
	check(s.t, err)
	port, err := strconv.Atoi(address.Port())
	check(s.t, err)
	check(s.t, s.Redirect(s.t.Context(), citusDatabase, worker.Port(), port))
	s.t.Cleanup(func() {
		check(s.t, s.Redirect(context.Background(), citusDatabase, port, worker.Port()))
		proxy.Close()
	})
	return proxy.Blackhole
}

// Each worker takes a turn, since only one of them has the house's shard.
func TestWhileAWorkerIsAwayItsCustomersGet503AndTheOthersArePaid(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]failure{"stopped": stopping, "frozen": freezing} {
		for away := range 2 {
			t.Run(fmt.Sprint("worker ", away+1, " is ", name), func(t *testing.T) {
				s := distributed(t, nil)
				s.bank = forgetfulBank(t)
				api := s.serve(quickLeases)
				customers := s.openOnEachWorker(api)
				stranded, spared := customers[away], customers[1-away]
				api.stop()
				fail := prepare(s, s.Workers[away])
				api = s.serve(quickLeases)
				before := api.send(stranded, "before")
				api.expectPaidOnce(before.ID)

				s.injectsFault("a worker is " + name)
				mend := sync.OnceFunc(fail())
				defer mend()
				api.expectUnavailable(api.try(stranded, "during"))
				// These retry throughout, and must not crowd the other worker's customers out.
				retries := startLoad(t, func() *instance { return api }, 8, stranded)
				const sends = 10
				for n := range sends {
					sent := api.try(spared, fmt.Sprint("k", n))
					if sent.code != http.StatusAccepted {
						t.Fatalf("a customer of the other worker got %s", sent)
					}
					eventually(t, "the other worker's payout is paid", func() bool { return api.get("/v1/transfers/"+sent.ID, spared).Status == "paid" })
				}
				api.expectDebits(spared, sends)
				if ready := api.call(http.MethodGet, "/readyz", "", "", ""); ready.code != http.StatusOK {
					t.Errorf("/readyz gives %s, so a balancer would stop sending to the instance", ready)
				}

				mend()
				retries.await(20)
				retries.finish()
				if again := api.send(stranded, "before"); !again.replayed() || again.text != before.text {
					t.Errorf("the key from before gives %s, want a replay of %s", again, before)
				}
				ids := []string{before.ID, api.send(stranded, "during").ID}
				for _, accepted := range retries.acknowledged() {
					ids = append(ids, accepted.ID)
				}
				api.expectPaidOnce(ids...)
				api.expectDebits(stranded, len(ids))
				s.expectRestores(0)
			})
		}
	}
}

func TestAWorkerThatCrashesUnderLoadLosesNothing(t *testing.T) {
	s := distributed(t, nil)
	api := s.serve(quickLeases)
	load := startLoad(t, func() *instance { return api }, 4, s.openOnEachWorker(api)...)
	s.injectsFault("each worker crashes in turn")
	for _, worker := range s.Workers {
		load.await(100)
		stopping(s, worker)()()
	}
	load.await(100)
	api.expectPaidOnce(load.expectEachOnce(api)...)
	if load.retries == 0 {
		t.Error("no send met a crash")
	}
}

func TestAWorkersFailoverToAStandbyThatWasBehindIsNoticedAsARestore(t *testing.T) {
	s := distributed(t, nil)
	s.bank = forgetfulBank(t)
	api := s.serve()
	customer := s.openOnEachWorker(api)[1]
	worker := s.Workers[1]
	standby, err := worker.StartStandby(t.Context(), embedded.Options{Dir: filepath.Join(s.dir, "standby")})
	check(t, err)
	s.Workers[1] = standby
	check(t, standby.Stop())
	repeated, abandoned := api.send(customer, "repeated").ID, api.send(customer, "abandoned").ID
	api.expectPaidOnce(repeated, abandoned)

	s.injectsFault("a worker crashes")
	check(t, worker.Crash())
	check(t, standby.Restart(t.Context()))
	check(t, standby.Promote(t.Context()))
	check(t, s.Redirect(t.Context(), citusDatabase, worker.Port(), standby.Port()))

	if answer := api.post(http.StatusOK, "/v1/transfers/abandon", customer, "abandoned", ""); !strings.Contains(answer.text, `"sent":true`) {
		t.Errorf("abandoning a paid key gives %s", answer)
	}
	api.expectPaidOnce(api.send(customer, "repeated").ID, api.send(customer, "new").ID)
	api.expectDebits(customer, 2)
	s.expectRestores(1)
}

func TestMovingShardsUnderLoadLosesNothingAndIsNoRestore(t *testing.T) {
	s := distributed(t, nil)
	api := s.serve(quickLeases)
	customers := s.openOnEachWorker(api)
	load := startLoad(t, func() *instance { return api }, 1, customers...)
	load.await(50)

	s.injectsFault("shards move")
	third, err := s.StartWorker(t.Context())
	check(t, err)
	check(t, s.Join(t.Context(), citusDatabase, third))
	check(t, s.Drain(t.Context(), citusDatabase, s.Workers[0]))
	if s.workerOf(customers[0]) == 0 {
		t.Fatal("the customer's shard did not move")
	}

	load.await(50)
	api.expectPaidOnce(load.expectEachOnce(api)...)
	s.expectRestores(0)
}

func (s citusSite) expectRestores(n int) {
	s.t.Helper()
	want := "No restore"
	if n > 0 {
		want = fmt.Sprint("Restore ", n, " was noticed")
	}
	status, err := s.Run(s.t.Context(), "restore", "status")
	if check(s.t, err); !strings.Contains(status, want) {
		s.t.Errorf("restore status says %q, want %q", status, want)
	}
}
