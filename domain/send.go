package domain

import (
	"cmp"
	"strconv"
)

const opSend Operation = "send"

// SendIntent is what a customer confirmed when they tapped Send.
type SendIntent struct {
	Recipient RecipientID
	Amount    Money
	Memo      string
}

// Validate implements [KeyedCommand].
func (s SendIntent) Validate() error {
	return cmp.Or(ValidateName("recipientId", s.Recipient), s.Amount.Validate(), validateText("memo", s.Memo))
}

// Identity implements [KeyedCommand].
func (s SendIntent) Identity() (Operation, Fingerprint) {
	return opSend, moneyFingerprint(s.Amount, string(s.Recipient), s.Memo)
}

func moneyFingerprint(m Money, fields ...string) Fingerprint {
	return fingerprint(append([]string{strconv.FormatInt(m.Minor, 10), string(m.Currency)}, fields...)...)
}

// UnpreparedError stops a fresh send that lacks its verdict or its payee's lock.
// Both take I/O, so the caller gets them and runs the send again; a replay never comes this far.
type UnpreparedError struct{ Screening }

func (*UnpreparedError) Error() string { return "the send needs a verdict or its payee" }

// Send debits a wallet and makes a transfer.
type Send struct {
	SendIntent
	Policy  *Policy
	Routes  Routes
	Verdict Verdict
	// Payee is the customer whose wallet the recipient is, once that is known.
	Payee CustomerID
}

// Needs implements [Command].
func (s Send) Needs(r Request) Needs {
	needs := Needs{Transfer: r.KeyID, Recipient: RecipientRef{Customer: r.Customer, ID: s.Recipient}}
	if s.Payee != House {
		needs.Customers = []CustomerID{s.Payee}
	}
	return needs
}

// Decide implements [Command].
func (s Send) Decide(d *Draft) (Transfer, error) {
	_, fingerprint := s.Identity()
	t := Transfer{
		ID: d.KeyID, Customer: d.Customer, Kind: BankPayout, Recipient: s.Recipient, Amount: s.Amount, Memo: s.Memo,
		Provider: s.Routes.For(s.Amount.Currency), FeeMinor: s.Policy.Fees[s.Amount.Currency].On(s.Amount.Minor),
		Key: d.Key, Fingerprint: fingerprint, Actor: d.Actor, Checks: s.checks(),
	}
	if s.Payee != House {
		t.Kind, t.Payee, t.Provider = WalletTransfer, s.Payee, ""
		t.FeeMinor = s.Policy.WalletFees[s.Amount.Currency].On(s.Amount.Minor)
	}
	if err := s.admit(d, t); err != nil {
		return Transfer{}, err
	}

	t.CreatedAt = d.post(t.entry(EntrySend, WalletAccount, InFlightAccount, t.total())).At
	d.countUsage(t, +1)
	if s.Verdict == Hold {
		d.become(&t, Held)
	} else {
		d.start(&t, d.Now.Add(s.Policy.DispatchDelay))
	}
	d.save(t)
	return t, nil
}

// admit returns the first rule that refuses the send, in the order that the manual lists them.
func (s Send) admit(d *Draft, t Transfer) error {
	customer := d.Customers[d.Customer]
	recipient, known := d.Recipients[RecipientRef{Customer: d.Customer, ID: s.Recipient}]
	payee, toWallet := recipient.Destination.Wallet()
	_, abandoned := d.Claims[ClaimRef{Key: d.KeyID, Operation: opAbandon}]

	switch standing := customer.maySpend(); {
	case abandoned:
		return Refuse(KeyAbandoned, "this key was abandoned; a new send needs a new key")
	case standing != nil:
		return standing
	case !known:
		return Refuse(RecipientNotFound, "the customer has no such recipient")
	case recipient.Currency != s.Amount.Currency:
		return Refuse(CurrencyMismatch, "the recipient is paid in "+string(recipient.Currency))
	case !toWallet && t.Provider == "":
		return Refuse(CurrencyUnsupported, "no provider pays "+string(s.Amount.Currency))
	case s.Verdict == Reject || s.Policy.Blocked.Blocks(recipient):
		return Refuse(ScreeningRejected, "this transfer cannot be made")
	case s.Verdict == Unscreened || payee != s.Payee:
		return &UnpreparedError{Screening{Transfer: t.ID, Customer: customer, Recipient: recipient, Intent: s.SendIntent}}
	}

	wallet := d.wallet(d.Customer, s.Amount.Currency)
	var room error
	if toWallet {
		room = d.wallet(payee, s.Amount.Currency).canReceive(s.Amount.Minor)
	}
	return cmp.Or(s.Policy.Admit(customer.Tier, wallet.Usage.On(d.Now), s.Amount), room, wallet.canPay(t.total()))
}

// Recall binds the key to its transfer for good.
func (Send) Recall(d *Draft) Transfer { return d.Transfers[d.KeyID] }

func (d *Draft) countUsage(t Transfer, sign int64) {
	wallet := d.wallet(t.Customer, t.Amount.Currency)
	wallet.Usage = wallet.Usage.plus(t.CreatedAt, sign*t.Amount.Minor, sign)
	d.saveWallet(wallet)
}
