package domain

import (
	"cmp"
	"errors"
	"time"
)

// holdLifetime is how long an authorization keeps money aside without a capture.
const holdLifetime = 7 * 24 * time.Hour

// CardHold is our decision on one card authorization, and the money that it keeps aside.
type CardHold struct {
	ID       ID
	Customer CustomerID
	// Held is zero once the authorization is declined, captured, released or expired.
	Held Money
	// Declined is empty for an approval.
	Declined RefusalCode
}

// cardUse is a card event, with the instrument that it names, if there is one.
type cardUse struct {
	CardFact
	provider ProviderName
	card     ID
}

func (u cardUse) holdID() ID { return nameID("hold", string(u.provider), u.AuthorizationID) }

func (u cardUse) bookingID() ID {
	return nameID("card", string(u.provider), string(u.Event), u.TransactionID)
}

func (u cardUse) needs() Needs {
	return Needs{Instrument: u.card, Hold: u.holdID(), Booking: u.bookingID()}
}

func (u cardUse) decide(d *Draft) (CardAnswer, error) {
	switch u.Event {
	case CardBalance:
		card := d.Instruments[u.card]
		available := Money{Minor: max(d.wallet(d.Customer, card.Currency).Available, 0), Currency: card.Currency}
		return CardAnswer{Event: u.Event, Available: available, Declined: declineCode(card.usableAs(Card))}, nil
	case CardAuthorize:
		return u.authorize(d)
	case CardRelease:
		u.endHold(d, InstrumentUnusable)
		return CardAnswer{}, ValidateName("authorization id", u.AuthorizationID)
	case CardCapture:
		u.endHold(d, "")
		return CardAnswer{}, u.settle(d, EntryCardPayment, WalletAccount, u.provider.Account())
	case CardRefund:
		return CardAnswer{}, u.settle(d, EntryCardRefund, u.provider.Account(), WalletAccount)
	}
	return CardAnswer{}, Invalid("card event", "is of no known kind")
}

func (u cardUse) authorize(d *Draft) (CardAnswer, error) {
	if err := ValidateName("authorization id", u.AuthorizationID); err != nil {
		return CardAnswer{}, err
	}
	// A merchant checks a card by authorizing nothing.
	if err := u.Amount.Validate(); err != nil && u.Amount.Minor != 0 {
		return CardAnswer{}, err
	}
	hold, decided := d.Holds[u.holdID()]
	if !decided {
		hold = CardHold{ID: u.holdID(), Customer: d.Customer, Declined: declineCode(u.admit(d))}
		if hold.Declined == "" && u.Amount.Minor > 0 {
			hold.Held = u.Amount
			d.announce(d.post(Entry{
				Customer: d.Customer, Subject: hold.ID, Kind: EntryCardHold,
				Debit: WalletAccount, Credit: CardHoldAccount, Amount: u.Amount, Reference: u.AuthorizationID,
			}))
			d.enqueue(Task{Queue: ClockQueue, Kind: TaskExpireHold, Due: d.Now.Add(holdLifetime), Customer: d.Customer, Subject: hold.ID})
		}
		d.changes.Holds = append(d.changes.Holds, hold)
	}
	return CardAnswer{Event: u.Event, Declined: hold.Declined}, nil
}

func (u cardUse) admit(d *Draft) error {
	card := d.Instruments[u.card]
	return cmp.Or(card.usableAs(Card), d.Customers[d.Customer].maySpend(), card.takes(u.Amount.Currency),
		d.wallet(d.Customer, u.Amount.Currency).canPay(u.Amount.Minor))
}

func declineCode(err error) RefusalCode {
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		return refusal.Code
	}
	return ""
}

// endHold frees an authorization's money. If the authorization has not come
// yet, it leaves the decision that it will get, so that it holds nothing then.
func (u cardUse) endHold(d *Draft, declined RefusalCode) {
	switch hold, decided := d.Holds[u.holdID()]; {
	case u.AuthorizationID == "":
	case decided:
		d.release(hold)
	default:
		d.changes.Holds = append(d.changes.Holds, CardHold{ID: u.holdID(), Customer: d.Customer, Declined: declined})
	}
}

// settle books money that the processor has already moved, as a debt where funds are short.
func (u cardUse) settle(d *Draft, kind EntryKind, debit, credit Account) error {
	if err := cmp.Or(u.Amount.Validate(), ValidateName("transaction id", u.TransactionID)); err != nil {
		return err
	}
	entry := Entry{Customer: d.Customer, Subject: u.bookingID(), Kind: kind, Debit: debit, Credit: credit, Amount: u.Amount, Reference: u.TransactionID}
	if !d.bookedBefore(entry, u.provider) {
		d.announce(d.book(entry, u.provider))
	}
	return nil
}

// release leaves another customer's hold, on a card that has changed hands, to expire.
func (d *Draft) release(hold CardHold) {
	if hold.Held.Minor == 0 || hold.Customer != d.Customer {
		return
	}
	d.announce(d.post(Entry{
		Customer: hold.Customer, Subject: hold.ID, Kind: EntryCardRelease,
		Debit: CardHoldAccount, Credit: WalletAccount, Amount: hold.Held,
	}))
	hold.Held = Money{}
	d.changes.Holds = append(d.changes.Holds, hold)
}

// ExpireHold frees what an authorization still holds when its time is up.
type ExpireHold struct{ Hold ID }

// Needs implements [Command].
func (e ExpireHold) Needs(Request) Needs { return Needs{Hold: e.Hold} }

// Decide implements [Command].
func (e ExpireHold) Decide(d *Draft) (struct{}, error) {
	d.release(d.Holds[e.Hold])
	return struct{}{}, nil
}
