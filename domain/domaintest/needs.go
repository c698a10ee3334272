package domaintest

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sendonce/sendonce/domain"
)

// load returns the least that a unit of work may hand to a decision.
func (w *World) load(needs domain.Needs) *domain.Snapshot {
	loaded := domain.NewSnapshot(w.Now)
	for _, customer := range needs.Customers {
		pick(loaded.Customers, w.Customers, customer)
	}
	for ref, wallet := range w.Wallets {
		if slices.Contains(needs.Customers, ref.Customer) {
			loaded.Wallets[ref] = wallet
		}
	}
	for ref, claim := range w.Claims {
		if ref.Key == needs.Claim.Key {
			loaded.Claims[ref] = claim
		}
	}
	if needs.PendingOf != domain.House {
		for id, t := range w.Transfers {
			if t.Customer == needs.PendingOf && t.Status == domain.Pending {
				loaded.Transfers[id] = t
			}
		}
	}
	pick(loaded.Recipients, w.Recipients, needs.Recipient)
	pick(loaded.Transfers, w.Transfers, needs.Transfer)
	pick(loaded.Instruments, w.Instruments, needs.Instrument)
	pick(loaded.Holds, w.Holds, needs.Hold)
	pick(loaded.Cases, w.Cases, needs.Case)
	pick(loaded.Bookings, w.Bookings, needs.Booking)
	return loaded
}

func pick[K comparable, V any](into, from map[K]V, key K) {
	if value, exists := from[key]; exists {
		into[key] = value
	}
}

// checkReads decides again with everything in view: what was not asked for must make no difference.
func (w *World) checkReads(needs domain.Needs, loaded *domain.Snapshot, decide domain.DecideFunc, decision domain.Decision, err error) error {
	if !reflect.DeepEqual(loaded, w.load(needs)) {
		return errors.New("the decision changed its snapshot")
	}
	informed, informedErr := decide(w.Snapshot)
	if !reflect.DeepEqual(informed, decision) || fmt.Sprint(informedErr) != fmt.Sprint(err) {
		return fmt.Errorf("the decision is not pure, or reads more than it needs: %+v", needs)
	}
	return nil
}

// checkLocks leaves out cases, notes, events and tasks, which are only ever added and need no lock.
func checkLocks(needs domain.Needs, c *domain.Changes) error {
	owners := slices.Concat(
		ownersOf(c.Customers, func(c domain.Customer) domain.CustomerID { return c.ID }),
		ownersOf(c.Wallets, func(w domain.Wallet) domain.CustomerID { return w.Customer }),
		ownersOf(c.Recipients, func(r domain.Recipient) domain.CustomerID { return r.Customer }),
		ownersOf(slices.Concat(c.NewTransfers, c.Transfers), func(t domain.Transfer) domain.CustomerID { return t.Customer }),
		ownersOf(c.Instruments, func(i domain.Instrument) domain.CustomerID { return i.Customer }),
		ownersOf(c.Holds, func(h domain.CardHold) domain.CustomerID { return h.Customer }),
		ownersOf(c.Entries, func(e domain.Entry) domain.CustomerID { return e.Customer }),
	)
	for _, owner := range owners {
		if !slices.Contains(needs.Customers, owner) {
			return fmt.Errorf("the decision changes what %q owns, but locked only %q", owner, needs.Customers)
		}
	}
	return nil
}

func ownersOf[V any](things []V, owner func(V) domain.CustomerID) []domain.CustomerID {
	owners := make([]domain.CustomerID, len(things))
	for i, thing := range things {
		owners[i] = owner(thing)
	}
	return owners
}
