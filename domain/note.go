package domain

import "time"

// NoteKind says where a line of the audit trail came from.
type NoteKind string

// The kinds of note.
const (
	// NoteAction is something that a customer, the backend or an operator did.
	NoteAction NoteKind = "action"
	// NoteAttempt is a call to a provider, with its answer.
	NoteAttempt NoteKind = "attempt"
	// NoteEvent is a provider's webhook.
	NoteEvent NoteKind = "provider_event"
)

// Note is a line of the audit trail.
type Note struct {
	// Serial orders the notes, and is given when one is stored.
	Serial  int64
	Subject ID
	At      time.Time
	Kind    NoteKind
	Actor   Actor
	Detail  string
	// Status is the transfer's afterwards, when the subject is one.
	Status Status
	// Payload is a provider's event as it came, less its secrets.
	Payload []byte
}

// note returns the new note, which the caller may add to until the next one is made.
func (d *Draft) note(subject ID, kind NoteKind, detail string) *Note {
	d.changes.Notes = append(d.changes.Notes, Note{Subject: subject, At: d.Now, Kind: kind, Actor: d.Actor, Detail: detail})
	return &d.changes.Notes[len(d.changes.Notes)-1]
}

func (d *Draft) noteOn(t Transfer, kind NoteKind, detail string) *Note {
	note := d.note(t.ID, kind, detail)
	note.Status = t.Status
	return note
}
