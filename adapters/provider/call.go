package provider

import (
	"context"
	"fmt"
	"net/http"

	"github.com/sendonce/sendonce/internal/outbound"
)

// NewHTTPClient returns a client that is safe to move money with. It follows no
// redirect, never repeats a POST, and writes nothing once the deadline of the
// request's context has passed. That context is its only time limit.
func NewHTTPClient() *http.Client { return outbound.NewClient() }

// NeverSent reports whether err, from a client of [NewHTTPClient], proves that no
// byte of the request left this process, as when the connection could not be made.
func NeverSent(err error) bool { return outbound.NeverSent(err) }

// Request is one call to a provider's JSON API: its Method, URL, Query, Header and Body.
// Body is sent as JSON, unless it is nil. A json.Number is sent as a number, digit for digit.
type Request outbound.Request

// Reply is a provider's whole answer, whatever its status: its Status, Header and Body.
type Reply outbound.Reply

// Call makes the request and reads at most 4 MiB of reply. Any status is a [Reply]; an
// error means that there was none. Errors never quote the URL, a header or a body.
func Call(ctx context.Context, client *http.Client, r Request) (Reply, error) {
	reply, err := outbound.Call(ctx, client, outbound.Request(r))
	return Reply(reply), err
}

// Decode reads the reply's body into v, as [DecodeJSON] does.
func (r Reply) Decode(v any) error {
	if err := DecodeJSON(r.Body, v); err != nil {
		return fmt.Errorf("HTTP %d reply: %w", r.Status, err)
	}
	return nil
}

// DecodeJSON reads a provider's JSON into v. A member fills the field whose tag or name it matches in
// any case. Unknown members and bad UTF-8 are accepted, and a repeated member is not. Errors quote no value.
func DecodeJSON(data []byte, v any) error { return outbound.DecodeJSON(data, v) }
