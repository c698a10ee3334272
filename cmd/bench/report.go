package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// A sample is one measurement of a workload. A zero field was not measured.
type sample struct {
	perSecond float64
	p50, p99  time.Duration
	peakBytes int64
	failed    int64 // answers that were not a success, and so not counted
	note      string
}

func (s sample) String() string {
	text := fmt.Sprintf("%.0f a second", s.perSecond)
	if s.p50 > 0 {
		text += fmt.Sprintf(", p50 %s ms, p99 %s ms", milliseconds(s.p50), milliseconds(s.p99))
	}
	if s.note != "" {
		text += " (" + s.note + ")"
	}
	return text
}

// summarize takes the median of each speed, the worst memory and all the failures.
func summarize(rounds []sample) (s sample) {
	var rates []float64
	var p50s, p99s []time.Duration
	for _, round := range rounds {
		rates, p50s, p99s = append(rates, round.perSecond), append(p50s, round.p50), append(p99s, round.p99)
		s.peakBytes = max(s.peakBytes, round.peakBytes)
		s.failed += round.failed
	}
	s.perSecond, s.p50, s.p99 = percentile(rates, 50), percentile(p50s, 50), percentile(p99s, 50)
	return s
}

// percentile sorts values and returns the one at the nearest rank, or zero if there are none.
func percentile[T cmp.Ordered](values []T, percent int) (value T) {
	if len(values) == 0 {
		return value
	}
	slices.Sort(values)
	return values[(len(values)*percent+99)/100-1]
}

// A target judges a workload's figures, beside those it is compared with.
type target func(of, against sample) (figure, goal, verdict string)

func ratioAtLeast(least float64) target {
	return func(of, against sample) (string, string, string) {
		ratio := of.perSecond / against.perSecond
		return fmt.Sprintf("%.2fx", ratio), fmt.Sprintf("%gx", least), verdict(ratio >= least)
	}
}

func tailUnder(limit float64) target {
	return func(of, _ sample) (string, string, string) {
		ratio := float64(of.p99) / float64(of.p50)
		return fmt.Sprintf("%.2fx", ratio), fmt.Sprintf("under %gx", limit), verdict(ratio < limit)
	}
}

func megabytesUnder(limit float64) target {
	return func(of, _ sample) (string, string, string) {
		megabytes, goal := float64(of.peakBytes)/1e6, fmt.Sprintf("under %g MB", limit)
		if of.peakBytes == 0 {
			return "", goal, "not measured"
		}
		return fmt.Sprintf("%.0f MB", megabytes), goal, verdict(megabytes < limit)
	}
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

// table renders the rows as aligned Markdown, which reads in a terminal and pastes into the manual.
func table(chosen []row, results map[*workload][]sample) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	line := func(cells ...string) { _, _ = fmt.Fprintf(w, "| %s\t|\n", strings.Join(cells, "\t| ")) }
	header := []string{"Row", "Work", "A second", "p50 ms", "p99 ms", "Failed", "Against", "Result", "Target", ""}
	line(header...)
	line(slices.Repeat([]string{"---"}, len(header))...)
	for _, r := range chosen {
		of, against := summarize(results[r.of]), summarize(results[r.against])
		var reference, figure, goal, verdict string
		if r.against != nil {
			reference = fmt.Sprintf("%s, %.0f", r.against.name, against.perSecond)
		}
		if r.target != nil {
			figure, goal, verdict = r.target(of, against)
		}
		line(r.key(), r.title, fmt.Sprintf("%.0f", of.perSecond), milliseconds(of.p50), milliseconds(of.p99),
			fmt.Sprint(of.failed), reference, figure, goal, verdict)
	}
	_ = w.Flush()
	return text.String()
}

func milliseconds(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", d.Seconds()*1000)
}
