package paystack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/sendonce/sendonce/domain"
)

const (
	// arrivalHorizon keeps a listing within one call's deadline, however old the account.
	arrivalHorizon = 30 * 24 * time.Hour
	// claimHorizon is how long before a period a refund or a dispute that ends in it may have begun.
	claimHorizon = 90 * 24 * time.Hour
)

// wasPaid holds for a transaction whose money reached us, even if it has gone back since.
func (r record) wasPaid() bool { return r.Status == "success" || r.refundBegun() }

func (r record) refundBegun() bool { return r.Status == "reversed" || r.Status == "reversal-pending" }

func (r record) isDeposit() bool { return r.channel() == dedicatedAccount && r.wasPaid() }

func (r record) hasOurReference() bool {
	_, ours := domain.ParseID(r.Reference)
	return ours
}

// receipt is the fact of a deposit or a collection, with what has gone back of it.
func (r record) receipt(back returns) domain.Fact {
	if r.channel() != dedicatedAccount {
		return domain.PayoutFact{Reference: r.Reference, Collection: true, Report: r.collection(back)}
	}
	if r.ID <= 0 || r.money().Validate() != nil {
		return unusable(r, r.money(), fmt.Sprintf("Paystack's deposit %q has no id, or an amount that cannot be credited", r.identity()))
	}
	from := r.Authorization
	arrival := domain.Arrival{
		TransactionID: r.ID.text(), Reference: r.Reference, Account: from.ReceiverAccount, Amount: r.money(),
		Payer: domain.Counterparty{Name: from.SenderName.value, Bank: from.SenderBank.value, Account: from.SenderAccount.value},
		Memo:  from.Narration.value, At: cmp.Or(r.PaidAt.value, r.created()).UTC(),
	}
	arrival.Reversed, arrival.ReturnedMinor = back.outOf(arrival.Amount)
	return arrival
}

func (r record) collection(back returns) domain.PayoutReport {
	all, partMinor := back.outOf(r.money())
	switch {
	case all:
		r.Status = "reversed"
	case r.wasPaid():
		r.Status = "success"
	}
	report := charges.report(r)
	report.ReturnedMinor = partMinor
	return report
}

func unusable(r record, amount domain.Money, problem string) domain.Unusable {
	if amount.Validate() != nil {
		amount = domain.Money{}
	}
	return domain.Unusable{Instrument: r.Authorization.ReceiverAccount, Amount: amount, Problem: redactText(problem)}
}

// transaction fetches all of a transaction that is known by its reference or its id.
func (ps *Provider) transaction(ctx context.Context, known record) (record, error) {
	path := charges.verifyPath + url.PathEscape(known.Reference)
	if known.Reference == "" {
		path = "/transaction/" + known.ID.text()
	}
	r, err := dataOf(getPatiently[record](ctx, ps, path, nil))
	if err == nil && (r.ID == 0 || r.ID != cmp.Or(known.ID, r.ID) || r.Reference != cmp.Or(known.Reference, r.Reference)) {
		return record{}, errors.New("the reply is about another transaction")
	}
	return r, err
}

// currentReceipt completes a listed transaction. It makes calls only for one that lacks its account or has a claim on it.
func (ps *Provider) currentReceipt(ctx context.Context, r record, claimed claims) (_ domain.Fact, err error) {
	if r.isDeposit() && r.Authorization.ReceiverAccount == "" {
		// A list need not name the account, and a filter is too little to credit a wallet on.
		if r, err = ps.transaction(ctx, r); err != nil || !r.isDeposit() {
			return nil, err
		}
	}
	var own []claim
	if r.refundBegun() || r.wasPaid() && len(claimed[r.ID]) > 0 {
		if own, err = ps.claimsOn(ctx, r); err != nil {
			return nil, err
		}
	}
	return r.receipt(r.returns(own)), nil
}

// Arrivals lists the account's recent deposits since it became an instrument. Earlier
// ones belong to whatever kept the account before, and may be credited there.
func (ps *Provider) Arrivals(ctx context.Context, account domain.Instrument) ([]domain.Arrival, error) {
	from := time.Now().Add(-arrivalHorizon)
	if account.CreatedAt.After(from) {
		from = account.CreatedAt
	}
	claimed, err := ps.listClaims(ctx, since(from))
	if err != nil {
		return nil, err
	}
	query := url.Values{
		"virtual_account_number": {account.ExternalID}, "channel": {dedicatedAccount}, "from": {from.UTC().Format(time.RFC3339)},
	}
	var arrivals []domain.Arrival
	for r, err := range list[record](ctx, ps, "/transaction", query) {
		var fact domain.Fact
		if err == nil && r.isDeposit() {
			fact, err = ps.currentReceipt(ctx, r, claimed)
		}
		if err != nil {
			return nil, fmt.Errorf("listing deposits: %w", err)
		}
		if bad, ok := fact.(domain.Unusable); ok && bad.Instrument == account.ExternalID {
			return nil, fmt.Errorf("listing deposits: %s", bad.Problem)
		}
		if arrival, ok := fact.(domain.Arrival); ok && arrival.Account == account.ExternalID {
			arrivals = append(arrivals, arrival)
		}
	}
	return arrivals, nil
}

// Receipts lists the period's deposits and our own collections, and then the earlier ones of which money went back in it.
func (ps *Provider) Receipts(ctx context.Context, from, to time.Time) iter.Seq2[domain.Fact, error] {
	return func(yield func(domain.Fact, error) bool) {
		if err := ps.paced.receipts(ctx, period{from, to}, func(fact domain.Fact) bool { return yield(fact, nil) }); err != nil {
			yield(nil, fmt.Errorf("listing receipts: %w", err))
		}
	}
}

func (ps *Provider) receipts(ctx context.Context, p period, yield func(domain.Fact) bool) error {
	claimed, err := ps.listClaims(ctx, since(p.from.Add(-claimHorizon)))
	if err != nil {
		return err
	}
	for r, err := range ps.transactionsOf(ctx, p, claimed) {
		var fact domain.Fact
		// A card checkout can have a UUID for a reference too, so the channel counts as well.
		if err == nil && (r.isDeposit() || r.channel() == directDebit && r.hasOurReference()) {
			fact, err = ps.currentReceipt(ctx, r, claimed)
		}
		if err != nil || fact != nil && !yield(fact) {
			return err
		}
	}
	return nil
}

// transactionsOf gives each transaction once that was made in the period, or of which a claim was paid in it.
func (ps *Provider) transactionsOf(ctx context.Context, p period, claimed claims) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		seen := map[integer]bool{}
		for r, err := range list[record](ctx, ps, "/transaction", p.filter()) {
			if err == nil && (seen[r.ID] || !p.includes(r.created())) {
				continue
			}
			seen[r.ID] = true
			if !yield(r, err) || err != nil {
				return
			}
		}
		for _, id := range slices.Sorted(maps.Keys(claimed)) {
			if seen[id] || !slices.ContainsFunc(claimed[id], func(c claim) bool { return c.paidDuring(p) }) {
				continue
			}
			if r, err := ps.transaction(ctx, record{ID: id}); !yield(r, err) || err != nil {
				return
			}
		}
	}
}
