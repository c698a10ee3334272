package app

import (
	"cmp"
	"context"
	"net/http"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// Hear applies a provider's webhook once, and returns the reply only when that is durable.
func (s *Service) Hear(ctx context.Context, provider domain.ProviderName, webhook ports.Webhook) (domain.Response, error) {
	reader, reads := capability[ports.WebhookReader](s, provider)
	if !reads {
		return domain.Response{}, domain.ErrNoProvider
	}
	reading, cancel := context.WithTimeout(ctx, s.Timing.CallTimeout)
	defer cancel()
	notice, err := reader.ReadWebhook(reading, webhook)
	if err != nil {
		return domain.Response{}, err
	}
	owner, subject, err := s.match(ctx, provider, notice.Fact)
	if err != nil {
		return domain.Response{}, err
	}

	hear := domain.Hear{Provider: provider, Notice: notice, Subject: subject}
	request := domain.Request{Customer: owner, Actor: providerActor(provider), KeyID: hear.KeyID(), Retention: domain.NoticeRetention}
	reply := func(answer domain.CardAnswer) domain.Response {
		if processor, asks := reader.(ports.CardProcessor); asks && answer.Event != "" {
			return processor.AnswerCard(answer)
		}
		return domain.Response{Status: http.StatusOK, Body: []byte(`{"received":true}`)}
	}
	if card, _ := notice.Fact.(domain.CardFact); card.Event == domain.CardBalance {
		// A balance is a question about now, so its answer is never replayed.
		balance, err := run(ctx, s, request.Actor, owner, hear)
		return reply(balance), err
	}
	answer, err := once(ctx, s, request, hear, domain.Renderer[domain.CardAnswer]{Result: reply})
	if answer.Outcome == domain.OutcomeInProgress {
		return domain.Response{}, ports.ErrBusy
	}
	return answer.Response, err
}

func providerActor(provider domain.ProviderName) domain.Actor {
	return domain.Actor("provider:" + provider)
}

// match finds what a fact is about and whose that is. What matches nothing is the house's.
func (s *Service) match(ctx context.Context, provider domain.ProviderName, fact domain.Fact) (domain.CustomerID, domain.ID, error) {
	var name string
	var kind domain.InstrumentKind
	switch fact := fact.(type) {
	case domain.PayoutFact:
		id, _ := domain.ParseID(fact.Reference)
		transfer, err := s.Directory.Transfer(ctx, id)
		return transfer.Customer, transfer.ID, ports.UnlessMissing(err)
	case domain.Arrival:
		name, kind = fact.Account, domain.VirtualAccount
	case domain.CardFact:
		name, kind = fact.Card, domain.Card
	case domain.InstrumentReport:
		name, kind = cmp.Or(fact.Handle, fact.ExternalID), fact.Kind
	default:
		return domain.House, domain.ID{}, nil
	}
	instrument, err := s.Directory.InstrumentNamed(ctx, provider, name)
	if report, _ := fact.(domain.InstrumentReport); err != nil && report.Handle != "" {
		// An instrument that was linked, not opened by us, has no handle.
		instrument, err = s.Directory.InstrumentNamed(ctx, provider, report.ExternalID)
	}
	if err != nil || instrument.Kind != cmp.Or(kind, instrument.Kind) {
		return domain.House, domain.ID{}, ports.UnlessMissing(err)
	}
	return instrument.Customer, instrument.ID, nil
}
