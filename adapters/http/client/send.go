package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/sendonce/sendonce/adapters/http/client/api"
)

// Send is what a user confirmed, under its key. Only [Client.Confirm] makes one.
type Send struct {
	Key uuid.UUID `json:"key"`
	// Customer goes with every request, so a send saved for one user cannot be made with the next one's token.
	Customer    string          `json:"customer"`
	Request     api.SendRequest `json:"request"`
	ConfirmedAt time.Time       `json:"confirmedAt"`
	// Batch takes the place of Request where a [Store] is given a [Batch] to keep.
	Batch *api.BatchRequest `json:"batch,omitempty"`
}

// RefusedError means that no money moved. The user may confirm a new send.
type RefusedError struct{ Problem api.Problem }

func (e *RefusedError) Error() string { return "sendonce: refused: " + describe(e.Problem) }

// UnknownError means that money may have moved. The send stays saved: call [Client.Send] or
// [Client.Abandon] with it again, and do not ask the user to confirm another in its place.
type UnknownError struct {
	// Problem is Sendonce's answer to the last attempt, such as that a token has expired, or nil.
	Problem *api.Problem
	cause   error
}

func (e *UnknownError) Error() string { return "sendonce: outcome unknown: " + e.cause.Error() }

// Unwrap returns why the last attempt failed, and the context's error if that ended the attempts.
func (e *UnknownError) Unwrap() error { return e.cause }

// A header loses the spaces at its ends, and would then name another customer.
var customerID = regexp.MustCompile(`^[!-~]([ -~]{0,126}[!-~])?$`)

// Confirm saves a new send under a new key, and makes no request. Call it once for each time that the user confirms.
func (c *Client) Confirm(ctx context.Context, customer string, request api.SendRequest) (Send, error) {
	return c.confirm(ctx, Send{Customer: customer, Request: request})
}

func (c *Client) confirm(ctx context.Context, send Send) (Send, error) {
	if !customerID.MatchString(send.Customer) {
		return Send{}, errors.New("sendonce: the customer must be 1 to 128 printable ASCII characters, with no space at either end")
	}
	send.Key, send.ConfirmedAt = uuid.New(), time.Now().UTC()
	if err := c.store.Save(ctx, send); err != nil {
		// It may have been saved all the same, and a restart must not send what the user was told had failed.
		return Send{}, fmt.Errorf("sendonce: saving the send: %w", errors.Join(err, c.forget(ctx, send)))
	}
	return send, nil
}

// Unsettled lists the saved single sends, oldest first. At start-up, pass each to [Client.Send] or [Client.Abandon].
// With an error, it still returns those that the store could read.
func (c *Client) Unsettled(ctx context.Context) ([]Send, error) {
	sends, err := c.saved(ctx)
	return slices.DeleteFunc(sends, func(s Send) bool { return s.Batch != nil }), err
}

func (c *Client) saved(ctx context.Context) ([]Send, error) {
	sends, err := c.store.List(ctx)
	slices.SortFunc(sends, func(a, b Send) int { return a.ConfirmedAt.Compare(b.ConfirmedAt) })
	return sends, err
}

// Send tries until it knows the outcome, and then removes the send from the store. Its error is a
// [*RefusedError] or an [*UnknownError]. A transfer that it returns is debited, and may not be paid yet.
func (c *Client) Send(ctx context.Context, send Send) (*api.Transfer, error) {
	params := &api.SendTransferParams{IdempotencyKey: send.Key.String(), XCustomerID: &send.Customer}
	made, err := c.finish(ctx, send, func(ctx context.Context) (*http.Response, error) {
		return c.API.SendTransfer(ctx, params, send.Request)
	}, accepted)
	return made.Transfer, err
}

// finish repeats the request of a send or a batch until it knows what the key has made.
func (c *Client) finish(ctx context.Context, send Send, request call, succeeded success) (made api.Abandonment, err error) {
	last := c.persist(ctx, send, request, succeeded)
	switch {
	case last.err == nil, last.refused():
		made, err = c.settle(ctx, send, last.made)
	case last.invalid():
		// Such an answer is not stored, so it does not speak for an earlier attempt. An abandon does.
		made, err = c.abandon(ctx, send)
	default:
		err = last.unknown()
	}
	if err == nil && !made.Sent {
		err = &RefusedError{Problem: *last.problem}
	}
	return made, err
}

// Abandon settles a send without sending it. It returns the transfer if an earlier attempt made one.
// Otherwise it returns nil, and the key can never move money. Its error is an [*UnknownError].
func (c *Client) Abandon(ctx context.Context, send Send) (*api.Transfer, error) {
	made, err := c.abandon(ctx, send)
	return made.Transfer, err
}

func (c *Client) abandon(ctx context.Context, send Send) (api.Abandonment, error) {
	// A restored service may not know what the key was used for.
	kind := api.AbandonTransferParamsKindTransfer
	if send.Batch != nil {
		kind = api.AbandonTransferParamsKindBatch
	}
	params := &api.AbandonTransferParams{Kind: &kind, IdempotencyKey: send.Key.String(), XCustomerID: &send.Customer}
	last := c.persist(ctx, send, func(ctx context.Context) (*http.Response, error) {
		return c.API.AbandonTransfer(ctx, params)
	}, abandoned)
	if last.err != nil && !last.refused() {
		return api.Abandonment{}, last.unknown()
	}
	return c.settle(ctx, send, last.made)
}

// settle removes a send whose outcome is known. Left in the store, one that was sent would only be
// replayed; but one that was refused for an unknown customer could go through once that customer exists.
func (c *Client) settle(ctx context.Context, send Send, made api.Abandonment) (api.Abandonment, error) {
	if err := c.forget(ctx, send); err != nil && !made.Sent {
		return made, &UnknownError{cause: fmt.Errorf("removing the saved send: %w", err)}
	}
	return made, nil
}

func (c *Client) forget(ctx context.Context, send Send) error {
	return c.store.Delete(context.WithoutCancel(ctx), send.Key)
}
