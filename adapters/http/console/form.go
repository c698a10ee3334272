package console

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const (
	// maxFormBytes has room for a reason far past its limit, which is then refused with its text kept.
	maxFormBytes = 64 << 10
	// keyFormat puts in a form's key the serial of the newest audit record that its page showed.
	keyFormat = "console-%d-%s"
	// justNow is how long a page goes on telling its reader of their own action.
	justNow = time.Minute
)

// form is what was typed, and what became of it.
type form struct {
	url.Values
	// Address is where the form is sent.
	Address string
	Problem *problem
	// Changes are what people did between the opening of the form and its sending.
	Changes []step
	// Done is the reader's own action, if it is the latest and was taken just now.
	Done *step
	seen int64
	// kept is the key of a submission that is not over yet.
	kept domain.Key
}

// Key is the idempotency key to put in the page's form.
func (f form) Key() domain.Key {
	return cmp.Or(f.kept, domain.Key(fmt.Sprintf(keyFormat, f.seen, rand.Text())))
}

// Faults reports whether the problem is with the named field.
func (f form) Faults(field string) bool { return f.Problem != nil && f.Problem.field == field }

// field is a text box, with what was typed in it.
type field struct {
	Name, Label, Hint, Value string
	Faulty                   bool
}

// Field describes a text box.
func (f form) Field(name, label, hint string) field {
	return field{Name: name, Label: label, Hint: hint, Value: f.Get(name), Faulty: f.Faults(name)}
}

// text joins a field's lines and trims it, because the audit trail takes no line breaks.
func (f form) text(name string) string { return strings.Join(strings.Fields(f.Get(name)), " ") }

func (f form) customer() domain.CustomerID {
	return domain.CustomerID(strings.TrimSpace(f.Get("customerId")))
}

func (f form) currency(name string) domain.Currency {
	return domain.Currency(strings.ToUpper(f.text(name)))
}

func (f form) amount() (domain.Money, error) {
	return parseMoney(f.text("amount"), f.currency("currency"))
}

// either reads which of a form's two actions was chosen.
func (f form) either(yes, no string) (bool, error) {
	action := f.Get("action")
	if action != yes && action != no {
		return false, errNoAction
	}
	return action == yes, nil
}

// option is something that a form offers to do.
type option struct{ Value, Effect string }

func (v *visit) readForm() error {
	v.form.Address = v.r.URL.RequestURI()
	// A file is read only once its sender is known.
	if v.r.Method != http.MethodPost || strings.HasPrefix(v.r.Header.Get("Content-Type"), "multipart/") {
		return nil
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxFormBytes)
	err := v.r.ParseForm()
	v.form.Values = v.r.PostForm
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return errTooLarge
	case err != nil:
		return errBadForm
	}
	return nil
}

// watch ties the page's form to the audit trail of its subject, and finds what a form that was sent has missed.
// A page calls it before it reads the subject, so that its form never counts as newer than what it shows.
func (c *Console) watch(v *visit, subject domain.ID, mask masker) error {
	notes, err := c.Reader.Notes(v.ctx, subject, ports.PageRequest{Limit: pageSize})
	if len(notes.Items) == 0 {
		return err
	}
	v.form.seen = notes.Items[0].Serial
	actions := slices.DeleteFunc(notes.Items, func(n domain.AuditRecord) bool { return n.Kind != domain.AuditAction })
	if v.r.Method == http.MethodPost {
		var seen int64
		_, _ = fmt.Sscanf(v.form.Get("idempotencyKey"), keyFormat, &seen, new(string)) // A key of another shape has seen nothing.
		v.form.Changes = mask.steps(slices.DeleteFunc(actions, func(n domain.AuditRecord) bool { return n.Serial <= seen }))
	} else if len(actions) > 0 && actions[0].Actor == v.caller.Actor && time.Since(actions[0].At) < justNow {
		v.form.Done = &mask.steps(actions[:1])[0]
	}
	return err
}
