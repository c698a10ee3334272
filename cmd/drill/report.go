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
	kinds            []faultKind
	rounds           []string
	sends, faults    int
	histories, calls int
	violations       violations
	injected, struck tally[faultName]
	retries          tally[string]
	// acts and cases count by "what: outcome".
	acts, cases tally[string]
	// endings counts transfers by how they ended, and then by currency.
	endings map[string]map[string]int

	mu        sync.Mutex
	failovers []time.Duration
}

func newReport(kinds []faultKind) *report {
	return &report{kinds: kinds, violations: violations{}, endings: map[string]map[string]int{}}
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
		played.seed, len(e.sends), played.Faults, len(e.records), time.Since(played.started).Seconds()))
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
		r.addSend(s)
	}
	for _, t := range e.transfers {
		r.addTransfer(t)
	}
	for _, booked := range e.records {
		if booked.Kind == deposit {
			r.acts.add("deposit: " + string(fateOf(booked.Memo)))
		}
	}
	for _, c := range e.cases {
		r.cases.add(c.Kind + ": " + cmp.Or(c.Resolution.Action, "open"))
	}
}

func (r *report) addSend(s *send) {
	switch {
	case s.restored && s.habit == onlyCancels:
		r.acts.add("cancel after a restore: " + s.followUp.outcome())
	case s.restored && s.habit == onlyAbandons:
		r.acts.add(fmt.Sprint("abandon after a restore: sent ", s.acknowledged() != ""))
	case s.restored:
		r.acts.add("repeat after a restore: " + s.told().outcome())
	case s.batched != nil:
		r.acts.add("send in a batch: done")
	case s.converts():
		r.acts.add("conversion: " + s.told().outcome())
	default:
		r.acts.add(string(s.kind) + ": " + s.told().outcome())
	}
}

func (r *report) addTransfer(t transfer) {
	ending := string(t.Status)
	if !t.Status.final() {
		ending = fmt.Sprintf("%s: %s", t.Status, fateOf(t.Memo))
	}
	r.addEnding(ending, t.Currency)
	if t.Provider != "" && t.Provider != (wallet{currency: cmp.Or(t.Recipient, t.Currency)}).bank() {
		r.acts.add("move to the second bank: done")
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

	line("\nSeed\tSends\tFaults\tBank records\tTime\n%s", strings.Join(r.rounds, "\n"))
	line("\nFault\tInjected\tCalls struck")
	for _, kind := range r.kinds {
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
	line("\nActors\tOutcomes\n%s", byOutcome(r.acts.counts))
	line("\nReview cases\tOutcomes\n%s", byOutcome(r.cases.counts))
	line("\nTransfers ended\t%s\t%s", bankKinds[0].currency, bankKinds[1].currency)
	for _, ending := range slices.Sorted(maps.Keys(r.endings)) {
		line("%s\t%d\t%d", ending, r.endings[ending][bankKinds[0].currency], r.endings[ending][bankKinds[1].currency])
	}
	line("\n%s", r.failover())
	line("Histories checked for linearizability: %d, with %d calls.\n", r.histories, r.calls)

	line("%s\nViolations in %d sends and %d faults: %d.", r.violations.text(examplesShown), r.sends, r.faults, r.violations.count())
	_ = table.Flush() // A builder takes everything.
	return text.String()
}

// text gives each promise a line, and under a broken one some of its details.
func (v violations) text(examples int) string {
	var text strings.Builder
	for _, p := range promises {
		if len(v[p]) == 0 {
			fmt.Fprintf(&text, "ok        %s\n", p)
			continue
		}
		fmt.Fprintf(&text, "VIOLATED  %s (%d)\n", p, len(v[p]))
		for _, detail := range v[p][:min(len(v[p]), examples)] {
			fmt.Fprintf(&text, "            %s\n", detail)
		}
	}
	return text.String()
}

// byOutcome gives each thing a line, with the count of each of its outcomes.
func byOutcome(counts map[string]int) string {
	outcomes := map[string][]string{}
	for _, counted := range slices.Sorted(maps.Keys(counts)) {
		what, outcome, _ := strings.Cut(counted, ": ")
		outcomes[what] = append(outcomes[what], fmt.Sprint(outcome, " ", counts[counted]))
	}
	var lines []string
	for _, what := range slices.Sorted(maps.Keys(outcomes)) {
		lines = append(lines, what+"\t"+strings.Join(outcomes[what], ", "))
	}
	return strings.Join(lines, "\n")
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
