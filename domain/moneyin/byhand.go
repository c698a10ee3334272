package moneyin

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/sendonce/sendonce/domain"
)

// Way is how the team moves a wallet's money by hand.
type Way string

// The ways. The first release had no corrections, so a transfer between wallets did their job.
const (
	ByDeposit    Way = "deposit"
	ByCorrection Way = "correction"
	ByTransfer   Way = "transfer"
)

// ManualMove is money that the team may have given a wallet or taken from it by hand, or proposes to.
type ManualMove struct {
	Way Way
	// Minor is negative for a debit.
	Minor int64
	// Account is the other side.
	Account domain.Account
	// Note is its reference or its reason.
	Note string
	At   time.Time
}

// names reports whether the note has an id in it, and not as part of a longer word or number.
func (m ManualMove) names(id string) bool {
	words := func(text string) string {
		return " " + strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
	}
	return m.Note != "" && id != "" && strings.Contains(words(m.Note), words(id))
}

// ByHand is what the team has done to one wallet. A provider's news that would do the same again waits for a person.
type ByHand struct {
	Moves []ManualMove
	// UpgradedAt is when listings began to be applied. The team dealt with what was missed before then.
	UpgradedAt time.Time
}

// undoing is a return or a reversal that is about to be booked.
type undoing struct {
	provider domain.ProviderName
	// ids name what is undone, which was made at madeAt.
	ids    []string
	madeAt time.Time
	// minor is negative for money that leaves the wallet. feeMinor may have been refunded with it.
	minor, feeMinor int64
}

// did reports whether a move looks like all or a part of the undoing. Customers often pay in what they have just
// sent, so a deposit or a transfer counts by its amount alone only from before the upgrade.
func (h ByHand) did(u undoing) bool {
	return slices.ContainsFunc(h.Moves, func(m ManualMove) bool {
		// A debit to suspense undoes an assignment, which [holder] allows for.
		if !m.At.After(u.madeAt) || (m.Minor < 0) != (u.minor < 0) || m.Minor < 0 && m.Account == domain.SuspenseAccount {
			return false
		}
		same := m.Minor == u.minor || m.Minor == u.minor+u.feeMinor
		part := m.Account == u.provider.Account() && u.minor/m.Minor >= 1
		return slices.ContainsFunc(u.ids, m.names) || part || same && (m.Way == ByCorrection || m.At.Before(h.UpgradedAt))
	})
}

// GoesBack is what a provider's word would give back to the wallet of a paid payout or, as a negative amount, take from that of a paid collection.
func GoesBack(t domain.Transfer, e domain.Evidence) (minor int64) {
	switch word := t.Conclude(e); {
	case t.Status != domain.Paid && t.Reclaim != domain.Reclaimed:
	case word == domain.PayoutReturned && t.Kind == domain.BankPayout:
		return t.Amount.Minor
	case word == domain.PayoutReturned && t.Kind == domain.Collection:
		return t.ReturnedMinor - t.Amount.Minor
	case word == domain.PayoutPaid && t.Kind == domain.Collection:
		return min(t.ReturnedMinor-e.Report.ReturnedMinor, 0)
	}
	return 0
}

// Objection says why the provider's word that a transfer went back must not be booked. It is empty if it may be.
func (h ByHand) Objection(t domain.Transfer, e domain.Evidence) string {
	minor := GoesBack(t, e)
	switch {
	case minor == 0 || !h.did(undoing{provider: t.Provider, ids: []string{t.ID.String()}, madeAt: t.CreatedAt, minor: minor, feeMinor: t.FeeMinor}):
		return ""
	case minor > 0:
		return "the provider says that it came back, but it was not refunded, because a manual credit resembles its refund"
	}
	return notTakenBack(domain.Money{Minor: t.ReturnedMinor - minor, Currency: t.Amount.Currency}, "it", resemblesADebit)
}

// Withheld is a report as it is applied when there is an objection to it: it opens a case, and moves nothing.
func Withheld(r domain.PayoutReport, objection string) domain.PayoutReport {
	return domain.PayoutReport{State: domain.PayoutUnknown, Exists: true, ProviderRef: r.ProviderRef, Reason: r.Summary(), Concern: objection}
}

const resemblesADebit = "a manual debit resembles it"

func notTakenBack(total domain.Money, of, why string) string {
	return "the provider says that " + total.String() + " of " + of + " went back, but that was not taken back, because " + why
}
