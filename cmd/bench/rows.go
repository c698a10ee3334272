package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// customers is how many wallets a spread load draws on.
const customers = 10_000

// A workload is something to time. It runs once a round, however many rows use it.
type workload struct {
	name string
	run  func(context.Context, *lab) (sample, error)
}

var (
	baseline       = &workload{"baseline", textbook(customers, 16, 64)}
	baselineHot    = &workload{"baseline-hot", textbook(1, 16, 64)}
	baselineSingle = &workload{"baseline-single", textbook(customers, 1)}

	sends    = &workload{"sends", accepting(shape{instances: 1, connections: 64, customers: customers})}
	sends256 = &workload{"sends-256", accepting(shape{instances: 1, connections: 256, customers: customers})}
	hot      = &workload{"hot", accepting(shape{instances: 1, connections: 64, customers: 1})}
	hotTwo   = &workload{"hot-two", accepting(shape{instances: 2, connections: 64, customers: 1})}
	single   = &workload{"single", accepting(shape{instances: 1, connections: 1, customers: customers})}
	replays  = &workload{"replays", replaying(shape{instances: 1, connections: 64, customers: customers})}
	paid     = &workload{"paid", paying(shape{instances: 1, connections: 64, customers: customers})}
	stored   = &workload{"stored", acceptingOnLarge(shape{instances: 1, connections: 64, customers: customers})}
)

// A row is a line of the report: a workload, what it is compared with, and its target.
type row struct {
	name    string // for --only; the workload's name if empty
	title   string
	of      *workload
	against *workload
	target  target
}

var rows = []row{
	{title: "Textbook transaction, 10,000 customers", of: baseline},
	{title: "Sends, 64 connections, 10,000 customers", of: sends, against: baseline, target: ratioAtLeast(3.5)},
	{name: "tail", title: "The same: p99 over p50", of: sends, target: tailUnder(3)},
	{title: "Sends, 256 connections", of: sends256, against: baseline, target: ratioAtLeast(4.5)},
	{name: "memory", title: "The same: peak resident memory", of: sends256, target: megabytesUnder(150)},
	{title: "Replays, 64 connections", of: replays, against: baseline, target: ratioAtLeast(5)},
	{title: "Accepted and paid, backlog bounded", of: paid, against: baseline, target: ratioAtLeast(1)},
	{title: "Sends on the large database", of: stored, against: sends, target: ratioAtLeast(0.7)},
	{title: "Textbook transaction, one customer", of: baselineHot},
	{title: "Sends, one customer, 64 connections", of: hot, against: baselineHot, target: ratioAtLeast(8)},
	{title: "The same over two instances", of: hotTwo, against: hot, target: ratioAtLeast(0.5)},
	{title: "Textbook transaction, one connection", of: baselineSingle},
	{title: "Sends, one connection", of: single, against: baselineSingle, target: ratioAtLeast(0.75)},
}

func (r row) key() string {
	if r.name != "" {
		return r.name
	}
	return r.of.name
}

func rowNames() (names []string) {
	for _, r := range rows {
		names = append(names, r.key())
	}
	return names
}

// chooseRows returns the named rows, or all of them if none is named.
func chooseRows(names []string) ([]row, error) {
	for _, name := range names {
		if !slices.Contains(rowNames(), name) {
			return nil, fmt.Errorf("there is no row %q; choose from %s", name, strings.Join(rowNames(), ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		return len(names) > 0 && !slices.Contains(names, r.key())
	}), nil
}

func workloadsOf(chosen []row) (needed []*workload) {
	for _, r := range chosen {
		for _, w := range []*workload{r.against, r.of} {
			if w != nil && !slices.Contains(needed, w) {
				needed = append(needed, w)
			}
		}
	}
	return needed
}
