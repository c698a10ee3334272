package postgres

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/closure"
)

// eraseClaim keeps a refusal's body. It holds no personal data, and without it a refused key would be recalled as a success.
func eraseClaim(c *domain.Claim) {
	if closure.DigestsPersonalData(*c) {
		c.Fingerprint = domain.Fingerprint{}
	}
	if c.Response.Status < http.StatusBadRequest {
		c.Response.Body = nil
	}
}

// storedResponse is the members of a response that tell whom it is about.
type storedResponse struct {
	ID          string             `json:"id"`
	Customer    domain.CustomerID  `json:"customerId"`
	Recipient   domain.RecipientID `json:"recipientId"`
	Destination domain.Destination `json:"destination"`
	CreatedAt   time.Time          `json:"createdAt"`
}

// traces are the records by which a response can be about a customer.
type traces struct {
	customer domain.CustomerID
	// savedAs has the recipients by which others pay the customer.
	savedAs map[domain.RecipientRef]bool
	// created has the creation time of each record whose response names no customer, by its id:
	// the customer's recipients, and the cases whose money was assigned to the customer.
	created map[string]time.Time
}

// leadTo reports whether a claim's response is about the customer. It goes by members
// and not by text, since one customer's id can be another's memo or the id of their recipient.
func (t traces) leadTo(c *domain.Claim) bool {
	if c.Customer == domain.House && c.Operation == "enquiry" {
		// The first release's name enquiries cannot be traced to a customer, so they all go.
		return true
	}
	var r storedResponse
	if json.Unmarshal(c.Response.Body, &r) != nil {
		// The claim has no response, or it is not the API's.
		return false
	}
	payee, _ := r.Destination.Wallet()
	createdAt, known := t.created[r.ID]
	return r.Customer == t.customer || payee == t.customer || (known && createdAt.Equal(r.CreatedAt)) ||
		t.savedAs[domain.RecipientRef{Customer: r.Customer, ID: r.Recipient}]
}

func (s *Store) tracesOf(ctx context.Context, id domain.CustomerID) (traces, error) {
	t := traces{customer: id, savedAs: map[domain.RecipientRef]bool{}, created: map[string]time.Time{}}
	recipient := func(r domain.Recipient, _ error) error {
		if r.Customer == id {
			t.created[string(r.ID)] = r.CreatedAt
		} else {
			t.savedAs[r.RecipientRef] = true
		}
		return nil
	}
	assignment := func(c domain.Case, _ error) error {
		t.created[c.ID.String()] = c.OpenedAt
		return nil
	}
	return t, cmp.Or(
		stream(ctx, s, recipientRows.targets, recipient, recipientRows.selectAll+`WHERE customer_id = $1 OR payee_id = $1`, id),
		stream(ctx, s, cases.targets, assignment, cases.selectAll+`WHERE assignee_id = $1`, id),
	)
}

// eraseResponses erases the stored responses that are about the customer and belong to the house, or to somebody who pays the customer.
// The house has those of operators, and all that the first release stored.
func (s *Store) eraseResponses(ctx context.Context, id domain.CustomerID) error {
	traces, err := s.tracesOf(ctx, id)
	if err != nil {
		return err
	}
	for _, t := range s.claimTables() {
		err = cmp.Or(err,
			eraseRows(ctx, s, t, eraseClaim, traces.leadTo, `WHERE customer_id = '' OR customer_id IN (SELECT customer_id FROM recipients WHERE payee_id = $1)`, id),
			// An abandon has the key of the transfer that it returned.
			eraseRows(ctx, s, t, eraseClaim, nil, `WHERE key_id IN (SELECT id FROM transfers WHERE $1 IN (customer_id, payee_id))`, id),
		)
	}
	return err
}
