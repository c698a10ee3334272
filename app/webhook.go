package app

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/cards"
	"github.com/sendonce/sendonce/domain/issuing"
	"github.com/sendonce/sendonce/domain/moneyin"
	"github.com/sendonce/sendonce/domain/restore"
	"github.com/sendonce/sendonce/ports"
)

// Hear applies a provider's webhook once, and returns the reply only when that is durable.
func (s *Service) Hear(ctx context.Context, provider domain.ProviderName, webhook ports.Webhook) (domain.Response, error) {
	reader, reads := capability[ports.WebhookReader](s, provider)
	if !reads {
		return domain.Response{}, domain.ErrNoProvider
	}
	if err := s.CheckAccount(provider); err != nil {
		return domain.Response{}, err
	}
	arrived := time.Now()
	reading, cancel := context.WithTimeout(ctx, s.Timing.CallTimeout)
	defer cancel()
	notice, err := reader.ReadWebhook(reading, webhook)
	if err != nil {
		return domain.Response{}, err
	}
	card, _ := notice.Fact.(domain.CardFact)
	if processor, asks := reader.(ports.CardProcessor); asks && (card.Event == domain.CardAuthorize || card.Event == domain.CardBalance) {
		answer, err := s.answerCard(ctx, arrived, provider, notice.In(s.Environment), card)
		return processor.AnswerCard(answer), err
	}
	return acknowledgement, s.apply(ctx, provider, notice.In(s.Environment))
}

var acknowledgement = domain.Response{Status: http.StatusOK, Body: []byte(`{"received":true}`)}

// apply stores a notice and applies its fact, once.
func (s *Service) apply(ctx context.Context, provider domain.ProviderName, notice domain.Notice) error {
	subject, err := s.match(ctx, provider, notice.Fact)
	if err != nil {
		return err
	}
	hear := domain.Hear{Provider: provider, Notice: notice, Subject: subject.ID}
	var deposit moneyin.Announced
	switch fact := notice.Fact.(type) {
	case domain.PayoutFact:
		if subject.ID.IsZero() {
			hear.Notice.Fact, err = s.unlessLost(ctx, provider, fact)
		} else {
			fact.Report, err = s.unlessDoneByHand(ctx, subject.ID, fact.Report)
			hear.Notice.Fact = fact
		}
	case domain.Arrival:
		deposit.Arrive, err = s.arrive(ctx, provider, fact)
		hear.Effect = &deposit
	case domain.InstrumentReport:
		hear.Effect = issuing.Report{Instrument: subject.ID, Report: fact}
	case domain.CardFact:
		hear.Effect = cards.Settle{Use: cards.Use{CardFact: fact, Provider: provider, Instrument: subject.ID}}
	}
	if err != nil {
		return err
	}
	request := domain.Request{Customer: subject.Customer, Actor: providerActor(provider), KeyID: hear.KeyID(), Retention: domain.NoticeRetention}
	answer, err := once(ctx, s, request, hear, domain.Unrendered[struct{}]())
	if needed, stopped := errors.AsType[*moneyin.CreditsNeededError](err); stopped {
		deposit.Credits = &moneyin.ByHand{}
		if deposit.Credits.Moves, err = s.ReconciliationBook.ManualMoves(ctx, needed.Wallet, needed.Since); err == nil {
			answer, err = once(ctx, s, request, hear, domain.Unrendered[struct{}]())
		}
	}
	if answer.Outcome == domain.OutcomeInProgress {
		return ports.ErrBusy
	}
	return err
}

// unlessLost leaves nothing to apply of news that a lost payout's case already gives.
func (s *Service) unlessLost(ctx context.Context, provider domain.ProviderName, fact domain.PayoutFact) (domain.Fact, error) {
	id, isID := domain.ParseID(fact.Reference)
	if !isID || !restore.IsOurs(id) || fact.Collection {
		return fact, nil
	}
	stray := restore.Stray{Found: restore.Found{Provider: provider, Reference: id, Report: fact.Report, Timing: s.Timing}}
	if explained, err := run(ctx, s, restoreActor, domain.House, stray); explained || err != nil {
		return nil, err
	}
	return fact, nil
}

func providerActor(provider domain.ProviderName) domain.Actor {
	return domain.Actor("provider:" + provider)
}

// match finds what a fact is about and whose that is. What matches nothing is the house's.
func (s *Service) match(ctx context.Context, provider domain.ProviderName, fact domain.Fact) (domain.Ref, error) {
	var name string
	var kind domain.InstrumentKind
	switch fact := fact.(type) {
	case domain.PayoutFact:
		id, _ := domain.ParseID(fact.Reference)
		transfer, err := s.Directory.Transfer(ctx, id)
		return transfer.Ref(), ports.UnlessMissing(err)
	case domain.Arrival:
		name, kind = fact.Account, domain.VirtualAccount
	case domain.CardFact:
		if fact.AuthorizationID != "" && fact.Event != domain.CardAuthorize {
			// A purchase stays with the customer who made it, even if the card has changed hands since.
			if card, err := s.Directory.HoldingCard(ctx, cards.Use{CardFact: fact, Provider: provider}.HoldID()); err != nil || card.Customer != domain.House {
				return card, err
			}
		}
		name, kind = fact.Card, domain.Card
	case domain.Unusable:
		name = fact.Instrument
	case domain.InstrumentReport:
		name, kind = cmp.Or(fact.Handle, fact.ExternalID), fact.Kind
	default:
		return domain.Ref{}, nil
	}
	instrument, err := s.Directory.InstrumentNamed(ctx, provider, name)
	if report, _ := fact.(domain.InstrumentReport); errors.Is(err, domain.ErrNoInstrument) && report.Handle != "" {
		// An instrument that was linked, not opened by us, has no handle.
		instrument, err = s.Directory.InstrumentNamed(ctx, provider, report.ExternalID)
	}
	if err != nil || instrument.Kind != cmp.Or(kind, instrument.Kind) {
		return domain.Ref{}, ports.UnlessMissing(err)
	}
	return instrument.Ref(), nil
}
