package main

import (
	"net/http"
	"net/url"
	"time"
)

// A probe is one of the other things that users call.
type probe struct {
	title string
	calls calls
	reads bool // it should answer promptly, however long the history
	sends bool // each success makes a transfer
}

// What a page must hold to count, where an empty one would be quicker.
const (
	anything   = ""
	anID       = `"id"`
	aBalance   = `"balanceMinor"`
	available  = `"availableMinor"`
	aCursor    = `"nextCursor":"`
	aSendsLine = ",send,"
)

func read(title string, status int, holding string, nth func(n int64) (path, headers string)) probe {
	return probe{title: title, reads: true, calls: calls{status: status, holding: holding, nth: func(n int64) request {
		path, headers := nth(n)
		return request{method: http.MethodGet, path: path, headers: headers}
	}}}
}

func (s *survey) apiProbes() []probe {
	var (
		house    = func(int64) string { return "" }
		long     = func(int64) string { return customerID(0) }
		ordinary = func(n int64) string { return customerID(1 + n*7919%(s.senders-1)) }
		holder   = customerID // of a card and a virtual account
		payer    = func(n int64) string { return s.paid[n].Customer }
		midway   = s.midway.UTC().Format(time.RFC3339Nano)
	)
	each := func(title string, who, path func(n int64) string, holding string) probe {
		return read(title, http.StatusOK, holding, func(n int64) (string, string) { return path(n), s.api.actingFor(who(n)) })
	}
	get := func(title string, who func(n int64) string, path, holding string) probe {
		return each(title, who, func(int64) string { return path }, holding)
	}
	byKey := func(n int64) string { return "/v1/transfers?idempotencyKey=" + url.QueryEscape(s.paid[n].Key) }

	return []probe{
		{title: "Deposit", calls: s.api.deposits()},
		{title: "Wallet to wallet", calls: s.api.sendsTo("w1", equipped), sends: true},
		{title: "Cancel", calls: posts(http.StatusOK, func(n, _ int64) request {
			return request{path: "/v1/transfers/" + s.pending[n].ID + "/cancel", headers: s.api.actingFor(s.pending[n].Customer)}
		})},
		{title: "Webhook in: a Paystack deposit", calls: s.lab.rails.deposits(0)},
		{title: "Webhook in: a Sudo authorization", calls: authorizations()},

		each("Transfer by id", payer, func(n int64) string { return "/v1/transfers/" + s.paid[n].ID }, anID),
		each("Timeline", payer, func(n int64) string { return "/v1/transfers/" + s.paid[n].ID + "/timeline" }, "paid"),
		each("Transfer by key, one customer", payer, byKey, anID),
		each("Transfer by key, all customers", house, byKey, anID),
		get("Transfers, one customer", ordinary, "/v1/transfers", aCursor),
		get("Transfers, long history", long, "/v1/transfers", aCursor),
		get("Transfers, long history, paid", long, "/v1/transfers?status=paid", aCursor),
		get("Transfers, long history, deep page", long, "/v1/transfers?cursor="+s.deepTransfers, aCursor),
		get("Transfers, all customers", house, "/v1/transfers", aCursor),
		get("Transfers, all customers, paid", house, "/v1/transfers?status=paid", aCursor),
		get("Transfers, all customers, a status that none has", house, "/v1/transfers?status=returned", anything),
		get("Transfers, all customers, up to a past time", house, "/v1/transfers?to="+midway, aCursor),
		get("Transfers, all customers, deep page", house, "/v1/transfers?cursor="+s.deepTransfers, aCursor),
		get("Collections, long history, none to list", long, "/v1/collections", anything),

		get("Balances", ordinary, "/v1/balances", available),
		get("Balances at a past time, long history", long, "/v1/balances?at="+midway, available),
		get("Statement, one customer", ordinary, "/v1/entries", aBalance),
		get("Statement, long history", long, "/v1/entries", aBalance),
		get("Statement, long history, deep page", long, "/v1/entries?cursor="+s.deepEntries, aBalance),
		get("Statement as CSV, all of one customer's", ordinary, "/v1/entries?format=csv", aSendsLine),

		each("Customer", house, func(n int64) string { return "/v1/customers/" + ordinary(n) }, anID),
		each("Customer's history", house, func(n int64) string { return "/v1/customers/" + ordinary(n) + "/history" }, `"actor"`),
		get("Recipient", ordinary, "/v1/recipients/r1", anID),
		get("Recipients", ordinary, "/v1/recipients", anID),
		get("Instrument", house, "/v1/instruments/"+s.instrument, anID),
		get("Instruments", holder, "/v1/instruments", anID),

		get("Feed, from its start", house, "/v1/events", anID),
		get("Feed, at its end", house, "/v1/events?cursor="+s.feedEnd, aCursor),
		get("Trial balance", house, "/v1/trial-balance", aBalance),
		get("Case", house, "/v1/cases/"+s.openCase, anID),
		get("Cases", house, "/v1/cases", aCursor),
		get("Providers", house, "/v1/providers", "sandbox"),
	}
}
