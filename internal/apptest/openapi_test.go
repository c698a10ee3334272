package apptest

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAResponseThatOpenAPIDoesNotDescribeIsCaught(t *testing.T) {
	const balances = `{"data":[{"currency":"USD","availableMinor":1}]}`
	const problem = `{"title":"Not Found","status":404,"error":"customer_not_found","detail":"no such customer"}`
	for _, c := range []struct {
		name, path, body string
		status           int
		described        bool
	}{
		{name: "a success as described", status: 200, body: balances, described: true},
		{name: "a problem as described", status: 404, body: problem, described: true},
		{name: "another member", status: 200, body: strings.Replace(balances, `1}`, `1,"extra":1}`, 1)},
		{name: "a missing member", status: 200, body: `{"data":[{"currency":"USD"}]}`},
		{name: "another type", status: 200, body: strings.Replace(balances, `1}`, `"1"}`, 1)},
		{name: "another status", status: 422, body: problem},
		{name: "another code", status: 404, body: strings.Replace(problem, "customer_not_found", "lost", 1)},
		{name: "a missing header", status: 503, body: problem},
		{name: "another path", path: "/v1/secrets", status: 200, body: balances},
	} {
		t.Run(c.name, func(t *testing.T) {
			response := Response{
				Status: c.status, Header: http.Header{"Content-Type": {"application/json"}}, Body: c.body,
				request: httptest.NewRequestWithContext(t.Context(), http.MethodGet, cmp.Or(c.path, "/v1/balances"), nil),
			}
			if c.status >= http.StatusBadRequest {
				response.Header.Set("Content-Type", "application/problem+json")
			}
			if err := response.undescribed(); (err == nil) != c.described {
				t.Errorf("got %v, want described: %t", err, c.described)
			}
		})
	}
}
