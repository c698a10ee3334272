package main

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"

	"github.com/google/uuid"

	"github.com/sendonce/sendonce/ports"
)

// A request's headers are whole lines, each with its line end.
type request struct{ method, path, headers, body string }

func (r request) appendTo(text []byte) []byte {
	return fmt.Appendf(text, "%s %s HTTP/1.1\r\nHost: localhost\r\n%sContent-Length: %d\r\n\r\n%s", r.method, r.path, r.headers, len(r.body), r.body)
}

// calls is a numbered series of requests, and the answer that counts as a success.
type calls struct {
	nth      func(n int64) request
	status   int
	replayed bool
	// holding is text that the body must have, so that an empty page does not pass for a fast one.
	holding string
}

// replays repeats the first count calls over and over.
func (c calls) replays(count int64) calls {
	nth := c.nth
	c.nth, c.replayed = func(n int64) request { return nth(n % count) }, true
	return c
}

// api builds the calls of a backend that holds an API key.
type api struct{ secret string }

func customerID(n int64) string { return "c" + strconv.FormatInt(n, 10) }

// actingFor gives the key's headers. With no customer, it acts for the house.
func (a api) actingFor(customer string) string {
	if customer == "" {
		return bearer(a.secret)
	}
	return "Authorization: Bearer " + a.secret + "\r\nX-Customer-Id: " + customer + "\r\n"
}

func bearer(credential string) string { return "Authorization: Bearer " + credential + "\r\n" }

func (a api) customers() calls {
	return posts(http.StatusCreated, func(n, _ int64) request {
		return request{path: "/v1/customers", headers: a.actingFor(""), body: `{"id":"` + customerID(n) + `","kycStatus":"verified"}`}
	})
}

func (a api) recipients() calls {
	return a.inTurn("/v1/recipients", `{"id":"r1","name":"Ada Obi","currency":"USD","destination":{"bankCode":"058","accountNumber":"0123456789"}}`)
}

// walletRecipients lead to the last customer's wallet.
func (a api) walletRecipients() calls {
	return a.inTurn("/v1/recipients", `{"id":"w1","name":"Ada Obi","currency":"USD","destination":{"customerId":"`+customerID(customers-1)+`"}}`)
}

func (a api) inTurn(path, body string) calls {
	return a.eachCustomer(path, func(int64, int64) string { return body })
}

func (a api) deposits() calls {
	return a.eachCustomer("/v1/deposits", func(_, random int64) string {
		return fmt.Sprintf(`{"amountMinor":100000000000,"currency":"USD","reference":"wire-%d"}`, random)
	})
}

// instruments links one that already exists at the provider to each customer.
func (a api) instruments(provider, kind, currency string, externalID func(customer int64) string) calls {
	return a.eachCustomer("/v1/instruments", func(n, _ int64) string {
		return fmt.Sprintf(`{"provider":%q,"kind":%q,"currency":%q,"externalId":%q}`, provider, kind, currency, externalID(n))
	})
}

// eachCustomer creates something for the nth customer.
func (a api) eachCustomer(path string, body func(n, random int64) string) calls {
	return posts(http.StatusCreated, func(n, random int64) request {
		return request{path: path, headers: a.actingFor(customerID(n)), body: body(n, random)}
	})
}

// sends come from customers drawn at random among the first few.
func (a api) sends(among int64) calls { return a.sendsTo("r1", among) }

func (a api) sendsTo(recipient string, among int64) calls {
	return sendsBy(recipient, among, func(customer int64) string { return a.actingFor(customerID(customer)) })
}

func sendsBy(recipient string, among int64, credential func(customer int64) string) calls {
	body := `{"recipientId":"` + recipient + `","amountMinor":25,"currency":"USD"}`
	return posts(http.StatusAccepted, func(_, random int64) request {
		return request{path: "/v1/transfers", headers: credential(random % among), body: body}
	})
}

// posts gives each call a random UUID as its key. The nth call of a series is always the same request.
func posts(status int, nth func(n, random int64) request) calls {
	seed := rand.Uint64()
	return calls{status: status, nth: func(n int64) request {
		var random rand.PCG
		random.Seed(seed, uint64(n))
		var key uuid.UUID
		binary.BigEndian.PutUint64(key[:], random.Uint64())
		binary.BigEndian.PutUint64(key[8:], random.Uint64())
		key[6], key[8] = key[6]&0x0f|0x40, key[8]&0x3f|0x80 // version 4
		r := nth(n, int64(random.Uint64()>>1))
		r.method, r.headers = http.MethodPost, r.headers+"Content-Type: application/json\r\nIdempotency-Key: "+key.String()+"\r\n"
		return r
	}}
}

// webhooks are a provider's calls to the service.
func webhooks(provider string, nth func(n int64) ports.Webhook) calls {
	return calls{status: http.StatusOK, nth: func(n int64) request {
		webhook := nth(n)
		r := request{method: http.MethodPost, path: "/webhooks/" + provider, body: string(webhook.Body)}
		for name := range webhook.Header {
			r.headers += name + ": " + webhook.Header.Get(name) + "\r\n"
		}
		return r
	}}
}
