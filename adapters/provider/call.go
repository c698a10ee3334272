package provider

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sendonce/sendonce/domain"
)

const maxReplyBytes = 4 << 20

// Request is one call to a provider's JSON API.
type Request struct {
	Method string
	URL    string
	Query  url.Values
	Header http.Header
	// Body is sent as JSON, unless it is nil.
	Body any
}

// Reply is a provider's whole answer, whatever its status.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Call makes the request and reads at most 4 MiB of reply. Any status is a [Reply]; an
// error means that there was none. Errors never quote the URL, a header or a body.
func Call(ctx context.Context, client *http.Client, r Request) (Reply, error) {
	request, err := r.build(ctx)
	if err != nil {
		return Reply{}, fmt.Errorf("%w: %w", errNeverSent, withoutURL(err))
	}
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, withoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return Reply{}, fmt.Errorf("the HTTP %d reply is over %d bytes", response.StatusCode, maxReplyBytes)
	}
	if err != nil {
		return Reply{}, fmt.Errorf("reading the HTTP %d reply: %w", response.StatusCode, err)
	}
	return Reply{Status: response.StatusCode, Header: response.Header, Body: body}, nil
}

func (r Request) build(ctx context.Context) (*http.Request, error) {
	header := http.Header{"Accept": {"application/json"}, "User-Agent": {"sendonce"}}
	var body bytes.Buffer
	if r.Body != nil {
		header.Set("Content-Type", "application/json")
		if err := json.MarshalWrite(&body, r.Body, json.Deterministic(true)); err != nil {
			return nil, withoutValue(err)
		}
	}
	maps.Copy(header, r.Header)
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, &body)
	if err != nil {
		return nil, err
	}
	request.Header = header
	if len(r.Query) > 0 {
		request.URL.RawQuery = r.Query.Encode()
	}
	return request, nil
}

// Decode reads the reply's body into v, as [DecodeJSON] does.
func (r Reply) Decode(v any) error {
	if err := DecodeJSON(r.Body, v); err != nil {
		return fmt.Errorf("HTTP %d reply: %w", r.Status, err)
	}
	return nil
}

// DecodeJSON reads a provider's JSON into v. It ignores unknown members and bears with bad
// UTF-8, since a misspelt name is no reason to lose news of money. Errors quote no value.
func DecodeJSON(data []byte, v any) error {
	return withoutValue(json.Unmarshal(data, v, jsontext.AllowInvalidUTF8(true)))
}

func withoutValue(err error) error {
	if err == nil {
		return nil
	}
	if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("unexpected JSON value at %q", domain.Redact(string(mismatch.JSONPointer)))
	}
	return errors.New("not valid JSON")
}

func withoutURL(err error) error {
	if located, ok := errors.AsType[*url.Error](err); ok {
		return located.Err
	}
	return err
}
