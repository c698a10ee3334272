package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	operatorEvery = 400 * time.Millisecond
	// operatorPatience is short, since a look-up at a bank that is down gets 503 again and again.
	operatorPatience = 3 * time.Second
	casesAtOnce      = 12
)

// The API does not say which of these a case offers, so the operator tries any.
var (
	transferActions = odds(map[string]int{"refund": 4, "mark_paid": 3, "reclaim": 1, "dismiss": 1})
	otherActions    = odds(map[string]int{"assign": 2, "dismiss": 1})
)

// operate is an operator who reads nothing and takes whatever action the service allows. The checker learns
// what came of it from the service's own records, whose reasons say what was asked for.
func (r *round) operate(ctx context.Context) {
	tries := map[string]int{}
	for pause(ctx, r.paced(operatorEvery)) {
		turn, cancel := context.WithTimeout(ctx, operatorPatience)
		var acting sync.WaitGroup
		acting.Go(func() { r.reviewHeld(turn) })
		acting.Go(func() { r.correct(turn) })
		cases, _ := list[reviewCase](turn, r.client, openCases, "") // The next turn reads them again.
		// The cases that were tried least come first, since a new one may be open for only a moment.
		slices.SortFunc(cases, func(a, b reviewCase) int { return tries[a.ID] - tries[b.ID] })
		for _, c := range cases[:min(len(cases), casesAtOnce)] {
			tries[c.ID]++
			acting.Go(func() { r.resolve(turn, c) })
		}
		acting.Wait()
		cancel()
	}
}

// act posts under a fresh key, and counts the outcome.
func (r *round) act(ctx context.Context, name string, req request) answer {
	req.key = fmt.Sprint("act-", rand.Uint64())
	a := r.client.ask(ctx, req)
	if a.status != 0 {
		r.report.acts.add(name + ": " + a.outcome())
	}
	return a
}

func (r *round) reviewHeld(ctx context.Context) {
	held, _ := list[transfer](ctx, r.client, allTransfers+"&status=held", "")
	var acting sync.WaitGroup
	for _, t := range held[:min(len(held), 4*casesAtOnce)] {
		decision := pick("release", "release", "release", "reject")
		acting.Go(func() {
			r.act(ctx, decision, request{path: "/v1/transfers/" + t.ID + "/" + decision, body: object{"reason": "careless"}})
		})
	}
	acting.Wait()
}

func (r *round) resolve(ctx context.Context, c reviewCase) {
	action, body := pick(transferActions...), object{"reason": "careless"}
	if c.Transfer == "" {
		action = pick(otherActions...)
	}
	switch {
	case action == "assign":
		assignee := nthWallet(len(bankKinds)*rand.N(r.customers()/len(bankKinds)) + max(wallet{currency: c.Currency}.place(), 0)).customer
		body["customerId"], body["reason"] = assignee, assignee
	case c.Transfer != "" && c.Transfer[len(c.Transfer)-1] < '4' && oneIn(2):
		// Three in four transfers are never overridden, since an override excuses a wrong end.
		r.propose(ctx, object{"kind": "override", "transferId": c.Transfer, "status": pick(paid, failed), "reason": "careless"})
		return
	}
	body["action"] = action
	r.act(ctx, action, request{path: "/v1/cases/" + c.ID + "/resolve", body: body})
}

// correct credits or debits a wallet, or reverses a deposit that its bank may be reversing too.
func (r *round) correct(ctx context.Context) {
	w := nthWallet(rand.N(r.customers()))
	if oneIn(2) {
		// It is smaller than any deposit or return, or the service would ask whether it stood in for one.
		r.propose(ctx, object{
			"kind": pick("credit", "debit"), "customerId": w.customer, "amountMinor": 1 + rand.N(20), "currency": w.currency,
			"account": pick("bank", "revenue", "write_off"), "reason": "careless",
		})
		return
	}
	lines, _, _ := page[statementLine](ctx, r.client, "/v1/entries?limit=100&currency="+w.currency, w.customer)
	arrived := func(l statementLine) bool { return l.Kind == "deposit" && l.Reference != w.customer+"/opening" }
	if i := slices.IndexFunc(lines, arrived); i >= 0 {
		r.propose(ctx, object{"kind": "reversal", "depositId": lines[i].Subject, "reason": lines[i].Reference})
	}
}

// propose has the proposer approve a correction while a colleague approves it twice, or rejects it.
func (r *round) propose(ctx context.Context, terms object) {
	kind := terms["kind"].(string)
	proposal := r.act(ctx, "propose "+kind, request{path: "/v1/corrections", body: terms})
	if proposal.status != http.StatusCreated {
		return
	}
	var racing sync.WaitGroup
	for i, decision := range []string{"approve", "approve", pick("approve", "approve", "reject")} {
		racing.Go(func() {
			r.act(ctx, decision+" "+kind, request{path: "/v1/corrections/" + proposal.ID + "/" + decision, body: object{"reason": "careless"}, byColleague: i > 0})
		})
	}
	racing.Wait()
}
