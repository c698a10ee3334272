package safehaven

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"strconv"
	"time"

	"github.com/sendonce/sendonce/domain"
)

// arrivalHorizon keeps the search of a busy account from growing with its age.
const arrivalHorizon = 30 * 24 * time.Hour

// Statement lists the transfers out of our account.
func (b *bank) Statement(ctx context.Context, from, to time.Time) iter.Seq2[domain.StatementLine, error] {
	return func(yield func(domain.StatementLine, error) bool) {
		accountID, err := b.accountID(ctx, b.accountNumber)
		if err != nil {
			yield(domain.StatementLine{}, err)
			return
		}
		for r, err := range b.transfers(ctx, accountID, outwards, from, to) {
			line := domain.StatementLine{Reference: r.Reference, ProviderRef: r.SessionID, State: r.state(), At: r.CreatedAt}
			if err == nil {
				line.Amount, err = r.money()
			}
			if !yield(line, err) || err != nil {
				return
			}
		}
	}
}

// Arrivals lists an account's completed and reversed deposits.
func (b *bank) Arrivals(ctx context.Context, i domain.Instrument) ([]domain.Arrival, error) {
	deposits := b.subAccountDeposits
	if objectID.MatchString(i.ExternalID) {
		deposits = b.virtualAccountDeposits
	}
	records, err := deposits(ctx, i)
	if err != nil {
		return nil, err
	}
	var arrivals []domain.Arrival
	for _, r := range records {
		if progress[r.state()] < progress[domain.PayoutPaid] || r.paidInto() != i.ExternalID {
			continue
		}
		arrival, err := r.arrival()
		if err != nil {
			return nil, err
		}
		arrivals = append(arrivals, arrival)
	}
	return arrivals, nil
}

func (r record) paidInto() string { return cmp.Or(string(r.VirtualAccount), r.CreditAccount) }

// arrival is the whole amount that the payer sent. Safe Haven's fees are the team's cost.
func (r record) arrival() (domain.Arrival, error) {
	if r.SessionID == "" || r.paidInto() == "" {
		return domain.Arrival{}, errors.New("a deposit at Safe Haven has no session id or no account")
	}
	amount, err := r.money()
	return domain.Arrival{TransactionID: r.SessionID, Account: r.paidInto(), Amount: amount, Reversed: r.state() == domain.PayoutReturned}, err
}

func (b *bank) virtualAccountDeposits(ctx context.Context, i domain.Instrument) ([]record, error) {
	got, err := b.api.ask(ctx, get("/virtual-accounts/"+i.ExternalID+"/transaction", nil))
	if err != nil || got.notFound() || (got.succeeded() && !got.hasData()) {
		return nil, err
	}
	records := make([]record, 1)
	if got.Data.Kind() == '[' {
		err = got.read(&records)
	} else {
		err = got.read(&records[0])
	}
	return records, err
}

// subAccountDeposits starts at the link: what came before it was accounted for some other way.
func (b *bank) subAccountDeposits(ctx context.Context, i domain.Instrument) (records []record, err error) {
	accountID := i.Details["accountId"]
	if accountID == "" {
		if accountID, err = b.accountID(ctx, i.ExternalID); err != nil {
			return nil, err
		}
	}
	now := time.Now()
	from := now.Add(-min(now.Sub(i.CreatedAt), arrivalHorizon))
	for r, err := range b.transfers(ctx, accountID, inwards, from, now.Add(clockSkew)) {
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}

func (b *bank) accountID(ctx context.Context, number string) (string, error) {
	filter := url.Values{"isSubAccount": {strconv.FormatBool(number != b.accountNumber)}}
	for a, err := range list[account](ctx, b.api, "/accounts", filter) {
		if err != nil || a.Number == number {
			return a.ID, err
		}
	}
	return "", fmt.Errorf("no account ending %s is listed at Safe Haven", number[max(len(number)-4, 0):])
}

// transfers asks for a day more at each end, as Safe Haven filters by dates in a zone that it does not state.
func (b *bank) transfers(ctx context.Context, accountID, direction string, from, to time.Time) iter.Seq2[record, error] {
	filter := url.Values{
		"accountId": {accountID},
		"type":      {direction},
		"fromDate":  {from.UTC().AddDate(0, 0, -1).Format(time.DateOnly)},
		"toDate":    {to.UTC().AddDate(0, 0, 2).Format(time.DateOnly)},
	}
	return func(yield func(record, error) bool) {
		for r, err := range list[record](ctx, b.api, "/transfers", filter) {
			if err == nil && (r.ID == "" || r.Direction == "" || r.CreatedAt.IsZero()) {
				err = errors.New("a transfer listed by Safe Haven has no id, direction or time")
			}
			wanted := r.Direction == direction && !r.CreatedAt.Before(from) && r.CreatedAt.Before(to)
			if (wanted || err != nil) && !yield(r, err) {
				return
			}
		}
	}
}
