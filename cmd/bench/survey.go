package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/ports"
)

const (
	smallHistory = 25_000
	// A probe ends after probeCalls or probeTime, whichever comes first.
	probeCalls = 200
	probeTime  = 500 * time.Millisecond
	promptly   = 100 * time.Millisecond
)

// A survey times, once, everything else that users do with an installation.
type survey struct {
	*installation
	landmarks
	holds   string
	probed  []probe
	samples []sample  // one for each of probed
	figures []float64 // one for each job
}

// landmarks are things in the database for calls to ask about.
type landmarks struct {
	paid, pending []transfer
	// midway is the middle of the long history. The deep pages start there.
	midway                              time.Time
	deepTransfers, deepEntries, feedEnd string
	instrument, openCase                string
}

type transfer struct{ ID, Customer, Key, ProviderRef string }

// surveyBoth compares a small database with the large one.
func surveyBoth(ctx context.Context, l *lab) (_ string, err error) {
	var small, large survey
	if small.installation, err = l.installWithHistory(ctx, smallHistory); err != nil {
		return "", err
	}
	if large.installation, err = l.installLarge(ctx); err != nil {
		return "", err
	}
	for _, s := range []*survey{&small, &large} {
		if err := s.run(ctx); err != nil {
			return "", err
		}
	}
	return compare(&small, &large), small.drop()
}

func (s *survey) run(ctx context.Context) error {
	_, err := s.serve(ctx, 1, s.lab.rails.settings, func(addresses []string) (sample, error) {
		// Money for accounts that nobody has opens cases.
		if err := (load{addresses: addresses, connections: 4, calls: s.lab.rails.deposits(equipped), count: probeCalls}).complete(ctx); err != nil {
			return sample{}, err
		}
		if err := s.with(ctx, func(conn *pgx.Conn) error { return s.findLandmarks(ctx, conn) }); err != nil {
			return sample{}, err
		}
		s.lab.say("Timing each call on %s", s.holds)
		pages, err := s.consoleProbes(ctx, addresses[0])
		if err != nil {
			return sample{}, err
		}
		s.probed = append(s.apiProbes(), pages...)
		for _, p := range s.probed {
			t, err := load{addresses: addresses, connections: 1, calls: p.calls, count: probeCalls, duration: probeTime}.run(ctx)
			if err != nil && !errors.Is(err, errNoSuccess) {
				return sample{}, fmt.Errorf("%s: %w", p.title, err)
			}
			if t.failed > 0 {
				s.lab.say("%s: %s", p.title, t.sample())
			}
			if p.sends {
				s.accepted += t.succeeded()
			}
			s.samples = append(s.samples, t.sample())
		}
		return sample{}, nil
	})
	if err != nil {
		return err
	}
	for _, j := range jobs {
		figure, err := j.run(s, ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", j.title, err)
		}
		s.lab.say("%s: %.0f", j.title, figure)
		s.figures = append(s.figures, figure)
	}
	return nil
}

func (s *survey) findLandmarks(ctx context.Context, conn *pgx.Conn) (err error) {
	// Ids are hashes, so the first few are scattered through the history.
	for status, into := range map[string]*[]transfer{"paid": &s.paid, "pending": &s.pending} {
		rows, _ := conn.Query(ctx, `SELECT id::text, customer_id, idempotency_key, provider_ref
			FROM transfers WHERE status = $1 ORDER BY transfers.id LIMIT $2`, status, probeCalls)
		if *into, err = pgx.CollectRows(rows, pgx.RowToStructByPos[transfer]); err != nil {
			return err
		}
	}
	var paid, long, cases, feedLength int64
	var size string
	err = conn.QueryRow(ctx, `SELECT count(*), percentile_disc(0.5) WITHIN GROUP (ORDER BY created_at),
			(SELECT count(*) FROM transfers WHERE status = 'paid'), (SELECT count(*) FROM cases), (SELECT max(position) FROM feed),
			(SELECT id::text FROM instruments LIMIT 1), (SELECT id::text FROM cases LIMIT 1), pg_size_pretty(pg_database_size(current_database()))
		FROM transfers WHERE customer_id = $1 AND kind <> 'collection'`, customerID(0)).
		Scan(&long, &s.midway, &paid, &cases, &feedLength, &s.instrument, &s.openCase, &size)
	if err != nil {
		return err
	}
	s.deepTransfers = ports.Cursor{Rank: s.midway.UnixMicro(), Tie: s.paid[0].ID}.String()
	s.deepEntries = ports.Cursor{Rank: s.midway.UnixMicro(), Tie: "USD"}.String()
	s.feedEnd = ports.Cursor{Rank: feedLength + 1}.String()
	s.holds = fmt.Sprintf("%d transfers (%d paid, the rest pending; %d in the long history, the rest spread over %d customers) and %d cases, in %s",
		s.accepted, paid, long, s.senders, cases, size)
	return nil
}

func compare(small, large *survey) string {
	var calls, others [][]string
	for i, p := range large.probed {
		s, l := small.samples[i], large.samples[i]
		var goal, verdict string
		if p.reads {
			_, goal, verdict = p99Under(promptly)(l, s)
		}
		calls = append(calls, []string{p.title, milliseconds(s.p50), milliseconds(s.p99), milliseconds(l.p50), milliseconds(l.p99),
			fmt.Sprint(s.failed + l.failed), times(l.p50, s.p50), goal, verdict})
	}
	for i, j := range jobs {
		s, l := small.figures[i], large.figures[i]
		others = append(others, []string{j.title, fmt.Sprintf("%.0f", s), fmt.Sprintf("%.0f", l), times(l, s)})
	}
	return markdown([]string{"Everything else that users call", "Small p50 ms", "p99 ms", "Large p50 ms", "p99 ms", "Failed", "Large/small p50", "Target", ""}, calls) +
		markdown([]string{"Timed once", "Small", "Large", "Large/small"}, others) +
		strings.Join([]string{
			fmt.Sprintf("- Each call is made %d times or for %s, on one connection, with no warm-up. Pages hold 50 items.", probeCalls, probeTime),
			fmt.Sprintf("- Webhooks out are %d new events to a receiver on loopback. The purge is of %d responses, aged in SQL.", deliveredEvents, smallHistory),
			"- The small database holds " + small.holds + ".",
			"- The large database holds " + large.holds + ".\n",
		}, "\n")
}
