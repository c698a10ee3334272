package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
)

const (
	failoverTarget = 5 * time.Second
	examplesShown  = 3
)

// tally counts things as they happen. It is read once they have stopped.
type tally[K comparable] struct {
	mu     sync.Mutex
	counts map[K]int
}

func (t *tally[K]) add(thing K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[K]int{}
	}
	t.counts[thing]++
}

// report adds up the rounds.
type report struct {
	rounds           []string
	sends, faults    int
	histories, calls int
	violations       violations
	injected, struck tally[faultName]
	retries          tally[string]
	// endings counts sends by how they ended, and then by currency.
	endings map[string]map[string]int

	mu        sync.Mutex
	failovers []time.Duration
}

func newReport() *report {
	return &report{violations: violations{}, endings: map[string]map[string]int{}}
}

// addFailover records how long after a kill a request that it cut off was answered.
func (r *report) addFailover(took time.Duration) {
	r.struck.add(killInstance)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failovers = append(r.failovers, took)
}

func (r *report) addRound(played *round, e *evidence, found violations) {
	r.rounds = append(r.rounds, fmt.Sprintf("%d\t%d\t%d\t%d\t%.0f s",
		played.seed, len(e.sends), played.Faults, len(e.payouts), time.Since(played.started).Seconds()))
	r.sends += len(e.sends)
	r.faults += played.Faults
	r.histories += len(e.histories)
	for _, h := range e.histories {
		r.calls += len(h.calls)
	}
	for broken, details := range found {
		for _, detail := range details {
			r.violations.add(broken, "seed %d: %s", played.seed, detail)
		}
	}

	for _, s := range e.sends {
		if s.acknowledged() == "" {
			r.addEnding("not sent: "+cmp.Or(s.answers[0].Error, "no answer"), s.currency)
		}
	}
	inReview := transfersIn(e.cases)
	for _, t := range e.transfers {
		ending := string(t.Status)
		if inReview[t.ID] {
			ending = fmt.Sprintf("in review: %s, to %s account", t.Status, t.Recipient)
		}
		r.addEnding(ending, t.Currency)
	}
}

func (r *report) addEnding(ending, currency string) {
	if r.endings[ending] == nil {
		r.endings[ending] = map[string]int{}
	}
	r.endings[ending][currency]++
}

func (r *report) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) }

	line("\nSeed\tSends\tFaults\tPayouts\tTime\n%s", strings.Join(r.rounds, "\n"))
	line("\nFault\tInjected\tCalls struck")
	for _, kind := range faultKinds {
		struck := "-"
		if n := r.struck.counts[kind.name]; n > 0 {
			struck = fmt.Sprint(n)
		}
		line("%s\t%d\t%s", kind.name, r.injected.counts[kind.name], struck)
	}
	line("\nClients retried after\tTimes")
	for _, trouble := range slices.Sorted(maps.Keys(r.retries.counts)) {
		line("%s\t%d", trouble, r.retries.counts[trouble])
	}
	line("\nSends ended\tBank that deduplicates\tBank that does not")
	for _, ending := range slices.Sorted(maps.Keys(r.endings)) {
		line("%s\t%d\t%d", ending, r.endings[ending][bankKinds[0].currency], r.endings[ending][bankKinds[1].currency])
	}
	line("\n%s", r.failover())
	line("Histories checked for linearizability: %d, with %d calls.\n", r.histories, r.calls)

	var total int
	for _, p := range promises {
		details := r.violations[p]
		total += len(details)
		if len(details) == 0 {
			line("ok        %s", p)
			continue
		}
		line("VIOLATED  %s (%d)", p, len(details))
		for _, detail := range details[:min(len(details), examplesShown)] {
			line("            %s", detail)
		}
	}
	line("\nViolations in %d sends and %d faults: %d.", r.sends, r.faults, total)
	_ = table.Flush() // A builder takes everything.
	return text.String()
}

func (r *report) failover() string {
	if len(r.failovers) == 0 {
		return "No kill cut a request off, so failover was not measured."
	}
	slices.Sort(r.failovers)
	median, slowest := r.failovers[len(r.failovers)/2], slices.Max(r.failovers)
	verdict := "met"
	if slowest > failoverTarget {
		verdict = "MISSED"
	}
	return fmt.Sprintf("From a kill to the retry's answer: median %.2f s, slowest %.2f s, of %d requests. Target of %.0f s %s.",
		median.Seconds(), slowest.Seconds(), len(r.failovers), failoverTarget.Seconds(), verdict)
}
