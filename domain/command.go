package domain

import "time"

// Actor says who asked, for the audit trail.
type Actor string

// Request is who asks for a command, and under which key.
type Request struct {
	// Customer is whom the command acts for, or [House].
	Customer CustomerID
	Actor    Actor
	Key      Key
	// KeyID is zero for a command that runs without a key.
	KeyID ID
	// Retention is how long the answer is stored.
	Retention time.Duration
	// Trace is handed to the tasks that the command queues.
	Trace string
}

// Command is one business decision with a result of type R.
type Command[R any] interface {
	// Needs lists what Decide reads, apart from the request's own customer and key.
	Needs(Request) Needs
	// Decide records changes on the draft. With an error, they are thrown away.
	Decide(*Draft) (R, error)
}

// KeyedCommand is a command that runs once for each idempotency key.
type KeyedCommand[R any] interface {
	Command[R]
	// Validate rejects bad input before the key is used.
	Validate() error
	// Identity tells a retry from another request.
	Identity() (Operation, Fingerprint)
}

// Decision is what a unit of work commits and hands back.
type Decision struct {
	Changes Changes
	// Outcome and Response are set for a keyed command.
	Outcome  Outcome
	Response Response
	// Result is the command's own, when it ran and succeeded.
	Result any
}

// DecideFunc is a pure decision on a snapshot, which it must not change.
type DecideFunc func(*Snapshot) (Decision, error)

// Plan prepares a command for a unit of work, with no key: the command's own
// rules must make it safe to repeat.
func Plan[R any](request Request, command Command[R]) (Needs, DecideFunc) {
	needs := command.Needs(request)
	needs.Customers = append(needs.Customers, request.Customer)
	return needs, func(snapshot *Snapshot) (Decision, error) {
		if _, known := snapshot.Customers[request.Customer]; !known {
			return Decision{}, ErrNoCustomer
		}
		draft := &Draft{Request: request, Snapshot: snapshot}
		result, err := command.Decide(draft)
		if err != nil {
			return Decision{}, err
		}
		return Decision{Changes: draft.changes, Result: result}, nil
	}
}

// Draft is a decision in the making: a request, what it reads, and what it has changed so far.
type Draft struct {
	Request
	*Snapshot
	changes Changes
}
