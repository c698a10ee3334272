package main

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
)

// Blanks in a prebuilt request, which each call overwrites in place.
const (
	keyBlank      = "KKKKKKKK-KKKK-KKKK-KKKK-KKKKKKKKKKKK"
	customerBlank = "#####"
	customerID    = "c" + customerBlank
)

// calls is a numbered series of requests, and the answer that counts as a success.
type calls struct {
	template []byte
	// fill turns a copy of the template into the nth request.
	fill     func(request []byte, n int64)
	status   int
	replayed bool
}

// replays repeats the first count calls over and over.
func (c calls) replays(count int64) calls {
	fill := c.fill
	c.fill, c.replayed = func(request []byte, n int64) { fill(request, n%count) }, true
	return c
}

// api builds the calls of a backend that holds an API key.
type api struct{ secret string }

func (a api) customers() calls {
	return a.post("/v1/customers", "", `{"id":"`+customerID+`","kycStatus":"verified"}`, http.StatusCreated, inTurn)
}

func (a api) recipients() calls {
	const body = `{"id":"r1","name":"Ada Obi","currency":"USD","destination":{"bankCode":"058","accountNumber":"0123456789"}}`
	return a.post("/v1/recipients", customerID, body, http.StatusCreated, inTurn)
}

func (a api) deposits() calls {
	const body = `{"amountMinor":100000000000,"currency":"USD","reference":"opening-` + customerID + `"}`
	return a.post("/v1/deposits", customerID, body, http.StatusCreated, inTurn)
}

// sends come from customers drawn at random among the first few.
func (a api) sends(among int) calls {
	const body = `{"recipientId":"r1","amountMinor":25,"currency":"USD"}`
	return a.post("/v1/transfers", customerID, body, http.StatusAccepted, func(_, random uint64) uint64 { return random % uint64(among) })
}

func inTurn(n, _ uint64) uint64 { return n }

// post gives each call a random UUID as its key. The nth call of a series is always the same request.
func (a api) post(path, actFor, body string, status int, customer func(n, random uint64) uint64) calls {
	if actFor != "" {
		actFor = "X-Customer-Id: " + actFor + "\r\n"
	}
	template := fmt.Sprintf("POST %s HTTP/1.1\r\nHost: localhost\r\nIdempotency-Key: %s\r\n%sAuthorization: Bearer %s\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", path, keyBlank, actFor, a.secret, len(body), body)
	key := strings.Index(template, keyBlank)
	// The customer is named in the header, the body or both.
	first, last := strings.Index(template, customerBlank), strings.LastIndex(template, customerBlank)
	seed := rand.Uint64()
	return calls{template: []byte(template), status: status, fill: func(request []byte, n int64) {
		var random rand.PCG
		random.Seed(seed, uint64(n))
		putUUID(request[key:], random.Uint64(), random.Uint64())
		id := request[first : first+len(customerBlank)]
		putDigits(id, customer(uint64(n), random.Uint64()))
		copy(request[last:], id)
	}}
}

// putUUID writes a version 4 UUID between the dashes that are already there.
func putUUID(text []byte, high, low uint64) {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], high)
	binary.BigEndian.PutUint64(id[8:], low)
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	hex.Encode(text, id[:4])
	hex.Encode(text[9:], id[4:6])
	hex.Encode(text[14:], id[6:8])
	hex.Encode(text[19:], id[8:10])
	hex.Encode(text[24:], id[10:])
}

func putDigits(text []byte, n uint64) {
	for i := len(text) - 1; i >= 0; i-- {
		text[i], n = '0'+byte(n%10), n/10
	}
}
