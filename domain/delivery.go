package domain

import "time"

// CallKind is a kind of call to a provider.
type CallKind string

// The kinds of call.
const (
	SendCall   CallKind = "send"
	LookupCall CallKind = "lookup"
)

// Delivery is what we know of our calls to the provider about one transfer.
type Delivery struct {
	// Attempt numbers the calls, and fences their results.
	Attempt int
	// Calling is the call that is out, which no other worker repeats before LeaseEndsAt.
	Calling     CallKind
	LeaseEndsAt time.Time
	// Unanswered counts the sends that may have had an effect.
	Unanswered int
	// Round counts the sends that provably had none, with none unanswered before them.
	Round         int
	FirstCalledAt time.Time
	// FirstSentAt is when the oldest unanswered send began, and SendEndsAt is the newest's deadline.
	FirstSentAt time.Time
	SendEndsAt  time.Time
	// Overdue is set once a case says that the outcome has been unknown for too long.
	Overdue bool
}

// Timing is how long the installation waits for providers.
type Timing struct {
	CallTimeout time.Duration
	// ReviewAfter is how long a transfer may stay with a provider before a person is told.
	ReviewAfter time.Duration
}

// Lease outlasts a call, with time left to record its result.
func (t Timing) Lease() time.Duration { return t.CallTimeout + t.CallTimeout/2 }

// firstCall says how a turn of work begins. Even a first send looks up first, unless the
// provider never forgets: the database may have been restored from before that send.
func (t Transfer) firstCall(terms ProviderTerms) CallKind {
	if t.Status == Pending && terms.DedupWindow == Forever {
		return SendCall
	}
	return LookupCall
}

// resend is what may be done about a payout that a look-up did not find.
type resend int

const (
	resendNow resend = iota
	resendLater
	resendNever
)

// afterNotFound decides whether sending could pay twice. The look-up began at
// lookedAt, and a new send would be over by sendEndsAt.
func (t Transfer) afterNotFound(terms ProviderTerms, lookedAt, sendEndsAt time.Time) resend {
	switch {
	case t.Status == Submitted:
		// The provider said that it has it, so it is the look-up that is behind.
		return resendLater
	case t.Unanswered == 0, sendEndsAt.Sub(t.FirstSentAt) < terms.DedupWindow:
		return resendNow
	case terms.LookupDelay == 0:
		return resendNever
	case t.sendMayLand(terms, lookedAt):
		return resendLater
	}
	return resendNow
}

// sendMayLand reports whether a look-up begun at lookedAt came too early to see the last send.
func (t Transfer) sendMayLand(terms ProviderTerms, lookedAt time.Time) bool {
	return t.Unanswered > 0 && lookedAt.Before(t.SendEndsAt.Add(terms.LookupDelay))
}
