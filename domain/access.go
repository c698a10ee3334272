package domain

import (
	"slices"
	"time"
)

// Scope is a right that an API key can have.
type Scope string

// The scopes.
const (
	// ScopeRead reads anything but review cases.
	ScopeRead Scope = "read"
	// ScopeWrite manages customers and moves their money.
	ScopeWrite Scope = "write"
	// ScopeOperate reviews, resolves, pauses and books adjustments.
	ScopeOperate Scope = "operate"
)

// APIKey is a credential of the team's backend. Only a hash of its secret is kept.
type APIKey struct {
	ID        string
	Name      string
	Scopes    []Scope
	CreatedAt time.Time
	RevokedAt time.Time
}

// Validate checks a key that is about to be made.
func (k APIKey) Validate() error {
	unknown := func(s Scope) bool { return s != ScopeRead && s != ScopeWrite && s != ScopeOperate }
	if len(k.Scopes) == 0 || slices.ContainsFunc(k.Scopes, unknown) {
		return Invalid("scope", "must be one or more of read, write and operate")
	}
	return ValidateName("name", k.Name)
}

// Caller is who has proved themselves: a customer by a token, or else the backend by an API key.
type Caller struct {
	Customer CustomerID
	Scopes   []Scope
	Actor    Actor
}

// Caller is whoever holds the key's secret.
func (k APIKey) Caller() Caller { return Caller{Scopes: k.Scopes, Actor: Actor("key:" + k.Name)} }

// Caller is the customer, holding a token of their own.
func (id CustomerID) Caller() Caller { return Caller{Customer: id, Actor: "customer"} }

// IsCustomer reports whether the caller holds a customer token.
func (c Caller) IsCustomer() bool { return c.Customer != House }

// Has reports whether the caller's key has a scope. A customer token has none.
func (c Caller) Has(scope Scope) bool { return slices.Contains(c.Scopes, scope) }
