package console

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/sendonce/sendonce/app"
	"github.com/sendonce/sendonce/domain"
)

// action is what a form asks for.
type action struct {
	// effect says who gets how much, or what cannot be undone. An action that has one is confirmed first.
	effect string
	// party is the customer to show beside the effect, if any.
	party *standing
	// run may answer a success with the address to go on to.
	run func(app.Origin) (app.Answer, error)
}

// confirmation stands for the effect's words, so that an effect that has changed is confirmed again.
func (a action) confirmation() string { return domain.NameID(a.effect).String() }

// submit runs a form's action once for its key. Success redirects, so that a reload sends
// nothing. Anything else shows the page again as it stands now, with what was typed.
func (c *Console) submit(v *visit, r route) error {
	key, err := domain.ParseKey(v.form.Get("idempotencyKey"))
	if err != nil {
		return errBadForm
	}
	if v.form.Has("edit") {
		return c.show(v, r.show)
	}
	asked, err := r.act(v)
	if err != nil {
		v.form.Problem = c.explain(v, err)
		v.form.kept = key
		return c.show(v, r.show)
	}
	if asked.effect != "" && v.form.Get("confirmed") != asked.confirmation() {
		v.form.Del("confirmed")
		return c.render(v, page{file: "confirm", Title: "Confirm", Data: map[string]any{
			"Effect": asked.effect, "Party": asked.party, "Confirmation": asked.confirmation(),
		}})
	}
	answer, err := asked.run(app.Origin{Actor: v.caller.Actor, Key: key})
	if err = cmp.Or(err, objection(answer)); err == nil {
		return v.redirect(cmp.Or(string(answer.Response.Body), v.form.Address))
	}
	v.form.Problem = c.explain(v, err)
	if v.form.Problem.Status >= http.StatusInternalServerError {
		v.form.kept = key
		if !errors.Is(err, app.ErrNoLookup) {
			v.form.Problem.Message += " Your action may or may not have been taken: send the form again as it is, and it will act only once."
		}
	}
	if err = c.show(v, r.show); err != nil && v.form.kept != "" {
		return v.form.Problem // What became of the action matters more than why the page is missing.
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
		return &problem{Status: http.StatusUnprocessableEntity, Message: "Nothing was changed: " + plain(string(answer.Response.Body)) + "."}
	}
	return nil
}
