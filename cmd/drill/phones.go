package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	phonesAtOnce = 256
	// Past longestBacklog, sends slow to a trickle. Otherwise a slow machine would make its payouts after the last fault.
	longestBacklog = 1500
	trickle        = 10 * time.Millisecond
)

type wallet struct{ customer, currency string }

// nthWallet is the one wallet of a customer. Customers take turns between the banks.
func nthWallet(n int) wallet {
	return wallet{fmt.Sprint("customer-", n), bankKinds[n%len(bankKinds)].currency}
}

func (o options) customers() int { return min(max(o.Sends/70, 100), 1000) }

// habit is what a customer does besides tapping Send once.
type habit int

const (
	sendsOnce habit = iota
	tapsTwice
	repeatsLater
	changesAmount
	cancels
	abandons
)

// send is a phone's record of one key: what it asked for, and all that it was told.
type send struct {
	wallet
	key     string
	account account
	amount  int64
	habit   habit
	// answers are to the send itself, and followUp is to the changed request, the cancel or the abandon.
	answers  []answer
	followUp answer
}

// Each list is drawn from evenly, so its repeats are its odds.
var (
	accountOdds = odds(map[account]int{goodAccount: 938, failingAccount: 25, returningAccount: 25, closedAccount: 10, stuckAccount: 2})
	habitOdds   = odds(map[habit]int{sendsOnce: 82, tapsTwice: 8, repeatsLater: 3, changesAmount: 1, cancels: 3, abandons: 3})
)

func odds[T cmp.Ordered](weights map[T]int) (choices []T) {
	for _, choice := range slices.Sorted(maps.Keys(weights)) {
		choices = append(choices, slices.Repeat([]T{choice}, weights[choice])...)
	}
	return choices
}

func draw[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// openWallets makes the customers, and returns what was deposited. A few are poor enough to run dry.
func (r *round) openWallets(ctx context.Context) (map[wallet]int64, error) {
	deposits := map[wallet]int64{}
	var opening errgroup.Group
	opening.SetLimit(phonesAtOnce)
	for n := range r.customers() {
		w := nthWallet(n)
		deposits[w] = 1_000_000_000_000
		if n%49 == 48 {
			deposits[w] = 50_000
		}
		requests := []request{newCustomer(w.customer), newDeposit(w, "opening", deposits[w])}
		for a := range fates {
			requests = append(requests, newRecipient(w.customer, string(a), w.currency, object{"account": a}))
		}
		opening.Go(func() error { return r.client.create(ctx, requests...) })
	}
	return deposits, opening.Wait()
}

// runPhones starts sends at the given rate for as long as the round wants more.
func (r *round) runPhones(ctx context.Context) (sends []*send) {
	random := rand.New(rand.NewPCG(r.seed, 1))
	var phones errgroup.Group
	phones.SetLimit(phonesAtOnce)
	for started := time.Now(); ctx.Err() == nil && r.wantsLoad(); r.begun.Add(1) {
		time.Sleep(time.Until(started.Add(time.Duration(len(sends)) * time.Second / time.Duration(r.Rate))))
		if r.backlog.Load() > longestBacklog {
			time.Sleep(trickle)
		}
		customer := random.IntN(r.customers())
		if random.IntN(20) == 0 {
			customer %= len(bankKinds) // These are busy on every instance at once.
		}
		s := &send{
			wallet: nthWallet(customer), key: fmt.Sprint("send-", len(sends)),
			account: draw(random, accountOdds), amount: 100 + random.Int64N(9900), habit: draw(random, habitOdds),
		}
		sends = append(sends, s)
		phones.Go(func() error {
			s.play(ctx, r.client)
			if s.acknowledged() != "" && !s.wasCancelled() && s.account != closedAccount {
				r.backlog.Add(1)
			}
			return nil
		})
	}
	_ = phones.Wait() // Whatever goes wrong is in the records.
	return sends
}

func (s *send) play(ctx context.Context, c *client) {
	after := func(longest time.Duration, r request) answer {
		pause(ctx, rand.N(longest+1))
		return c.ask(ctx, r)
	}
	original := newSend(s.wallet, s.key, string(s.account), s.amount)
	var first, second answer
	var meanwhile sync.WaitGroup
	var hesitation time.Duration
	switch s.habit {
	case tapsTwice:
		meanwhile.Go(func() { second = c.ask(ctx, original) })
	case abandons:
		hesitation = 10 * time.Millisecond
		meanwhile.Go(func() { s.followUp = after(hesitation, newAbandon(s.wallet, s.key)) })
	}
	first = after(hesitation, original)
	meanwhile.Wait()

	s.answers = []answer{first}
	switch {
	case s.habit == tapsTwice:
		s.answers = append(s.answers, second)
	case s.habit == repeatsLater:
		s.answers = append(s.answers, after(time.Second, original))
	case s.habit == changesAmount:
		s.followUp = c.ask(ctx, newSend(s.wallet, s.key, string(s.account), s.amount+1))
	case s.habit == cancels && first.status == http.StatusAccepted:
		s.followUp = after(100*time.Millisecond, request{path: "/v1/transfers/" + first.ID + "/cancel", customer: s.customer, key: s.key})
	}
}
