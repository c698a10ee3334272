package http

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
)

// shortestSecret is the length of "whsec_" and the specification's least 24 bytes in base64.
const shortestSecret = 38

// EventSender implements [ports.EventSender] with Standard Webhooks.
type EventSender struct {
	url     string
	signers []*standardwebhooks.Webhook
	client  *http.Client
}

// NewEventSender signs with each of the secrets, so that a receiver can move from one to the next.
func NewEventSender(address string, secrets []string) (*EventSender, error) {
	if parsed, err := url.Parse(address); err != nil || (parsed.Scheme != "https" && parsed.Scheme != "http") || parsed.Host == "" {
		return nil, errors.New("the URL must begin with https:// or http://")
	}
	errBadSecret := errors.New("each secret must be whsec_ and at least 24 bytes in base64, as from: echo whsec_$(openssl rand -base64 32)")
	sender := &EventSender{url: address, client: provider.NewHTTPClient()}
	for _, secret := range secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err != nil || len(secret) < shortestSecret {
			return nil, errBadSecret
		}
		sender.signers = append(sender.signers, signer)
	}
	if len(secrets) == 0 {
		return nil, errBadSecret
	}
	return sender, nil
}

// Deliver implements [ports.EventSender].
func (s *EventSender) Deliver(ctx context.Context, e domain.Event) error {
	body, now := encode(http.StatusOK, viewEvent(e)).Body, time.Now()
	signatures := make([]string, len(s.signers))
	for i, signer := range s.signers {
		var err error
		if signatures[i], err = signer.Sign(e.ID, now, body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", jsonType)
	request.Header.Set(standardwebhooks.HeaderWebhookID, e.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	response, err := s.client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // The wrapper quotes the URL, which may hold a secret.
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.CopyN(io.Discard, response.Body, smallBody) // Read so that the connection can be used again.
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %d", response.StatusCode)
	}
	return nil
}
