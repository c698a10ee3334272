package http

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/sendonce/sendonce/domain"
)

func TestAnOutgoingEventIsAsOpenAPISays(t *testing.T) {
	doc := described(t)
	route := &routers.Route{Spec: doc, PathItem: doc.Webhooks["event"], Operation: doc.Webhooks["event"].Post}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if err := openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{Request: r, Route: route}); err != nil {
			t.Error(err)
		}
	}))
	defer receiver.Close()
	sender, err := NewEventSender(receiver.URL, []string{"whsec_" + strings.Repeat("A", 32)})
	if err != nil {
		t.Fatal(err)
	}
	paid := domain.Event{
		ID: "evt_1", Type: "transfer.paid", Customer: "alice", Subject: domain.ID{}.Derive("transfer"), Version: 3,
		Amount: domain.Money{Minor: 2500, Currency: "USD"}, At: time.Now(),
	}
	if err := sender.Deliver(t.Context(), paid); err != nil {
		t.Fatal(err)
	}
}
