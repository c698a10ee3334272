package app

import (
	"context"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/corrections"
	"github.com/sendonce/sendonce/domain/moneyin"
	"github.com/sendonce/sendonce/ports"
)

// byHand reads what the team has done to a wallet since a time.
func (s *Service) byHand(ctx context.Context, wallet domain.WalletRef, since time.Time) (h moneyin.ByHand, err error) {
	if h.UpgradedAt, err = s.ReconciliationBook.UpgradedAt(ctx); err == nil && wallet.Customer != domain.House {
		h.Moves, err = s.ReconciliationBook.ManualMoves(ctx, wallet, since)
	}
	return h, err
}

// objectionTo says why a provider's word that a transfer went back must wait for a person, if it must.
func (s *Service) objectionTo(ctx context.Context, t domain.Transfer, e domain.Evidence) (string, error) {
	if moneyin.GoesBack(t, e) == 0 {
		return "", nil
	}
	h, err := s.byHand(ctx, domain.WalletRef{Customer: t.Customer, Currency: t.Amount.Currency}, t.CreatedAt)
	return h.Objection(t, e), err
}

// unlessDoneByHand withholds news that a transfer went back, if the team seems to have booked that already.
func (s *Service) unlessDoneByHand(ctx context.Context, transfer domain.ID, report domain.PayoutReport) (domain.PayoutReport, error) {
	if report.State != domain.PayoutReturned && report.ReturnedMinor == 0 {
		return report, nil
	}
	t, err := s.Directory.Transfer(ctx, transfer)
	if err != nil {
		return report, err
	}
	objection, err := s.objectionTo(ctx, t, domain.Evidence{Report: report})
	if objection != "" {
		report = moneyin.Withheld(report, objection)
	}
	return report, err
}

// arrive prepares a provider's deposit. If some of a booked one has gone back, it adds what the team has done to the wallet that got it.
func (s *Service) arrive(ctx context.Context, provider domain.ProviderName, arrival domain.Arrival) (moneyin.Arrive, error) {
	arrive := moneyin.Arrive{Provider: provider, Arrival: arrival}
	if arrive.ReturnedMinor() == 0 {
		return arrive, nil
	}
	ours, err := s.Directory.Deposit(ctx, arrive.ID())
	if err != nil {
		return arrive, ports.UnlessMissing(err)
	}
	wallet := domain.WalletRef{Customer: ours.Customer, Currency: ours.Amount.Currency}
	if ours.Suspended {
		unmatched, err := s.Directory.Case(ctx, ours.SuspenseCase().ID)
		if err := ports.UnlessMissing(err); err != nil {
			return arrive, err
		}
		wallet.Customer = unmatched.Resolution.Assignee
	}
	arrive.ByHand, err = s.byHand(ctx, wallet, ours.CreatedAt)
	return arrive, err
}

// correctionsSince lists the corrections that were proposed since a time.
func (s *Service) correctionsSince(ctx context.Context, since time.Time) (found []corrections.Correction, _ error) {
	for request := (ports.PageRequest{Limit: 100}); ; {
		page, err := s.Corrections.Corrections(ctx, "", request)
		for _, c := range page.Items {
			if c.Proposal.At.Before(since) {
				return found, err
			}
			found = append(found, c)
		}
		if err != nil || page.Next == nil {
			return found, err
		}
		request.After = *page.Next
	}
}
