package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/rig"
)

const deliveredEvents = 5_000

// jobs are timed once each, in this order: the audit comes after everything that writes.
var jobs = []struct {
	title string
	run   func(*survey, context.Context) (float64, error)
}{
	{"Start-up to ready, ms", func(s *survey, _ context.Context) (float64, error) { return float64(s.startUp.Milliseconds()), nil }},
	{"Statement as CSV, all of the long history, lines a second", (*survey).export},
	{"Webhooks out, deliveries a second", (*survey).deliver},
	{"Purge, rows a second", func(s *survey, ctx context.Context) (float64, error) {
		if err := s.age(ctx, smallHistory); err != nil {
			return 0, err
		}
		return s.purge(ctx)
	}},
	{"verify, ms", func(s *survey, ctx context.Context) (float64, error) {
		err := s.audit(ctx)
		return float64(s.verifiedIn.Milliseconds()), err
	}},
}

func (s *survey) export(ctx context.Context) (float64, error) {
	result, err := s.serve(ctx, 1, workersOff, func(addresses []string) (sample, error) {
		started := time.Now()
		a, err := callOnce(ctx, addresses[0], request{method: http.MethodGet, path: "/v1/entries?format=csv", headers: s.api.actingFor(customerID(0))}, http.StatusOK)
		return rateOf(int64(bytes.Count(a.body, []byte("\n"))), started), err
	})
	return result.perSecond, err
}

func rateOf(count int64, since time.Time) sample {
	return sample{perSecond: float64(count) / time.Since(since).Seconds()}
}

// deliver queues up new events, then times their delivery from the first to the last.
func (s *survey) deliver(ctx context.Context) (float64, error) {
	_, err := s.serve(ctx, 1, workersOff, func(addresses []string) (sample, error) {
		// Deliveries need workers, which would otherwise set about paying the whole history.
		pause := posts(http.StatusOK, func(_, _ int64) request {
			return request{path: "/v1/providers/sandbox/pause", headers: s.api.actingFor(""), body: `{"reason":"timing webhooks"}`}
		})
		if _, err := callOnce(ctx, addresses[0], pause.nth(0), pause.status); err != nil {
			return sample{}, err
		}
		return sample{}, errors.Join(
			s.exec(ctx, "UPDATE delivery_cursor SET cursor = '"+s.feedEnd+"'"),
			s.fill(ctx, addresses, s.api.sends(s.senders), deliveredEvents))
	})
	if err != nil {
		return 0, err
	}

	var (
		mu    sync.Mutex
		first time.Time
		seen  = map[string]bool{}
		done  = make(chan sample, 1)
	)
	receiver := s.lab.host(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if len(seen) == 0 {
			first = time.Now()
		}
		if len(seen) < deliveredEvents {
			if seen[r.Header.Get("Webhook-Id")] = true; len(seen) == deliveredEvents {
				done <- rateOf(deliveredEvents-1, first)
			}
		}
	}))
	settings := rig.Settings{"SENDONCE_EVENTS_URL": receiver, "SENDONCE_EVENTS_SECRET": "whsec_" + strings.Repeat("b", 32)}
	result, err := s.serve(ctx, 1, settings, func([]string) (sample, error) {
		select {
		case result := <-done:
			return result, nil
		case <-time.After(stallPatience):
			return sample{}, fmt.Errorf("%d events were not delivered within %s", deliveredEvents, stallPatience)
		case <-ctx.Done():
			return sample{}, ctx.Err()
		}
	})
	return result.perSecond, err
}

// age ends the retention of some sends' responses. No instance may be running, or it would start the purge.
func (in *installation) age(ctx context.Context, sends int) error {
	return in.exec(ctx, fmt.Sprintf(`UPDATE claims SET expires_at = now()
		WHERE key_id = ANY (ARRAY (SELECT id FROM transfers LIMIT %d))`, sends))
}

// purge runs the service until no expired response is left, and returns the rows a second.
func (in *installation) purge(ctx context.Context) (float64, error) {
	result, err := in.serve(ctx, 1, workersOff, func([]string) (s sample, err error) {
		var expired int64
		started := time.Now()
		if err := in.scan(ctx, "SELECT count(*) FROM claims WHERE expires_at < now()", &expired); err != nil {
			return s, err
		}
		err = in.await(ctx, "SELECT coalesce(min(expires_at) > now(), true) FROM claims")
		return rateOf(expired, started), err
	})
	return result.perSecond, err
}

// await waits until a query answers true.
func (db *database) await(ctx context.Context, query string) error {
	const patience = 5 * time.Minute
	return db.with(ctx, func(conn *pgx.Conn) error {
		for started := time.Now(); time.Since(started) < patience; time.Sleep(10 * time.Millisecond) {
			var done bool
			if err := conn.QueryRow(ctx, query).Scan(&done); err != nil || done {
				return err
			}
		}
		return fmt.Errorf("still false after %s: %s", patience, query)
	})
}
