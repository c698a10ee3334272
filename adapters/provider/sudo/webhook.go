package sudo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const redacted = "[redacted]"

// ReadWebhook authenticates and translates one event.
func (p *processor) ReadWebhook(_ context.Context, w ports.Webhook) (domain.Notice, error) {
	// Digests are compared so that the time taken does not tell the token's length either.
	got, want := sha256.Sum256([]byte(bareToken(w.Header.Get("Authorization")))), sha256.Sum256([]byte(p.token))
	if subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
		return domain.Notice{}, ports.ErrForged
	}
	notice, err := p.read(w.Body)
	if err != nil {
		return domain.Notice{}, fmt.Errorf("%w: %w", ports.ErrMalformed, err)
	}
	return notice, nil
}

func (p *processor) read(body []byte) (domain.Notice, error) {
	var e event
	if provider.DecodeJSON(body, &e) != nil || e.Type == "" {
		return domain.Notice{}, errors.New("the body is not a JSON object with a type")
	}
	fact, err := e.fact()
	if err != nil {
		return domain.Notice{}, err
	}
	payload, err := p.redact(body)
	return domain.Notice{ID: noticeID(fact, payload), Payload: payload, Fact: fact}, err
}

// noticeID names what happened and not the event, whose id may change when Sudo retries.
func noticeID(fact domain.Fact, payload []byte) string {
	switch f := fact.(type) {
	case domain.InstrumentReport:
		return "terminated:" + f.ExternalID
	case domain.CardFact:
		if f.TransactionID != "" {
			return string(f.Event) + ":" + f.TransactionID
		}
		return string(f.Event) + ":" + f.AuthorizationID
	default:
		return fmt.Sprintf("unused:%x", sha256.Sum256(payload))
	}
}

// redact copies an event without its secrets: any funding source's token, ours wherever
// it is quoted, and the cardholder's identity number.
func (p *processor) redact(body []byte) ([]byte, error) {
	var payload bytes.Buffer
	in := jsontext.NewDecoder(bytes.NewReader(body), jsontext.AllowInvalidUTF8(true))
	out := jsontext.NewEncoder(&payload, jsontext.AllowDuplicateNames(true))
	for {
		token, err := in.ReadToken()
		if errors.Is(err, io.EOF) {
			return payload.Bytes(), nil
		} else if err != nil {
			return nil, err
		}
		secretFollows := false
		if token.Kind() == '"' {
			text := token.String()
			container, position := in.StackIndex(in.StackDepth())
			isName := container == '{' && position%2 == 1
			secretFollows = isName && (text == "authorizationHeader" || text == "identity")
			token = jsontext.String(strings.ReplaceAll(text, p.token, redacted))
		}
		err = out.WriteToken(token)
		if secretFollows {
			err = errors.Join(err, in.SkipValue(), out.WriteToken(jsontext.String(redacted)))
		}
		if err != nil {
			return nil, err
		}
	}
}
