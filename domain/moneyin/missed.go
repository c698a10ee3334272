package moneyin

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/sendonce/sendonce/domain"
)

// MissedCase is the kind of case that a [Missed] deposit opens.
const MissedCase domain.CaseKind = "missed_deposit"

const (
	// creditedEarly is how long before a deposit arrives the team may have credited it on the payer's word.
	creditedEarly = 72 * time.Hour
	// feeShare lets a manual credit be less than the deposit by the provider's fee, up to a fiftieth.
	feeShare = 50
	// distinctName is the length from which an id in a note is no coincidence.
	distinctName = 6
)

// Missed is a provider's deposit that may have been credited some other way.
// It is in no account of ours, and only a person can credit it.
type Missed struct {
	ID       domain.ID
	Customer domain.CustomerID
	Provider domain.ProviderName
	Amount   domain.Money
	// Reference is the provider's id for it.
	Reference     string
	ReturnedMinor int64
}

// MissedDeposits are shared, like bookings, because an account can change hands.
var MissedDeposits = domain.NewSharedKind("missed deposits", func(m Missed) domain.ID { return m.ID })

func (m Missed) caseRef() domain.Ref {
	return domain.Ref{Customer: m.Customer, ID: domain.CaseID(MissedCase, m.ID.String())}
}

// noteReturn tells a person that some of the deposit went back, since only a person knows who has the money.
func (m Missed) noteReturn(d *domain.Draft, totalMinor int64) {
	if totalMinor <= m.ReturnedMinor {
		return
	}
	m.ReturnedMinor = totalMinor
	MissedDeposits.Put(d, m)
	back := domain.Money{Minor: totalMinor, Currency: m.Amount.Currency}
	d.OpenCase(domain.Case{
		Kind: domain.ProviderConcern, Customer: m.Customer, Provider: m.Provider, Subject: m.ID, Amount: back,
		Detail: back.String() + " of missed deposit " + m.Reference + " went back to its sender; if it was credited by hand, take that back",
	}, m.ID.String(), strconv.FormatInt(totalMinor, 10))
}

// Listed applies a deposit that a provider lists, as [Arrive] does. One that we have not booked
// and that may have been credited some other way becomes [Missed]. Its request is that of the account's owner.
type Listed struct {
	Arrive
	// Account is the instrument that was paid. It is zero if the account is not linked.
	Account domain.Instrument
	// Credits is of the account's wallet, since [Listed.CreditsFrom].
	Credits ByHand
}

// CreditsFrom is the earliest that the team could have credited the deposit by hand.
func (l Listed) CreditsFrom() time.Time {
	return cmp.Or(l.Arrival.At, l.Account.CreatedAt).Add(-creditedEarly)
}

// Applied is what became of a [Listed] deposit.
type Applied struct {
	// Moved says that it was credited or taken back just now.
	Moved bool
	// Case is set if it is [Missed], or if what went back of it was not taken back.
	Case domain.Case
}

// Decide implements [domain.Command].
func (l Listed) Decide(d *domain.Draft) (Applied, error) {
	if err := l.validate(); err != nil {
		return Applied{}, err
	}
	before, _ := credited(d, l.ID())
	if l.isNew(d) {
		l.withholdIf(d, l.doubt())
	}
	if _, err := l.Arrive.Decide(d); err != nil {
		return Applied{}, err
	}
	if after, booked := credited(d, l.ID()); booked {
		applied := Applied{Moved: after != before}
		if l.ReturnedMinor() > after.ReturnedMinor {
			applied.Case = domain.Cases.Find(d, l.withheldCase(after))
		}
		return applied, nil
	}
	return Applied{Case: domain.Cases.Find(d, MissedDeposits.Find(d, l.ID()).caseRef())}, nil
}

// doubt says why the deposit may have been credited already. It is empty if there is no reason to think so.
func (l Listed) doubt() string {
	// Providers give times to the millisecond at best, and some give none.
	predates := func(moment time.Time) bool {
		return !l.Arrival.At.IsZero() && l.Arrival.At.Before(moment.Truncate(time.Millisecond))
	}
	switch {
	case l.Account.ID.IsZero():
		return "its account is linked to no customer"
	case predates(l.Account.CreatedAt):
		return "it is from before its account was linked"
	case predates(l.Credits.UpgradedAt):
		return "it is from before the upgrade that began to credit missed deposits"
	}
	return l.resemblance(l.Credits.Moves, func(credit ManualMove) bool { return l.isAmountOf(credit) || l.isNamedBy(credit) })
}

// isNew reports whether the deposit is neither credited nor [Missed].
func (a Arrive) isNew(d *domain.Draft) bool {
	_, booked := credited(d, a.ID())
	_, isMissed := MissedDeposits.Get(d, a.ID())
	return !booked && !isMissed
}

// resemblance describes the first manual credit that is like the deposit. It is empty if none is.
func (a Arrive) resemblance(moves []ManualMove, isLike func(ManualMove) bool) string {
	for _, move := range moves {
		if move.Minor > 0 && move.Way != ByTransfer && isLike(move) {
			return "it resembles a manual credit of " + domain.Money{Minor: move.Minor, Currency: a.Arrival.Amount.Currency}.String()
		}
	}
	return ""
}

func (a Arrive) isAmountOf(credit ManualMove) bool {
	short := a.Arrival.Amount.Minor - credit.Minor
	return short >= 0 && short <= a.Arrival.Amount.Minor/feeShare
}

func (a Arrive) isNamedBy(credit ManualMove) bool {
	return slices.ContainsFunc([]string{a.Arrival.TransactionID, a.Arrival.Reference}, func(name string) bool {
		return credit.names(name) && (len(name) >= distinctName || a.isAmountOf(credit))
	})
}

// withholdIf makes the deposit [Missed], if there is a doubt.
func (a Arrive) withholdIf(d *domain.Draft, doubt string) {
	if doubt == "" {
		return
	}
	missed := Missed{ID: a.ID(), Customer: d.Customer, Provider: a.Provider, Amount: a.Arrival.Amount, Reference: a.Arrival.TransactionID}
	MissedDeposits.Insert(d, missed)
	d.OpenCase(domain.Case{
		Kind: MissedCase, Customer: d.Customer, Provider: a.Provider, Subject: missed.ID, Amount: missed.Amount,
		Detail: "deposit " + missed.Reference + " to " + domain.MaskAccount(a.Arrival.Account) + " was not credited: " + doubt +
			". Assign it unless the customer already has the money",
	}, missed.ID.String())
}

// CreditMissed books a [Missed] deposit to the customer whom an operator names, less what has gone back.
type CreditMissed struct {
	Deposit  domain.ID
	Customer domain.CustomerID
}

// Decide implements [domain.Command].
func (c CreditMissed) Decide(d *domain.Draft) (struct{}, error) {
	missed, known := MissedDeposits.Get(d, c.Deposit)
	if !known {
		return struct{}{}, ErrNoDeposit
	}
	if _, booked := credited(d, c.Deposit); booked {
		return struct{}{}, domain.Refuse(domain.ActionNotAllowed, "the deposit has been booked since")
	}
	Arrive{
		Provider: missed.Provider,
		Arrival:  domain.Arrival{TransactionID: missed.Reference, Amount: missed.Amount, ReturnedMinor: missed.ReturnedMinor},
	}.book(d, c.Customer)
	return struct{}{}, nil
}
