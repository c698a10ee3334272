package safehaven

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
)

const pageSize = 100

type api struct {
	client   *http.Client
	baseURL  string
	identity identity
	token    atomic.Pointer[token]
	// turn is held while the token is renewed. A mutex could not be left at a deadline.
	turn chan struct{}
}

// doorError is a call that Safe Haven never began to act on.
type doorError struct {
	reason     string
	retryAfter time.Duration
	staleToken bool
}

func (e *doorError) Error() string { return e.reason }

func throttled(reply provider.Reply) error {
	return &doorError{reason: "rate limited by Safe Haven", retryAfter: provider.RetryAfter(reply.Header.Get("Retry-After"))}
}

// answer is the envelope of every reply.
type answer struct {
	// Status can tell of an error inside an HTTP 2xx.
	Status int `json:"statusCode"`
	// Code is the interbank network's.
	Code string `json:"responseCode"`
	// Message is a text, or a list of them.
	Message    jsontext.Value `json:"message"`
	Data       jsontext.Value `json:"data"`
	Pagination struct {
		Pages int `json:"pages"`
	} `json:"pagination"`
}

func (a answer) succeeded() bool { return a.Status/100 == 2 }

func (a answer) hasData() bool { return a.Data.Kind() == '{' || a.Data.Kind() == '[' }

// rejected reports Safe Haven's own no, with nothing on record.
func (a answer) rejected() bool {
	return (a.Status == http.StatusBadRequest || a.Status == http.StatusNotFound) && !a.hasData()
}

var noSuchRecord = regexp.MustCompile(
	`(?i)unable to locate record|\b(transfer|transaction|record) not found|\bno (transfer|transaction|record)s? found`)

// notFound asks for more than a 400, which any mistake of ours gets too: "not found" can lead to a second send.
func (a answer) notFound() bool {
	return a.rejected() && (a.Code == codeNoRecord || noSuchRecord.Match(a.Message))
}

// read decodes the data of a successful answer.
func (a answer) read(data any) error {
	if !a.succeeded() || !a.hasData() {
		return a.failure()
	}
	return provider.DecodeJSON(a.Data, data)
}

var quotedToken = regexp.MustCompile(tokenParameter + `=[\w.~-]+`)

func (a answer) failure() error {
	// A complaint about the callback URL may quote it.
	message := domain.Redact(quotedToken.ReplaceAllString(string(a.Message), tokenParameter+"=***"))
	return fmt.Errorf("status %d and code %q from Safe Haven: %.200s", a.Status, a.Code, message)
}

// once makes a call exactly once. The request's URL is a path.
func (a *api) once(ctx context.Context, request provider.Request) (answer, error) {
	current, err := a.signIn(ctx)
	if _, atTheDoor := errors.AsType[*doorError](err); atTheDoor {
		return answer{}, err
	} else if err != nil {
		return answer{}, &doorError{reason: "signing in to Safe Haven: " + err.Error()}
	}
	request.URL = a.baseURL + request.URL
	request.Header = http.Header{"Authorization": {"Bearer " + current.Access}, "ClientID": {current.ClientID}}
	reply, err := provider.Call(ctx, a.client, request)
	if err != nil {
		return answer{}, err
	}
	var got answer
	err = reply.Decode(&got)
	status := reply.Status
	if status/100 == 2 {
		status = got.Status
	}
	switch {
	case got.hasData() || got.Code != "":
		// A record or a network code shows that the call got past the door, whatever its status.
	case status == http.StatusTooManyRequests:
		return answer{}, throttled(reply)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		a.token.CompareAndSwap(current, nil)
		return answer{}, &doorError{
			reason: fmt.Sprintf("status %d from Safe Haven: check the app's scopes and IP allowlist", status), staleToken: true,
		}
	}
	if err == nil && got.Status == 0 {
		err = fmt.Errorf("the HTTP %d reply is not Safe Haven's", reply.Status)
	}
	got.Status = status
	return got, err
}

// ask makes a call that changes nothing, and so can be repeated with a new token.
func (a *api) ask(ctx context.Context, request provider.Request) (answer, error) {
	got, err := a.once(ctx, request)
	if door, ok := errors.AsType[*doorError](err); ok && door.staleToken {
		return a.once(ctx, request)
	}
	return got, err
}

func get(path string, query url.Values) provider.Request {
	return provider.Request{Method: http.MethodGet, URL: path, Query: query}
}

func post(path string, body map[string]any) provider.Request {
	return provider.Request{Method: http.MethodPost, URL: path, Body: body}
}

// list yields each item once, though new ones push old ones on to the next page.
func list[T interface{ id() string }](ctx context.Context, a *api, path string, filter url.Values) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		seen := map[string]bool{}
		for page, more := 0, true; more; page++ {
			query := url.Values{"page": {strconv.Itoa(page)}, "limit": {strconv.Itoa(pageSize)}}
			maps.Copy(query, filter)
			var items []T
			got, err := a.ask(ctx, get(path, query))
			if err == nil {
				err = got.read(&items)
			}
			if err != nil {
				yield(none, err)
				return
			}
			before := len(seen)
			for _, item := range items {
				if !seen[item.id()] && !yield(item, nil) {
					return
				}
				seen[item.id()] = true
			}
			more = len(items) > 0 && page+1 != got.Pagination.Pages
			if more && len(seen) == before {
				yield(none, errors.New("a page from Safe Haven repeats an earlier one"))
				return
			}
		}
	}
}
