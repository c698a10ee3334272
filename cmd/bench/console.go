package main

import (
	"context"
	"net/http"
	"net/url"
)

// consoleProbes signs in, and returns a probe for each page.
func (s *survey) consoleProbes(ctx context.Context, address string) ([]probe, error) {
	session, err := callOnce(ctx, address, request{
		method: http.MethodPost, path: "/console/sign-in",
		headers: "Content-Type: application/x-www-form-urlencoded\r\n", body: "key=" + url.QueryEscape(s.api.secret),
	}, http.StatusSeeOther)
	if err != nil {
		return nil, err
	}
	each := func(title string, status int, path func(t transfer) string, holding string) probe {
		return read("Console: "+title, status, holding, func(n int64) (string, string) {
			return "/console" + path(s.paid[n]), "Cookie: " + session.cookie + "\r\n"
		})
	}
	page := func(title, path, holding string) probe {
		return each(title, http.StatusOK, func(transfer) string { return path }, holding)
	}
	// A search with one match leads straight to it.
	search := func(by string, text func(t transfer) string) probe {
		return each("search by "+by, http.StatusSeeOther, func(t transfer) string { return "/search?q=" + url.QueryEscape(text(t)) }, anything)
	}
	const aTransfer, aCase, money = "/console/transfers/", "/console/cases/", "$"
	long := "/customer?id=" + customerID(0)

	return []probe{
		page("overview", "", "<svg"),
		page("overview of a month", "?period=month", "<svg"),
		search("id", func(t transfer) string { return t.ID }),
		search("key", func(t transfer) string { return t.Key }),
		search("provider reference", func(t transfer) string { return t.ProviderRef }),
		search("customer", func(t transfer) string { return t.Customer }),
		page("transfers", "/transfers", aTransfer),
		page("transfers, deep page", "/transfers?after="+s.deepTransfers, aTransfer),
		page("collections, none to list", "/transfers?kind=collections", anything),
		each("a transfer", http.StatusOK, func(t transfer) string { return "/transfers/" + t.ID }, money),
		page("statement, long history", long, money),
		page("transfers, long history", long+"&tab=transfers", aTransfer),
		page("customer's history", long+"&tab=history", anything),
		page("trial balance", "/trial-balance", money),
		page("cases", "/cases", aCase),
		page("a case", "/cases/"+s.openCase, anything),
		page("held transfers, none to list", "/held", anything),
		each("a transfer's review", http.StatusOK, func(t transfer) string { return "/held/" + t.ID }, money),
		page("providers", "/providers", "sandbox"),
		page("a provider", "/providers/sandbox", "sandbox"),
	}, nil
}
