package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/sendonce/sendonce/adapters/postgres"
	"github.com/sendonce/sendonce/adapters/provider/paystack/paystackfake"
	"github.com/sendonce/sendonce/internal/rig"
)

const (
	// watchers is how many customers send one payout after another, and follow each.
	watchers   = 4
	watchEvery = 10 * time.Millisecond
	// watchPatience is when a payout that has not arrived counts as failed.
	watchPatience = 30 * time.Second

	providerRate = 50
	// tripping is more payouts than a dead provider's breaker needs to open.
	tripping = 50

	leastQueued = 1000
	fewWaiting  = 100
	leaseSize   = 50
)

// behindBacklog times payouts behind one customer's backlog, at a provider with a rate limit.
func behindBacklog(ctx context.Context, l *lab) (sample, error) {
	settings := rig.Settings{
		"SENDONCE_ROUTES": "NGN=paystack", "SENDONCE_PAYSTACK_BASE_URL": l.host(paystackfake.New(paystackKey)),
		"SENDONCE_PAYSTACK_CALLS_PER_SECOND": fmt.Sprint(providerRate),
	}
	return inNaira(ctx, l, settings, func(in *installation, addresses []string) (sample, error) {
		if err := in.fill(ctx, addresses, in.api.nairaSends(0), l.Queued); err != nil {
			return sample{}, err
		}
		s, err := in.watch(ctx, addresses[0], "submitted", "paid")
		var left int64
		err = errors.Join(err, in.scan(ctx, "SELECT count(*) FROM transfers WHERE status = 'pending'", &left))
		if err == nil && left == 0 {
			err = errors.New("the backlog ended before the measurement did: raise --queued")
		}
		return s, err
	})
}

