// Package cards decides card authorizations, and books captures and refunds.
// A processor's events come repeated, late and in any order.
package cards

import (
	"maps"
	"strconv"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/records"
)

// holdLifetime is how long an authorization keeps money aside without a capture.
const holdLifetime = 7 * 24 * time.Hour

// Hold is all that we know of one card authorization.
type Hold struct {
	ID       domain.ID
	Customer domain.CustomerID
	// Card is zero on the holds of the first release, which recorded none.
	Card     domain.ID
	Currency domain.Currency
	// AskedMinor is the amount of the latest request, and Declined is our answer to it, or empty for an approval.
	AskedMinor int64
	Declined   domain.RefusalCode
	// Approvals has, for each request that was approved, how much of the hold it still needs.
	Approvals map[string]int64
	// HeldMinor is what is kept aside now.
	HeldMinor int64
	// CapturedMinor is what has been captured, and RefundedMinor is the part of that which has been refunded.
	CapturedMinor int64
	RefundedMinor int64
	// Ended is set once the processor has released the authorization, or it has expired.
	Ended bool
	// Entries counts the hold's entries, which gives each its part.
	Entries int64
	// CreatedAt moves on when the hold grows. Its lifetime and its day under the limits count from then.
	CreatedAt time.Time
}

// Spending sums up a customer's card use in one currency.
type Spending struct {
	domain.WalletRef
	// Usage counts authorizations against the policy's card limits.
	Usage domain.Usage
	// CapturedMinor is what has been captured and not refunded, and UnmatchedMinor is the part of that with no hold.
	CapturedMinor  int64
	UnmatchedMinor int64
}

var (
	// Holds has one for each authorization that has been heard of.
	Holds = domain.NewKind("card holds", func(h Hold) domain.Ref { return domain.Ref{Customer: h.Customer, ID: h.ID} })
	// OpenHolds are those that keep money aside, oldest first.
	OpenHolds = records.NewQuery[domain.CustomerID]("open card holds", Holds,
		func(h Hold) bool { return h.HeldMinor > 0 }, func(a, b Hold) int { return a.CreatedAt.Compare(b.CreatedAt) })
	// Spendings are made by a customer's first card use in a currency.
	Spendings = domain.NewKind("card spending", func(s Spending) domain.WalletRef { return s.WalletRef })
)

// Use is a card event, with the instrument that it names. Its request is that of the card's owner, or the [domain.House]'s.
type Use struct {
	domain.CardFact
	Provider domain.ProviderName
	// Instrument is zero when no card of ours has the name.
	Instrument domain.ID
}

// Reads implements [domain.Reader].
func (u Use) Reads(r domain.Request) records.Reads {
	wallet := domain.WalletRef{Customer: r.Customer, Currency: u.Amount.Currency}
	return records.Reads{domain.Instruments.Read(r.Ref(u.Instrument)), Holds.Read(r.Ref(u.HoldID())), domain.Wallets.Read(wallet), Spendings.Read(wallet)}
}

// HoldID is the id of the authorization that the event names.
func (u Use) HoldID() domain.ID { return domain.NameID("hold", string(u.Provider), u.AuthorizationID) }

// hold returns the record of the authorization, which is new if this is the first that is heard of it.
func (u Use) hold(d *domain.Draft) Hold {
	hold, known := Holds.Get(d, d.Ref(u.HoldID()))
	if !known {
		hold = Hold{ID: u.HoldID(), Customer: d.Customer, Card: u.Instrument, CreatedAt: d.Now}
	}
	if hold.HeldMinor == 0 && hold.CapturedMinor == 0 {
		hold.Currency = u.Amount.Currency
	}
	return hold
}

func spending(d *domain.Draft, currency domain.Currency) Spending {
	ref := domain.WalletRef{Customer: d.Customer, Currency: currency}
	found := Spendings.Find(d, ref)
	found.WalletRef = ref
	return found
}

// move posts an entry that adds to the hold or, with a negative amount, frees some of it.
func (h *Hold) move(d *domain.Draft, minor int64, reference string) {
	entry := domain.Entry{
		Customer: h.Customer, Subject: h.ID, Kind: domain.EntryCardHold, Part: h.Entries, Debit: domain.WalletAccount, Credit: domain.CardHoldAccount,
		Amount: domain.Money{Minor: max(minor, -minor), Currency: h.Currency}, Reference: reference,
	}
	if minor < 0 {
		entry = entry.Reversed(domain.EntryCardRelease)
	}
	if minor != 0 {
		h.HeldMinor, h.Entries = h.HeldMinor+minor, h.Entries+1
		d.Announce(d.Post(entry))
	}
}

// maxApprovals bounds a hold's record. Further approvals share one entry, and cannot be withdrawn.
const maxApprovals = 64

// approve records that a request relies on the hold. Like every change to Approvals it
// makes a new map, because the old one is put back if the decision fails.
func (h *Hold) approve(request domain.ID, minor int64) {
	approvals, name := map[string]int64{}, request.String()
	if maps.Copy(approvals, h.Approvals); len(approvals) >= maxApprovals {
		name = ""
	}
	approvals[name] = max(approvals[name], min(minor, h.HeldMinor))
	h.Approvals = approvals
}

// capture frees as much of the hold as was captured. The rest stays held, since more captures may follow.
func (h *Hold) capture(d *domain.Draft, minor int64) {
	h.move(d, -min(h.HeldMinor, minor), "")
	h.CapturedMinor, h.Approvals = min(h.CapturedMinor+minor, domain.MaxMinor), maps.Clone(h.Approvals)
	for request, needed := range h.Approvals {
		h.Approvals[request] = max(needed-minor, 0)
	}
}

// release frees money that will not be captured, and gives its allowance back.
func (h *Hold) release(d *domain.Draft, minor int64) {
	if minor == 0 {
		return
	}
	h.move(d, -minor, "")
	var count int64
	if h.HeldMinor == 0 && h.CapturedMinor == 0 {
		count = -1
	}
	used := spending(d, h.Currency)
	used.Usage = used.Usage.Plus(d.Calendar, h.CreatedAt, -minor, count)
	Spendings.Put(d, used)
}

func (h Hold) end(d *domain.Draft) {
	h.release(d, h.HeldMinor)
	h.Ended, h.Approvals = true, nil
	Holds.Put(d, h)
}

// term tells the task that ends the hold from those that were queued before it grew. The first release's tasks name none.
func (h Hold) term() string {
	if h.Card.IsZero() {
		return ""
	}
	return strconv.FormatInt(h.CreatedAt.UnixMicro(), 10)
}

// ExpireHold ends an authorization when its time is up, and frees what it still holds.
type ExpireHold struct {
	Hold domain.ID
	// Term is the task's Ref.
	Term string
}

// Decide implements [domain.Command].
func (e ExpireHold) Decide(d *domain.Draft) (struct{}, error) {
	if hold, known := Holds.Get(d, d.Ref(e.Hold)); known && !hold.Ended && hold.term() == e.Term {
		hold.end(d)
	}
	return struct{}{}, nil
}
