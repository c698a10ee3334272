package domain

import "strconv"

// AuditID is the subject of the notes about a provider.
func (p ProviderName) AuditID() ID { return nameID("provider", string(p)) }

// Pause stops or resumes every instance's calls to a provider. Sends are still
// accepted and queued. It is both the command, for the [House], and the state that it sets.
type Pause struct {
	Provider ProviderName
	Paused   bool
	Reason   string
}

// Validate implements [KeyedCommand].
func (p Pause) Validate() error { return requireText("reason", p.Reason) }

// Identity implements [KeyedCommand].
func (p Pause) Identity() (Operation, Fingerprint) {
	return "pause", fingerprint(string(p.Provider), strconv.FormatBool(p.Paused), p.Reason)
}

// Needs implements [Command].
func (Pause) Needs(Request) Needs { return Needs{} }

// Decide implements [Command].
func (p Pause) Decide(d *Draft) (Pause, error) {
	action := "resumed: "
	if p.Paused {
		action = "paused: "
	}
	d.changes.Pauses = append(d.changes.Pauses, p)
	d.note(p.Provider.AuditID(), NoteAction, action+p.Reason)
	return p, nil
}
