package domain

import (
	"slices"
	"time"
)

// Account is a line of the books.
type Account string

// The accounts. The first three exist for each customer; the others are the
// house's, and are only ever appended to, so nothing has to lock them.
const (
	// WalletAccount is what the customer can spend.
	WalletAccount Account = "wallet"
	// InFlightAccount holds sends until they are paid or refunded.
	InFlightAccount Account = "in_flight"
	// CardHoldAccount holds card authorizations until they are captured or released.
	CardHoldAccount Account = "card_holds"
	// BankAccount is the team's own money, outside any provider.
	BankAccount    Account = "bank"
	RevenueAccount Account = "revenue"
	ExpenseAccount Account = "provider_fees"
	// SuspenseAccount holds money that moved for no wallet that we know.
	SuspenseAccount Account = "suspense"
)

// Account is our float at the provider.
func (p ProviderName) Account() Account { return Account("provider:" + p) }

// EntryKind says why money moved. A subject has at most one entry of each kind.
type EntryKind string

// The kinds of entry.
const (
	EntrySend          EntryKind = "send"
	EntryPayment       EntryKind = "payment"
	EntryFee           EntryKind = "fee"
	EntryReturn        EntryKind = "return"
	EntryFeeReturn     EntryKind = "fee_return"
	EntryRefund        EntryKind = "refund"
	EntryReclaim       EntryKind = "reclaim"
	EntryReclaimReturn EntryKind = "reclaim_return"
	EntryReceipt       EntryKind = "receipt"
	EntryDeposit       EntryKind = "deposit"
	EntryDepositReturn EntryKind = "deposit_return"
	EntryAssignment    EntryKind = "assignment"
	EntryCardHold      EntryKind = "card_hold"
	EntryCardRelease   EntryKind = "card_release"
	EntryCardPayment   EntryKind = "card_payment"
	EntryCardRefund    EntryKind = "card_refund"
	EntryTopUp         EntryKind = "top_up"
	EntryProviderFee   EntryKind = "provider_fee"
)

// Entry debits one account and credits another by the same amount, so every
// journal balances by construction.
type Entry struct {
	Customer CustomerID
	// At is unique and rising within a wallet, so it also orders the statement.
	At time.Time
	// Subject is the transfer, deposit, hold or case that the entry is about.
	Subject ID
	Kind    EntryKind
	Debit   Account
	Credit  Account
	Amount  Money
	// Balance is what the wallet had available after the entry.
	Balance   int64
	Reference string
}

// Change is what the entry adds to the credit side of the given accounts.
func (e Entry) Change(accounts ...Account) int64 {
	var change int64
	if slices.Contains(accounts, e.Credit) {
		change += e.Amount.Minor
	}
	if slices.Contains(accounts, e.Debit) {
		change -= e.Amount.Minor
	}
	return change
}

// post is the only way that a balance changes. It skips an entry of nothing, such as no fee.
func (d *Draft) post(e Entry) Entry {
	if e.Amount.Minor == 0 {
		return e
	}
	wallet := d.wallet(e.Customer, e.Amount.Currency).after(e)
	e.At = d.Now
	if !e.At.After(wallet.LastEntryAt) {
		e.At = wallet.LastEntryAt.Add(time.Microsecond)
	}
	e.Balance, wallet.LastEntryAt = wallet.Available, e.At
	d.saveWallet(wallet)
	d.changes.Entries = append(d.changes.Entries, e)
	return e
}

// book posts money that has already moved, and so cannot be refused. What no
// wallet can take goes to suspense, with a review case.
func (d *Draft) book(e Entry, provider ProviderName) Entry {
	homeless := e.Customer == House
	if !homeless && d.wallet(e.Customer, e.Amount.Currency).takes(e) {
		return d.post(e)
	}
	owed := Money{Minor: e.Change(WalletAccount), Currency: e.Amount.Currency}
	if e.Credit == WalletAccount {
		e.Credit = SuspenseAccount
	} else {
		e.Debit = SuspenseAccount
	}
	d.openCase(Case{
		Kind: UnmatchedMoney, Customer: e.Customer, Provider: provider, Amount: owed,
		Detail: "no wallet could take this " + string(e.Kind) + ": " + e.Reference,
	}, e.Subject.String(), string(e.Kind))
	return d.post(e)
}

// suspenseCaseID is the id of the case that book opens for an entry.
func suspenseCaseID(subject ID, kind EntryKind) ID {
	return caseID(UnmatchedMoney, subject.String(), string(kind))
}
