package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// customers is how many wallets a spread load draws on.
const customers = 10_000

// A workload is something to time. It runs once a round, however many rows use it.
type workload struct {
	name string
	run  measurement
}

type measurement func(context.Context, *lab) (sample, error)

var (
	baseline       = &workload{"baseline", textbook(customers, 0, 16, 64)}
	baselineHot    = &workload{"baseline-hot", textbook(1, 0, 16, 64)}
	baselineSingle = &workload{"baseline-single", textbook(customers, 0, 1)}
	baselineFar    = &workload{"baseline-delay", textbook(customers, time.Millisecond, 16, 64)}

	sends    = &workload{"sends", accepting(shape{instances: 1, connections: 64, customers: customers})}
	sends256 = &workload{"sends-256", accepting(shape{instances: 1, connections: 256, customers: customers})}
	hot      = &workload{"hot", accepting(shape{instances: 1, connections: 64, customers: 1})}
	hotTwo   = &workload{"hot-two", accepting(shape{instances: 2, connections: 64, customers: 1})}
	single   = &workload{"single", accepting(shape{instances: 1, connections: 1, customers: customers})}
	replays  = &workload{"replays", replaying(shape{instances: 1, connections: 64, customers: customers})}
	paid     = &workload{"paid", paying(shape{instances: 1, connections: 64, customers: customers})}
	batched  = &workload{"batches", batching(shape{instances: 1, connections: 4, customers: customers})}
	stored   = &workload{"stored", acceptingOnLarge(shape{instances: 1, connections: 64, customers: customers})}
	sealed   = &workload{"sealed", acceptingSealed(shape{instances: 1, connections: 64, customers: customers})}
	controls = &workload{"controls", controlled(shape{instances: 1, connections: 64, customers: customers})}
	cards    = &workload{"cards", authorizing(shape{instances: 1, connections: 64, customers: customers})}
	far      = &workload{"delay", accepting(shape{instances: 1, connections: 64, customers: customers, delay: time.Millisecond})}
	pinned   = &workload{"old-snapshot", paying(shape{instances: 1, connections: 64, customers: customers, oldSnapshot: true})}

	statementFile = &workload{"reconcile", reconciling}

	backlogged = &workload{"behind", behindBacklog}
	failover   = &workload{"failover", failingOver}
	leasesFew  = &workload{"leases-few", leasing(func(*lab) int64 { return fewWaiting })}
	leasesMany = &workload{"leases", leasing(func(l *lab) int64 { return l.Queued })}
)

// A row is a line of the report: a workload, what it is compared with, and its target.
type row struct {
	name    string // for --only; the workload's name if empty
	title   string
	of      *workload
	against *workload
	target  target
	method  string // for the foot of the report
}

var rows = []row{
	{title: "Textbook transaction, 10,000 customers", of: baseline},
	{title: "Sends, 64 connections, 10,000 customers", of: sends, against: baseline, target: ratioAtLeast(3.5)},
	{name: "tail", title: "The same: p99 over p50", of: sends, target: tailUnder(3)},
	{title: "Sends, 256 connections", of: sends256, against: baseline, target: ratioAtLeast(4.5)},
	{name: "memory", title: "The same: peak resident memory", of: sends256, target: megabytesUnder(150)},
	{title: "Replays, 64 connections", of: replays, against: baseline, target: ratioAtLeast(5)},
	{
		title: "Sends with customer tokens, limits and fees", of: controls, against: sends, target: ratioAtLeast(0.85),
		method: "each customer has its own RS256 token, which the new instance checks in full when it first sees it; " +
			"the rate limit, all four limits, a fee and the block list are on",
	},
	{title: "Sends under a data key", of: sealed, against: sends, target: ratioAtLeast(0.9)},
	{
		title: "Card authorizations beside sends at full load", of: cards, target: p99Under(promptly),
		method: fmt.Sprintf("%d connections ask without a pause while 64 send; only approvals count", cardConnections),
	},
	{
		title: "Accepted and paid, backlog bounded", of: paid, against: baseline, target: ratioAtLeast(1),
		method: fmt.Sprintf("sends wait whenever %d transfers are unpaid, as counted every %s, and the clock stops only when the last is paid; "+
			"p50 and p99 are of acceptance", maxBacklog, backlogPoll),
	},
	{
		title: "The same while a long transaction stays open", of: pinned, against: paid, target: ratio,
		method: "a repeatable-read transaction holds its snapshot from before the warm-up to the end, so no dead row can be removed",
	},
	{
		title: "Paid by the second provider while the first is dead", of: failover, target: p99Under(5 * time.Second),
		method: fmt.Sprintf("once the breaker is open, %d customers each send one payout after another, timed from the request until it is paid", watchers),
	},
	{
		title: "Sent from behind another customer's backlog", of: backlogged, target: p99Under(time.Second),
		method: fmt.Sprintf("one customer has --queued payouts at a provider that takes %d calls a second; "+
			"%d others each send one after another, timed from the request until the provider has it", providerRate, watchers),
	},
	{
		title: "Leases, with a customer for each task of the backlog", of: leasesMany, against: leasesFew, target: ratioAtLeast(0.9),
		method: fmt.Sprintf("the outbox alone leases %d tasks at a time from --queued, which in leases-few belong to %d customers", leaseSize, fewWaiting),
	},
	{
		title: "Items of batches of 1,000, 4 connections", of: batched, target: rateAtLeast(30_000),
		method: "the rate counts items; p50 and p99 are of whole batches",
	},
	{
		title: "Lines of a statement file reconciled", of: statementFile, target: megabytesUnder(200),
		method: "the whole command, with --out, on a CSV file of --lines that match as many stored payouts",
	},
	{title: "Sends on the large database", of: stored, against: sends, target: ratioAtLeast(0.7)},
	{title: "Textbook transaction, one customer", of: baselineHot},
	{title: "Sends, one customer, 64 connections", of: hot, against: baselineHot, target: ratioAtLeast(8)},
	{title: "The same over two instances", of: hotTwo, against: hot, target: ratioAtLeast(0.5)},
	{title: "Textbook transaction, one connection", of: baselineSingle},
	{title: "Sends, one connection", of: single, against: baselineSingle, target: ratioAtLeast(0.75)},
	{title: "Textbook transaction, 1 ms from the database", of: baselineFar},
	{
		title: "Sends, 1 ms from the database", of: far, against: baselineFar, target: ratio,
		method: "both sides go through a proxy, on the same cores, that adds at least 1 ms to each round trip",
	},
}

// A section is a further table, which is measured once. It returns the table with its notes.
type section struct {
	name string
	run  func(context.Context, *lab) (string, error)
	// onRequest leaves it out unless --only names it.
	onRequest bool
}

var sections = []section{{name: "calls", run: surveyBoth}, {name: "bytes", run: weigh}, {name: "citus", run: costOnCitus, onRequest: true}}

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
	for _, s := range sections {
		names = append(names, s.name)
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
