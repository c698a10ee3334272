package main

import (
	"context"
	"slices"
	"time"
)

// evidence is all that the checker knows: what the API told the clients, and the banks' books.
type evidence struct {
	deposits  map[wallet]int64
	sends     []*send
	histories []*history

	// These are read through the API at the end.
	transfers []transfer
	balances  map[wallet]balance
	cases     []reviewCase

	payouts []payout
}

type transfer struct {
	ID        string  `json:"id"`
	Status    status  `json:"status"`
	Customer  string  `json:"customerId"`
	Recipient account `json:"recipientId"`
	Amount    int64   `json:"amountMinor"`
	Currency  string  `json:"currency"`
	Memo      string  `json:"memo"`
}

type balance struct {
	Currency  string `json:"currency"`
	Available int64  `json:"availableMinor"`
	Pending   int64  `json:"pendingMinor"`
}

type reviewCase struct {
	Kind     string `json:"kind"`
	Transfer string `json:"transferId"`
	Detail   string `json:"detail"`
}

const (
	allTransfers = "/v1/transfers?limit=1000"
	openCases    = "/v1/cases?limit=1000&status=open"
)

// settle waits for the service to finish what can be finished. If it does not, the checker will say so.
func (r *round) settle(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, r.Patience)
	defer cancel()
	for !r.settled(ctx) && pause(ctx, time.Second) {
	}
}

// settled is stricter than the checker: it accepts a review case only where no
// final word may ever come, so that a second payout has every chance to show.
func (r *round) settled(ctx context.Context) bool {
	cases, err := list[reviewCase](ctx, r.client, openCases, "")
	if err != nil {
		return false
	}
	inReview := transfersIn(cases)
	awaited := func(t transfer) bool {
		hopeless := t.Recipient == stuckAccount || t.Recipient == closedAccount
		return !hopeless || !inReview[t.ID]
	}
	// Pending comes twice because a deferred send goes back to it.
	for _, status := range []string{"pending", "sending", "submitted", "pending"} {
		unfinished, err := list[transfer](ctx, r.client, allTransfers+"&status="+status, "")
		if err != nil || slices.ContainsFunc(unfinished, awaited) {
			return false
		}
	}
	return true
}

func transfersIn(cases []reviewCase) map[string]bool {
	ids := map[string]bool{}
	for _, c := range cases {
		ids[c.Transfer] = true
	}
	return ids
}

// gather brings everything to rest, and reads the final state.
func (r *round) gather(ctx context.Context, e *evidence) (err error) {
	if err := r.cluster.stopWorkers(ctx); err != nil {
		return err
	}
	for _, b := range r.banks {
		e.payouts = append(e.payouts, b.closeBooks(ctx)...)
	}
	delivering, cancel := context.WithTimeout(ctx, giveUpAfter)
	defer cancel()
	await(delivering, func() bool { return r.webhooks.owed.Load() == 0 })

	if e.transfers, err = list[transfer](ctx, r.client, allTransfers, ""); err != nil {
		return err
	}
	e.transfers = slices.DeleteFunc(e.transfers, func(t transfer) bool { return t.Recipient == historyPayee })
	e.balances = map[wallet]balance{}
	for w := range e.deposits {
		balances, err := list[balance](ctx, r.client, "/v1/balances", w.customer)
		if err != nil {
			return err
		}
		for _, b := range balances {
			e.balances[wallet{w.customer, b.Currency}] = b
		}
	}
	e.cases, err = list[reviewCase](ctx, r.client, openCases, "")
	return err
}
