package console

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/app"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/review"
	"github.com/sendonce/sendonce/ports"
)

// caseView is a case with its evidence.
type caseView struct {
	domain.Case
	// Story is empty for a case about no transfer, and Deposit for one about no deposit.
	Story   story
	Deposit depositView
	// Events are what the provider sent, where no timeline has that.
	Events  []step
	Party   *standing
	Options []option
	Place   queuePlace
}

func (c *Console) readCase(v *visit) (view caseView, err error) {
	if view.Case, err = c.Reader.Case(v.ctx, v.id()); err != nil {
		return view, err
	}
	switch {
	case !view.Transfer.IsZero():
		view.Story, err = c.readStory(v, view.Transfer)
	case !view.Subject.IsZero():
		view.Deposit, err = c.readDeposit(v, view.Subject)
		err = ports.UnlessMissing(err)
	}
	return view, err
}

func (c *Console) reviewCase(v *visit) (page, error) {
	view, err := c.readCase(v)
	if err != nil {
		return page{}, err
	}
	var noParty, noEvents, unplaced error
	if view.Customer != domain.House {
		view.Party, noParty = c.readStanding(v, view.Customer)
	}
	if view.Transfer.IsZero() {
		view.Events, noEvents = c.eventsOf(v, view)
	}
	view.Place, unplaced = placeIn(v, "/cases", func(c domain.Case) domain.ID { return c.ID }, func(page ports.PageRequest) (ports.Page[domain.Case], error) {
		return c.Finder.CaseQueue(v.ctx, v.caseKind(), page)
	})
	view.Options = mapped(review.Actions(view.Case, view.Story.Transfer), func(a domain.CaseAction) option {
		return option{Value: string(a), Effect: strings.TrimSpace(view.effect(a, "the customer named below") + " " + conditions[a])}
	})
	if v.r.Method != http.MethodPost {
		v.form.Values = url.Values{"customerId": {string(view.Customer)}}
	}
	err = c.watch(v, cmp.Or(view.Transfer, view.ID), view.Story.Mask)
	return page{file: "case", Title: words(view.Kind), Data: view}, cmp.Or(err, noParty, noEvents, unplaced)
}

// eventsOf finds the event that opened a case. The two were stored at the same moment, perhaps along with others.
func (c *Console) eventsOf(v *visit, view caseView) ([]step, error) {
	events, err := c.Finder.EventsAt(v.ctx, view.OpenedAt)
	alone := len(events) == 1
	return masker{}.steps(slices.DeleteFunc(events, func(e domain.AuditRecord) bool {
		event, _, _ := strings.Cut(e.Detail, ": ")
		named := strings.HasPrefix(view.Detail, event+" ") || view.Deposit.Reference != "" && bytes.Contains(e.Payload, []byte(view.Deposit.Reference))
		return e.Customer != view.Customer || !alone && !named
	})), err
}

// effect says who gets how much by an action. It is empty for one that moves nothing.
func (view caseView) effect(a domain.CaseAction, assignee string) string {
	switch t := view.Story; a {
	case review.Refund:
		return t.refunded()
	case review.MarkPaid, review.Reclaim:
		return t.paid()
	case domain.Assign:
		if view.Kind != domain.UnmatchedMoney {
			return "The missed deposit of " + money(view.Amount) + " is credited to the wallet of " + assignee + "."
		}
		if view.Amount.Minor < 0 {
			return inCurrency(-view.Amount.Minor, view.Amount.Currency) + " is taken from the wallet of " + assignee + ", to cover suspense."
		}
		return money(view.Amount) + " goes from suspense to the wallet of " + assignee + "."
	case domain.Adopt:
		return "The new credential is used as another account at " + string(view.Provider) + ", and queued payouts go out from it. " +
			"One that was already sent from the old account is never sent again from this one."
	}
	return ""
}

func (t transferView) paid() string {
	switch {
	case t.Kind == domain.Collection:
		return money(t.Amount) + " is credited to the wallet of " + string(t.Customer) + "."
	case t.Status.Refunded():
		return money(t.Amount) + " is taken from the wallet of " + string(t.Customer) + " again, since " + t.Name() + " was paid."
	}
	return "The " + money(t.PayoutAmount()) + " to " + t.Name() + " counts as paid, and " + string(t.Customer) + " gets no refund."
}

func (c *Console) resolve(v *visit) (action, error) {
	resolve := review.Resolve{Case: domain.Ref{ID: v.id()}, Action: domain.CaseAction(v.form.Get("action")), Reason: v.form.text("reason")}
	switch resolve.Action {
	case "":
		return action{}, errNoAction
	case domain.Assign:
		resolve.Assignee = v.form.customer()
	}
	view, err := c.readCase(v)
	asked := action{run: func(from app.Origin) (app.Answer, error) {
		return c.Service.Resolve(v.ctx, from, resolve, domain.Unrendered[domain.Case]())
	}}
	if err = cmp.Or(resolve.Validate(), err); err != nil || !slices.Contains(review.Actions(view.Case, view.Story.Transfer), resolve.Action) {
		return asked, err
	}
	asked.effect = view.effect(resolve.Action, string(resolve.Assignee))
	if resolve.Action == domain.Assign {
		asked.party, err = c.readStanding(v, resolve.Assignee)
	}
	return asked, err
}