// failingOver times payouts whose first provider answers nothing but 503.
func failingOver(ctx context.Context, l *lab) (sample, error) {
	dead := l.host(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	settings := rig.Settings{"SENDONCE_ROUTES": "NGN=paystack:sandbox", "SENDONCE_PAYSTACK_BASE_URL": dead, "SENDONCE_PAYSTACK_CALLS_PER_SECOND": "0"}
	return inNaira(ctx, l, settings, func(in *installation, addresses []string) (sample, error) {
		if err := in.fill(ctx, addresses, in.api.nairaSends(0), tripping); err != nil {
			return sample{}, err
		}
		if err := in.await(ctx, "SELECT EXISTS (SELECT FROM transfers WHERE provider = 'sandbox')"); err != nil {
			return sample{}, err
		}
		return in.watch(ctx, addresses[0], "paid")
	})
}

// inNaira runs a trial on an instance with Paystack, once the first customer and the watchers can pay through it.
func inNaira(ctx context.Context, l *lab, settings rig.Settings, try func(*installation, []string) (sample, error)) (sample, error) {
	in, err := l.install(ctx)
	if err != nil {
		return sample{}, err
	}
	settings["SENDONCE_PAYSTACK_SECRET_KEY"] = paystackKey
	s, err := in.serve(ctx, 1, settings, func(addresses []string) (sample, error) {
		for _, step := range []calls{
			in.api.inTurn("/v1/recipients", `{"id":"n1","name":"Ada Obi","currency":"NGN","destination":{"bankCode":"058","accountNumber":"0123456789"}}`),
			in.api.inTurn("/v1/deposits", `{"amountMinor":100000000000,"currency":"NGN","reference":"naira"}`),
		} {
			if err := (load{addresses: addresses, connections: 1, calls: step, count: 1 + watchers}).complete(ctx); err != nil {
				return sample{}, err
			}
		}
		return try(in, addresses)
	})
	if err != nil {
		return sample{}, err
	}
	return s, errors.Join(in.audit(ctx), in.drop())
}

func (a api) nairaSends(customer int64) calls {
	return posts(http.StatusAccepted, func(_, _ int64) request {
		return request{path: "/v1/transfers", headers: a.actingFor(customerID(customer)), body: `{"recipientId":"n1","amountMinor":10000,"currency":"NGN"}`}
	})
}

// watch times the watchers' payouts, each from its request until it has one of the statuses.
func (in *installation) watch(ctx context.Context, address string, statuses ...string) (sample, error) {
	started := time.Now()
	tallies := make([]tally, watchers)
	group, ctx := errgroup.WithContext(ctx)
	for i := range tallies {
		group.Go(func() error {
			sends, t := in.api.nairaSends(int64(1+i)), &tallies[i]
			for n := int64(0); time.Since(started) < in.lab.Duration; n++ {
				sent := time.Now()
				status, err := follow(ctx, address, sends.nth(n), statuses)
				if err != nil {
					return err
				}
				if slices.Contains(statuses, status) {
					t.latencies = append(t.latencies, time.Since(sent))
				} else {
					t.failed, t.firstFailure = t.failed+1, "a payout that stayed "+status
				}
			}
			return nil
		})
	}
	err := group.Wait()
	total := sum(tallies, time.Since(started))
	in.accepted += total.succeeded() + total.failed
	return total.sample(), err
}

// follow makes a send, and reads the transfer until it has one of the statuses or patience ends. It returns the last status.
func follow(ctx context.Context, address string, send request, statuses []string) (string, error) {
	var transfer struct {
		ID     string `json:"id"`
		Status string `json:"status"`
	}
	next, want := send, http.StatusAccepted
	for sent := time.Now(); ; time.Sleep(watchEvery) {
		a, err := callOnce(ctx, address, next, want)
		if err == nil {
			err = json.Unmarshal(a.body, &transfer)
		}
		if err != nil || slices.Contains(statuses, transfer.Status) || time.Since(sent) > watchPatience {
			return transfer.Status, err
		}
		next, want = request{method: http.MethodGet, path: "/v1/transfers/" + transfer.ID, headers: send.headers}, http.StatusOK
	}
}

// leasing times the outbox alone, in this process, on a backlog that the given number of customers share.
func leasing(waiting func(*lab) int64) measurement {
	return func(ctx context.Context, l *lab) (sample, error) {
		db, err := l.createDatabase(ctx, "template0")
		if err != nil {
			return sample{}, err
		}
		if _, err := postgres.Migrate(ctx, db.url, func(string) {}); err != nil {
			return sample{}, err
		}
		err = db.exec(ctx, fmt.Sprintf(`INSERT INTO outbox (serial, queue, due_at, kind, customer_id, subject, reference, trace)
			SELECT i, 'bank', now() - interval '1 minute' + i * interval '1 microsecond', 'payout', 'c' || i %% %d, md5(i::text)::uuid, 'r1', ''
			FROM generate_series(1, %d) AS i`, waiting(l), l.Queued))
		if err != nil {
			return sample{}, err
		}
		s, err := timeLeases(ctx, db, l.Queued/leaseSize/4)
		return s, errors.Join(err, db.drop())
	}
}

func timeLeases(ctx context.Context, db *database, leases int64) (sample, error) {
	store, err := postgres.Open(ctx, db.url, postgres.Sealing{})
	if err != nil {
		return sample{}, err
	}
	defer store.Close()
	// The first leases find the queue behind, and sort it into customers' lines.
	const sorting = 3
	outbox := postgres.NewOutbox(store)
	var t tally
	for n := range sorting + leases {
		started := time.Now()
		tasks, err := outbox.Lease(ctx, "bank", leaseSize, time.Hour)
		if err != nil || len(tasks) != leaseSize {
			return sample{}, errors.Join(fmt.Errorf("a lease gave %d tasks of %d", len(tasks), leaseSize), err)
		}
		if took := time.Since(started); n >= sorting {
			t.latencies, t.elapsed = append(t.latencies, took), t.elapsed+took
		}
	}
	return t.sample(), nil
}
