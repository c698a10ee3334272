package apptest

import (
	"context"
	"crypto/rand"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

// Client calls one instance. It is a value: each method that sets a header returns a copy.
// A POST gets a fresh Idempotency-Key unless one is set, and a body is declared as JSON.
type Client struct {
	// URL is the base URL.
	URL string

	t         testing.TB
	transport http.RoundTripper
	header    http.Header
	retrying  bool
}

// With sets a header. With no value, the header is not sent.
func (c Client) With(name string, values ...string) Client {
	header := http.Header{}
	maps.Copy(header, c.header)
	header[http.CanonicalHeaderKey(name)] = values
	c.header = header
	return c
}

// Bearer calls with another API key, or with a customer token.
func (c Client) Bearer(credential string) Client {
	return c.With("Authorization", "Bearer "+credential)
}

// For acts for a customer.
func (c Client) For(customer string) Client { return c.With("X-Customer-Id", customer) }

// Key sets the Idempotency-Key.
func (c Client) Key(key string) Client { return c.With("Idempotency-Key", key) }

// Via makes the same calls to another instance.
func (c Client) Via(other *Instance) Client {
	c.URL, c.transport = other.URL, other.transport
	return c
}

// Retrying repeats a request under its key for as long as it is answered 409 or 503, as a careful client does.
func (c Client) Retrying() Client {
	c.retrying = true
	return c
}

// In reports failures to a subtest.
func (c Client) In(t testing.TB) Client {
	c.t = t
	return c
}

// Get makes a GET.
func (c Client) Get(path string) Response {
	c.t.Helper()
	return c.Do(http.MethodGet, path, nil)
}

// Post makes a POST.
func (c Client) Post(path string, body any) Response {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body)
}

// Patch makes a PATCH.
func (c Client) Patch(path string, body any) Response {
	c.t.Helper()
	return c.Do(http.MethodPatch, path, body)
}

// Do makes a request that must be answered, with whatever status.
func (c Client) Do(method, path string, body any) Response {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	for {
		response, err := c.Try(ctx, method, path, body)
		if err != nil {
			c.t.Fatalf("%s %s: %v", method, path, err)
		}
		if !c.retrying || (response.Status != http.StatusConflict && response.Status != http.StatusServiceUnavailable) {
			return response
		}
		c = c.With("Idempotency-Key", response.request.Header.Values("Idempotency-Key")...)
		time.Sleep(100 * time.Millisecond)
	}
}

// Try makes a request that may get no answer. Every request of every test goes through here.
// A body that is a string or bytes is sent as it is, and any other as JSON.
func (c Client) Try(ctx context.Context, method, path string, body any) (Response, error) {
	c.t.Helper()
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, strings.NewReader(c.encode(body)))
	if err != nil {
		return Response{}, err
	}
	// Without a way to rewind, net/http never resends a request behind the test's back.
	request.GetBody = nil
	if method == http.MethodPost {
		request.Header.Set("Idempotency-Key", rand.Text())
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(request.Header, c.header)

	answer, err := c.transport.RoundTrip(request)
	if err != nil {
		return Response{}, err
	}
	defer func() { _ = answer.Body.Close() }()
	text, err := io.ReadAll(answer.Body)
	if err != nil {
		return Response{}, err
	}
	response := Response{Status: answer.StatusCode, Header: answer.Header, Body: string(text), request: request, t: c.t}
	_ = json.Unmarshal(text, &response.Object) // It stays empty for a body that is not JSON.
	if err := response.undescribed(); err != nil {
		c.t.Error(err)
	}
	return response, nil
}

func (c Client) encode(body any) string {
	switch body := body.(type) {
	case nil:
		return ""
	case string:
		return body
	case []byte:
		return string(body)
	}
	encoded, err := json.Marshal(body)
	if err != nil {
		c.t.Fatal(err)
	}
	return string(encoded)
}
