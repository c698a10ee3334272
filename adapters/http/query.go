package http

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const (
	defaultLimit = 50
	maxLimit     = 1000
)

// query reads a URL's parameters, and keeps the first thing wrong with them.
type query struct {
	unread url.Values
	err    error
}

func (c *call) query() *query {
	values, err := url.ParseQuery(c.gin.Request.URL.RawQuery)
	q := &query{unread: values}
	q.check(err == nil, "query", "is not URL-encoded")
	return q
}

func (q *query) check(ok bool, name, problem string) {
	if !ok && q.err == nil {
		q.err = domain.Invalid(name, problem)
	}
}

// finish refuses a parameter that nobody read: a misspelt filter must not pass for no filter.
func (q *query) finish() error {
	for name := range q.unread {
		q.check(false, fmt.Sprintf("%.100s", name), "is not a parameter of this call")
	}
	return q.err
}

func (q *query) text(name string) string {
	value := q.unread.Get(name)
	q.check(len(q.unread[name]) <= 1, name, "appears more than once")
	delete(q.unread, name)
	return value
}

func oneOf[S ~string](q *query, name string, allowed ...S) S {
	value := S(q.text(name))
	q.check(value == "" || slices.Contains(allowed, value), name, fmt.Sprint("must be one of ", allowed))
	return value
}

func (q *query) currency() domain.Currency {
	currency := domain.Currency(q.text("currency"))
	q.check(currency == "" || currency.Valid(), "currency", "must be an upper-case ISO 4217 code")
	return currency
}

func (q *query) key() domain.Key {
	text := q.text("idempotencyKey")
	key, err := domain.ParseKey(text)
	q.check(text == "" || err == nil, "idempotencyKey", "must be 1 to 255 printable ASCII characters")
	return key
}

// time reads a moment, or a date, which stands for its start in UTC.
func (q *query) time(name string) time.Time {
	text := q.text(name)
	layout := time.RFC3339
	if len(text) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	// The plus of an offset arrives as a space unless the client escaped it.
	moment, err := time.Parse(layout, strings.ReplaceAll(text, " ", "+"))
	q.check(text == "" || err == nil, name, "must be a date such as 2027-01-31, or an RFC 3339 time")
	return moment
}

func (q *query) period() ports.Period { return ports.Period{From: q.time("from"), To: q.time("to")} }

func (q *query) page() ports.PageRequest {
	limit, err := strconv.Atoi(cmp.Or(q.text("limit"), strconv.Itoa(defaultLimit)))
	q.check(err == nil && limit >= 1 && limit <= maxLimit, "limit", fmt.Sprint("must be an integer from 1 to ", maxLimit))
	after, err := ports.ParseCursor(q.text("cursor"))
	q.err = cmp.Or(q.err, err)
	return ports.PageRequest{After: after, Limit: limit}
}
