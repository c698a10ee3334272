package sudo

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
)

// event leaves its data unread until the type is known, as kinds that we do not use may hold anything.
type event struct {
	Type string         `json:"type"`
	Data jsontext.Value `json:"data"`
}

// resource is the card, authorization or transaction that an event is about.
type resource struct {
	ID             string `json:"_id"`
	Type           string `json:"type"`
	Status         string `json:"status"`
	Approved       bool   `json:"approved"`
	Card           link   `json:"card"`
	Authorization  link   `json:"authorization"`
	PendingRequest *price `json:"pendingRequest"`
	price
}

// link is another resource's id, which Sudo gives alone or inside the whole resource.
type link string

func (l *link) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() != '{' {
		return provider.DecodeJSON(data, (*string)(l))
	}
	return provider.DecodeJSON(data, &struct {
		ID *string `json:"_id"`
	}{ID: (*string)(l)})
}

// price is a signed amount in major units, kept as written so that it never becomes a float.
type price struct {
	Amount   jsontext.Value  `json:"amount"`
	Currency domain.Currency `json:"currency"`
}

// money rounds half away from zero, so that a hold, its capture and its refund all agree.
func (p price) money() (domain.Money, error) { return provider.Money(string(p.Amount), p.Currency) }

var translations = map[string]func(resource) (domain.Fact, error){
	"authorization.request":  resource.request,
	"authorization.declined": resource.release,
	"authorization.decline":  resource.release,
	"authorization.updated":  resource.update,
	"transaction.created":    resource.transaction,
	"transaction.refund":     resource.refund,
	"card.balance":           resource.balance,
	"card.terminated":        resource.termination,
}

// fact is nil for an event that asks nothing and moves nothing.
func (e event) fact() (domain.Fact, error) {
	translate, used := translations[e.Type]
	if !used {
		return nil, nil
	}
	var data struct {
		Object *resource `json:"object"`
		// A terminated card sits directly in the data.
		resource
	}
	if err := provider.DecodeJSON(e.Data, &data); err != nil {
		return nil, fmt.Errorf("data: %w", err)
	}
	if data.Object == nil && e.Type != "card.terminated" {
		return nil, errors.New("data.object is missing")
	}
	about := cmp.Or(data.Object, &data.resource)
	if err := domain.ValidateName("_id", about.ID); err != nil {
		return nil, err
	}
	return translate(*about)
}

func (r resource) request() (domain.Fact, error) {
	if r.PendingRequest == nil {
		if r.Approved {
			// Sudo approved by default and is telling us afterwards. The capture books it.
			return nil, nil
		}
		return nil, errors.New("pendingRequest is missing")
	}
	amount, err := r.PendingRequest.money()
	switch {
	case err != nil:
		return nil, err
	case amount.Minor < 0:
		return nil, errors.New("pendingRequest.amount is negative")
	}
	return r.onCard(domain.CardFact{Event: domain.CardAuthorize, AuthorizationID: r.ID, Amount: amount})
}

func (r resource) release() (domain.Fact, error) {
	return r.onCard(domain.CardFact{Event: domain.CardRelease, AuthorizationID: r.ID})
}

func (r resource) update() (domain.Fact, error) {
	if r.Status != "reversed" {
		return nil, nil
	}
	return r.release()
}

func (r resource) transaction() (domain.Fact, error) {
	if r.Type == "refund" {
		return r.refund()
	}
	return r.posting(domain.CardFact{Event: domain.CardCapture, AuthorizationID: string(r.Authorization)}, -1)
}

func (r resource) refund() (domain.Fact, error) {
	return r.posting(domain.CardFact{Event: domain.CardRefund}, +1)
}

// posting insists on the sign that Sudo documents: the other one may mean the opposite movement.
func (r resource) posting(fact domain.CardFact, sign int64) (domain.Fact, error) {
	amount, err := r.money()
	amount.Minor *= sign
	switch {
	case err != nil:
		return nil, err
	case amount.Minor < 0:
		return nil, errors.New("the amount has the wrong sign for a " + string(fact.Event))
	case amount.Minor == 0:
		return nil, nil
	}
	fact.TransactionID, fact.Amount = r.ID, amount
	return r.onCard(fact)
}

func (r resource) onCard(fact domain.CardFact) (domain.Fact, error) {
	fact.Card = string(r.Card)
	err := domain.ValidateName("card", fact.Card)
	if err == nil && fact.AuthorizationID != "" {
		err = domain.ValidateName("authorization", fact.AuthorizationID)
	}
	return fact, err
}

func (r resource) balance() (domain.Fact, error) {
	return domain.CardFact{Event: domain.CardBalance, Card: r.ID}, nil
}

func (r resource) termination() (domain.Fact, error) {
	return domain.InstrumentReport{
		Kind: domain.Card, Status: domain.InstrumentClosed, ExternalID: r.ID, Reason: "terminated at Sudo",
	}, nil
}
