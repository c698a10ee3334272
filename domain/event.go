package domain

import "time"

// EventType is a topic and what happened to it, such as "transfer.paid".
type EventType string

// Event tells the team's backend of a change. It is stored with its cause.
type Event struct {
	// ID is given when the event is stored.
	ID       string
	Type     EventType
	Customer CustomerID
	// Subject is the transfer, instrument or entry subject. It is zero for a customer.
	Subject ID
	// Version is the transfer's after the change, and otherwise zero.
	Version int
	Amount  Money
	At      time.Time
}

func (d *Draft) emit(e Event) {
	e.At = d.Now
	d.changes.Events = append(d.changes.Events, e)
}

// announce tells of an entry that changed a wallet with no transfer of its owner's behind it.
func (d *Draft) announce(e Entry) {
	if e.Change(WalletAccount) != 0 {
		d.emit(Event{Type: EventType("wallet." + e.Kind), Customer: e.Customer, Subject: e.Subject, Amount: e.Amount})
	}
}

// Delivery is the task of sending the event to the team's backend.
func (e Event) Delivery() Task {
	return Task{Queue: EventQueue, Kind: TaskDeliverEvent, Due: e.At, Subject: e.Subject, Ref: e.ID}
}

// Redeliver sends an event to the team's backend again. Its request is the [House]'s.
type Redeliver struct{ Event Event }

// Validate implements [KeyedCommand].
func (Redeliver) Validate() error { return nil }

// Identity implements [KeyedCommand].
func (r Redeliver) Identity() (Operation, Fingerprint) { return "redeliver", fingerprint(r.Event.ID) }

// Needs implements [Command].
func (Redeliver) Needs(Request) Needs { return Needs{} }

// Decide implements [Command].
func (r Redeliver) Decide(d *Draft) (Event, error) {
	d.enqueue(r.Event.Delivery())
	return r.Event, nil
}

// AfterFailedDelivery says when an event is sent again: for about three days, ever less often.
func (t Task) AfterFailedDelivery() (wait time.Duration, again bool) {
	const maxTries = 100
	if t.Tries >= maxTries {
		return 0, false
	}
	return t.Backoff(time.Hour), true
}
