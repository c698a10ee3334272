package console

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/sendonce/sendonce/app"
	"github.com/sendonce/sendonce/domain"
)

// maxFormBytes has room for a reason far past its limit, which is then refused with its text kept.
const maxFormBytes = 64 << 10

// form is what was typed, and what became of it.
type form struct {
	url.Values
	Problem *problem
	// retry is the key of a submission whose outcome is not known yet.
	retry domain.Key
}

// Key is the idempotency key to put in the page's form.
func (f form) Key() domain.Key { return cmp.Or(f.retry, domain.Key("console-"+rand.Text())) }

// Faults reports whether the problem is with the named field.
func (f form) Faults(field string) bool { return f.Problem != nil && f.Problem.field == field }

// reason joins the lines of the text box, because the audit trail takes no line breaks.
func (f form) reason() string { return strings.Join(strings.Fields(f.Get("reason")), " ") }

// either reads which of a form's two actions was chosen.
func (f form) either(yes, no string) (bool, error) {
	action := f.Get("action")
	if action != yes && action != no {
		return false, errNoAction
	}
	return action == yes, nil
}

func (v *visit) readForm() error {
	if v.r.Method != http.MethodPost {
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

// submit runs a form's action once for its key. Success redirects, so that a reload sends
// nothing. Anything else shows the page again as it stands now, with what was typed.
func (c *Console) submit(v *visit, r route) error {
	key, err := domain.ParseKey(v.form.Get("idempotencyKey"))
	if err != nil {
		return errBadForm
	}
	answer, err := r.act(v, app.Origin{Actor: v.caller.Actor, Key: key})
	if err = cmp.Or(err, objection(answer)); err == nil {
		return v.redirect(v.with("done", "1"))
	}
	v.form.Problem = c.explain(v, err)
	if v.form.Problem.Status >= http.StatusInternalServerError {
		v.form.retry = key
		v.form.Problem.Message += " Your action may or may not have been taken: reload the page or send the form again as it is, and it will act only once."
	}
	if err = v.show(r.show); err != nil && v.form.retry != "" {
		return v.form.Problem // That the outcome is unknown matters more than why the page is missing.
	}
	return err
}

// objection reads an answer that [domain.Unrendered] worded, and is nil for a success.
func objection(answer app.Answer) error {
	switch {
	case answer.Outcome == domain.OutcomeInProgress:
		return &problem{Status: http.StatusServiceUnavailable, Message: "An earlier request is still running."}
	case answer.Outcome == domain.OutcomeReused:
		return &problem{Status: http.StatusConflict, Message: "This form was already sent with other answers, so these were not used. Check how things stand now."}
	case answer.Response.Status != 0:
		return &problem{Status: http.StatusUnprocessableEntity, Message: "Nothing was changed: " + string(answer.Response.Body) + "."}
	}
	return nil
}
