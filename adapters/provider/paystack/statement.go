package paystack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
)

const (
	pageSize     = "100"
	pageTimeout  = 30 * time.Second
	maxThrottles = 10
)

// statusFilters starts with no filter, and goes on in the order of a
// transfer's life, so that one that moves on meanwhile is still met.
var statusFilters = []string{"", "otp", "received", "pending", "success", "failed", "abandoned", "blocked", "rejected", "reversed"}

// Statement lists the transfers created in the period, in every status.
func (ps *Provider) Statement(ctx context.Context, from, to time.Time) iter.Seq2[domain.StatementLine, error] {
	return func(yield func(domain.StatementLine, error) bool) {
		// Paystack does not say whether its bounds are inclusive, so ask for more and trim.
		query := url.Values{
			"from": {from.Add(-time.Second).UTC().Format(time.RFC3339)},
			"to":   {to.Add(time.Second).UTC().Format(time.RFC3339)},
		}
		seen := map[string]bool{}
		for _, status := range statusFilters {
			if status != "" {
				query.Set("status", status)
			}
			// No filter may mean "pending". Any other status in the list proves that it did not.
			complete := false
			for r, err := range ps.list(ctx, transfers.placePath, query) {
				if err != nil {
					yield(domain.StatementLine{}, fmt.Errorf("listing transfers: %w", err))
					return
				}
				complete = complete || status == "" && r.Status != "pending"
				at := r.created()
				if seen[r.identity()] || !at.IsZero() && (at.Before(from) || !at.Before(to)) {
					continue
				}
				seen[r.identity()] = true
				report := transfers.report(r)
				line := domain.StatementLine{Reference: r.Reference, ProviderRef: report.ProviderRef, Amount: report.Amount, State: report.State, At: at}
				if !yield(line, nil) {
					return
				}
			}
			if complete {
				return
			}
		}
	}
}

// list walks every page. A record can come twice when new ones push it onto the next page.
func (ps *Provider) list(ctx context.Context, path string, filter url.Values) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		// Paystack's specification and its manual spell the page size differently.
		query := url.Values{"per_page": {pageSize}, "perPage": {pageSize}}
		maps.Copy(query, filter)
		var previousFirst record
		for number := 1; ; number++ {
			query.Set("page", strconv.Itoa(number))
			page, err := getPatiently[[]record](ctx, ps, path, query)
			switch {
			case err != nil:
				yield(record{}, err)
				return
			case len(*page.Data) == 0:
				return
			case number > 1 && (*page.Data)[0] == previousFirst:
				yield(record{}, errors.New("the same page came twice"))
				return
			}
			previousFirst = (*page.Data)[0]
			for _, r := range *page.Data {
				if !yield(r, nil) {
					return
				}
			}
			if page.Meta.PageCount > 0 && number >= page.Meta.PageCount {
				return
			}
		}
	}
}

// getPatiently waits out the rate limit, which a long listing is bound to meet.
func getPatiently[T any](ctx context.Context, ps *Provider, path string, query url.Values) (envelope[T], error) {
	for throttles := 0; ; throttles++ {
		bounded, cancel := context.WithTimeout(ctx, pageTimeout)
		reply, err := call[T](bounded, ps, provider.Request{Method: http.MethodGet, URL: path, Query: query})
		cancel()
		no := rejectionIn(err)
		if !no.throttled() || throttles == maxThrottles {
			return reply, err
		}
		if err := provider.Wait(ctx, cmp.Or(no.retryAfter, time.Second)); err != nil {
			return reply, err
		}
	}
}
