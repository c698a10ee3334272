package domain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

const maxMembers = 16

// RecipientID is unique among one customer's recipients.
type RecipientID string

// RecipientRef names a recipient.
type RecipientRef struct {
	Customer CustomerID
	ID       RecipientID
}

// Recipient is somebody whom a customer pays. It never changes.
type Recipient struct {
	RecipientRef
	Name        string
	Currency    Currency
	Destination Destination
	CreatedAt   time.Time
}

// Wallet returns the customer whose wallet the destination is, if it is one.
func (d Destination) Wallet() (CustomerID, bool) {
	customer, isWallet := d["customerId"]
	return CustomerID(customer), isWallet
}

// Validate checks what holds for a destination in any currency at any provider.
func (d Destination) Validate(currency Currency) error {
	customer, isWallet := d.Wallet()
	switch {
	case len(d) == 0:
		return Invalid("destination", "is required")
	case isWallet && len(d) > 1:
		return Invalid("destination", "can have no other member beside customerId")
	case isWallet:
		return cmp.Or(currency.validate(), ValidateName("destination.customerId", customer))
	}
	return cmp.Or(currency.validate(), validateMembers("destination", d))
}

func validateMembers(field string, members map[string]string) error {
	if len(members) > maxMembers {
		return Invalid(field, fmt.Sprintf("can have at most %d members", maxMembers))
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if err := cmp.Or(ValidateName(field+" member names", name), requireText(field+"."+name, members[name])); err != nil {
			return err
		}
	}
	return nil
}

// withMembers appends members to fields in an order that the sender's cannot change.
func withMembers(members map[string]string, fields ...string) []string {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		fields = append(fields, name, members[name])
	}
	return fields
}

// AddRecipient saves a recipient.
type AddRecipient struct {
	// ID is derived from the key when empty.
	ID          RecipientID
	Name        string
	Currency    Currency
	Destination Destination
	// Objection is the routed provider's, to the destination. It counts only on a
	// new key, so that a change of route cannot change an answer already given.
	Objection error
}

// Validate implements [KeyedCommand].
func (a AddRecipient) Validate() error {
	return cmp.Or(ValidateName("id", cmp.Or(a.ID, "derived")), requireText("name", a.Name), a.Destination.Validate(a.Currency))
}

// Identity implements [KeyedCommand].
func (a AddRecipient) Identity() (Operation, Fingerprint) {
	return "recipient", fingerprint(withMembers(a.Destination, string(a.ID), a.Name, string(a.Currency))...)
}

func (a AddRecipient) ref(r Request) RecipientRef {
	return RecipientRef{Customer: r.Customer, ID: cmp.Or(a.ID, RecipientID(r.KeyID.Derive("recipient").String()))}
}

// Needs implements [Command].
func (a AddRecipient) Needs(r Request) Needs {
	needs := Needs{Recipient: a.ref(r)}
	if payee, isWallet := a.Destination.Wallet(); isWallet {
		needs.Customers = []CustomerID{payee}
	}
	return needs
}

// Decide implements [Command].
func (a AddRecipient) Decide(d *Draft) (Recipient, error) {
	ref := a.ref(d.Request)
	_, exists := d.Recipients[ref]
	payee, isWallet := a.Destination.Wallet()
	_, payeeExists := d.Customers[payee]
	switch {
	case a.Objection != nil:
		return Recipient{}, a.Objection
	case isWallet && payee == d.Customer:
		return Recipient{}, Invalid("destination.customerId", "must be another customer")
	case exists:
		return Recipient{}, Refuse(AlreadyExists, "the customer has a recipient with this id")
	case isWallet && !payeeExists:
		return Recipient{}, Refuse(RecipientNotFound, "destination.customerId is not a customer")
	}
	recipient := Recipient{RecipientRef: ref, Name: a.Name, Currency: a.Currency, Destination: a.Destination, CreatedAt: d.Now}
	d.changes.Recipients = append(d.changes.Recipients, recipient)
	return recipient, nil
}
