package main

import (
	"fmt"
	"net/http"
	"slices"
)

// promise is something that must hold whatever fails.
type promise string

const (
	oneAnswer        promise = "Every key gets an answer, and keeps to it"
	acknowledgedKept promise = "Every acknowledged transfer exists"
	debitedOnce      promise = "No key is debited twice, or after a refusal"
	paidOnce         promise = "No key is paid twice, or after a refusal"
	paidOrRefunded   promise = "Nothing is both paid and refunded"
	agreesWithBank   promise = "Every final status agrees with the bank"
	moneyConserved   promise = "Money is conserved in every wallet"
	finalOrInReview  promise = "Everything ends final or in a review case"
	linearizable     promise = "Every history is linearizable"
	booksSound       promise = "sendonce verify finds the books sound"
)

var promises = []promise{
	oneAnswer, acknowledgedKept, debitedOnce, paidOnce, paidOrRefunded,
	agreesWithBank, moneyConserved, finalOrInReview, linearizable, booksSound,
}

const (
	insufficientFunds = "insufficient_funds"
	keyAbandoned      = "key_abandoned"
	keyReused         = "idempotency_key_reused"
	notCancellable    = "not_cancellable"
)

// violations has the details of each promise that was broken.
type violations map[promise][]string

func (v violations) add(broken promise, format string, args ...any) {
	v[broken] = append(v[broken], fmt.Sprintf(format, args...))
}

// check shares no code with the service, and never reads its database.
func (e *evidence) check() violations {
	v := violations{}
	transfers := byKey(e.transfers, func(t transfer) string { return t.Memo })
	payouts := byKey(e.payouts, func(p payout) string { return p.Memo })
	inReview := transfersIn(e.cases)
	expected := map[wallet]balance{}
	for w, amount := range e.deposits {
		expected[w] = balance{Currency: w.currency, Available: amount}
	}

	for _, s := range e.sends {
		made, booked := transfers[s.key], payouts[s.key]
		s.checkAnswers(v)
		s.checkOnce(v, made, booked)
		for _, t := range made {
			s.checkStatus(v, t, booked, inReview[t.ID])
		}
		expected[s.wallet] = s.charge(expected[s.wallet], made, booked)
		delete(transfers, s.key)
		delete(payouts, s.key)
	}
	for key := range transfers {
		v.add(debitedOnce, "nobody sent %q, but it has a transfer", key)
	}
	for key := range payouts {
		v.add(paidOnce, "nobody sent %q, but the bank has a payout for it", key)
	}
	for w, want := range expected {
		if got := e.balances[w]; got != want {
			v.add(moneyConserved, "%s has %s %d available and %d pending; its deposits and the bank's books leave %d and %d",
				w.customer, w.currency, got.Available, got.Pending, want.Available, want.Pending)
		}
	}
	for _, c := range e.cases {
		// These banks never lie, so any other case means that the service has lost track.
		if c.Kind != "unknown_outcome" {
			v.add(agreesWithBank, "a case of kind %s is open: %s", c.Kind, c.Detail)
		}
	}
	for _, h := range e.histories {
		if !h.linearizable() {
			v.add(linearizable, "no order of the %d calls on %s explains their answers", len(h.calls), h.customer)
		}
	}
	return v
}

func byKey[T any](items []T, key func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range items {
		groups[key(item)] = append(groups[key(item)], item)
	}
	return groups
}

// acknowledged is the id that the client was given, if any.
func (s *send) acknowledged() string {
	for _, a := range s.answers {
		if a.status == http.StatusAccepted {
			return a.ID
		}
	}
	return ""
}

func (s *send) wasCancelled() bool { return s.habit == cancels && s.followUp.status == http.StatusOK }

func (s *send) checkAnswers(v violations) {
	first, id := s.answers[0], s.acknowledged()
	if id == "" && first.Error != insufficientFunds && (first.Error != keyAbandoned || s.habit != abandons) {
		v.add(oneAnswer, "%s got %s", s.key, first)
	}
	for _, other := range s.answers[1:] {
		if other != first {
			v.add(oneAnswer, "%s got %d %s and also %d %s", s.key, first.status, first.body, other.status, other.body)
		}
	}
	switch then := s.followUp; {
	case s.habit == changesAmount && then.Error != keyReused:
		v.add(oneAnswer, "%s got %s, and with another amount %s", s.key, first, then)
	case s.habit == abandons && (then.status != http.StatusOK || then.Transfer.ID != id):
		v.add(oneAnswer, "%s got %s, but abandoning it got %s", s.key, first, then)
	case s.habit == cancels && id != "" && !s.wasCancelled() && then.Error != notCancellable:
		v.add(oneAnswer, "%s got %s, but cancelling it got %s", s.key, first, then)
	}
}

func (s *send) checkOnce(v violations, made []transfer, booked []payout) {
	id, allowed := s.acknowledged(), 1
	if id == "" && s.answers[0].status != 0 {
		allowed = 0
	}
	asAsked := func(t transfer) bool {
		return t.ID == id && wallet{t.Customer, t.Currency} == s.wallet && t.Recipient == s.account && t.Amount == s.amount
	}
	if id != "" && !slices.ContainsFunc(made, asAsked) {
		v.add(acknowledgedKept, "%s was acknowledged as %s, which is not there as it was asked for", s.key, id)
	}
	if len(made) > allowed {
		v.add(debitedOnce, "%s got %s, and its transfers number %d", s.key, s.answers[0], len(made))
	}
	if len(booked) > allowed {
		v.add(paidOnce, "%s got %s, and its payouts at the bank number %d", s.key, s.answers[0], len(booked))
	}
	for _, p := range booked {
		if p.Account != s.account || p.Amount != s.amount || p.Currency != s.currency {
			v.add(agreesWithBank, "%s asked for %s %d to %s, but the bank has %s %d to %s",
				s.key, s.currency, s.amount, s.account, p.Currency, p.Amount, p.Account)
		}
	}
}

func (s *send) checkStatus(v violations, t transfer, booked []payout, inReview bool) {
	var truth status = "never sent"
	switch {
	case len(booked) > 0:
		truth = booked[0].State
	case s.wasCancelled():
		truth = cancelled
	case s.account == closedAccount:
		truth = failed
	}
	switch refunded := t.Status.refunded() || s.wasCancelled(); {
	case refunded && (truth == paid || truth == accepted):
		v.add(paidOrRefunded, "%s was refunded, but the bank has it as %s", s.key, truth)
	case (t.Status.final() || refunded) && t.Status != truth:
		v.add(agreesWithBank, "%s is %s, but in truth it was %s", s.key, t.Status, truth)
	case !t.Status.final() && !inReview:
		v.add(finalOrInReview, "%s is still %s, with no review case", s.key, t.Status)
	}
}

// charge takes from a wallet what the bank paid out for the key. Only the money of an unfinished transfer may be in between.
func (s *send) charge(b balance, made []transfer, booked []payout) balance {
	if slices.ContainsFunc(made, func(t transfer) bool { return !t.Status.final() }) {
		b.Available -= s.amount + feeMinor
		b.Pending += s.amount + feeMinor
		return b
	}
	for _, p := range booked {
		if !p.State.refunded() {
			b.Available -= p.Amount + feeMinor
		}
	}
	return b
}
