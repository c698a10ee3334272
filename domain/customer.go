package domain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// CustomerID is the id that the team chose for a customer.
type CustomerID string

// House stands in for a customer where there is none: it owns the installation's
// own keys and entries. No caller can name it, since an id is never empty.
const House CustomerID = ""

// AuditID is the subject of the notes about a customer.
func (id CustomerID) AuditID() ID { return nameID("customer", string(id)) }

// KYCStatus is how far a customer's identity has been checked.
type KYCStatus string

// Only a verified customer can send.
const (
	Unverified KYCStatus = "unverified"
	Verified   KYCStatus = "verified"
)

// Tier picks a customer's limits in the policy.
type Tier string

// DefaultTier is the tier of a customer who was given none.
const DefaultTier Tier = "standard"

// MaxHeldAtOnce bounds the work of a freeze. Any further transfer is held when its turn to be sent comes.
const MaxHeldAtOnce = 1000

// Customer owns wallets, recipients, transfers and keys.
type Customer struct {
	ID        CustomerID
	KYC       KYCStatus
	Tier      Tier
	Frozen    bool
	CreatedAt time.Time
}

// maySpend is the rule for every way of moving a customer's money on their own word.
func (c Customer) maySpend() error {
	switch {
	case c.Frozen:
		return Refuse(CustomerFrozen, "the customer is frozen")
	case c.KYC != Verified:
		return Refuse(KYCRequired, "the customer is not verified")
	}
	return nil
}

func (c Customer) standing() string {
	return fmt.Sprintf("kycStatus %s, tier %s, frozen %t", c.KYC, c.Tier, c.Frozen)
}

func (s KYCStatus) validate() error {
	if s != Verified && s != Unverified {
		return Invalid("kycStatus", `must be "verified" or "unverified"`)
	}
	return nil
}

// CreateCustomer registers a customer. Its request is the [House]'s.
type CreateCustomer struct {
	ID   CustomerID
	KYC  KYCStatus
	Tier Tier
}

// Validate implements [KeyedCommand].
func (c CreateCustomer) Validate() error {
	if strings.TrimSpace(string(c.ID)) != string(c.ID) {
		// HTTP trims a header's value, so X-Customer-Id would name another customer.
		return Invalid("id", "must not begin or end with a space")
	}
	return cmp.Or(ValidateName("id", c.ID), c.KYC.validate(), ValidateName("tier", c.Tier))
}

// Identity implements [KeyedCommand].
func (c CreateCustomer) Identity() (Operation, Fingerprint) {
	return "customer", fingerprint(string(c.ID), string(c.KYC), string(c.Tier))
}

// Needs implements [Command].
func (c CreateCustomer) Needs(Request) Needs { return Needs{Customers: []CustomerID{c.ID}} }

// Decide implements [Command].
func (c CreateCustomer) Decide(d *Draft) (Customer, error) {
	if _, exists := d.Customers[c.ID]; exists {
		return Customer{}, Refuse(AlreadyExists, "a customer with this id exists")
	}
	customer := Customer{ID: c.ID, KYC: c.KYC, Tier: c.Tier, CreatedAt: d.Now}
	d.saveCustomer(customer, "customer.created", "created with "+customer.standing())
	return customer, nil
}

// UpdateCustomer changes the members that are set. A freeze holds the customer's unsent transfers.
type UpdateCustomer struct {
	KYC    *KYCStatus
	Tier   *Tier
	Frozen *bool
}

// Needs implements [Command].
func (u UpdateCustomer) Needs(r Request) Needs {
	if u.Frozen != nil && *u.Frozen {
		return Needs{PendingOf: r.Customer}
	}
	return Needs{}
}

// Decide implements [Command].
func (u UpdateCustomer) Decide(d *Draft) (Customer, error) {
	before := d.Customers[d.Customer]
	after := before
	after.KYC = *cmp.Or(u.KYC, &before.KYC)
	after.Tier = *cmp.Or(u.Tier, &before.Tier)
	after.Frozen = *cmp.Or(u.Frozen, &before.Frozen)
	if err := cmp.Or(after.KYC.validate(), ValidateName("tier", after.Tier)); err != nil || after == before {
		return after, err
	}
	d.saveCustomer(after, "customer.updated", "changed from "+before.standing()+" to "+after.standing())
	if after.Frozen && !before.Frozen {
		for _, transfer := range d.pendingTransfers() {
			d.holdForFreeze(&transfer)
			d.save(transfer)
		}
	}
	return after, nil
}

func (d *Draft) saveCustomer(c Customer, event EventType, detail string) {
	d.changes.Customers = append(d.changes.Customers, c)
	d.emit(Event{Type: event, Customer: c.ID})
	d.note(c.ID.AuditID(), NoteAction, detail)
}

func (d *Draft) pendingTransfers() []Transfer {
	var pending []Transfer
	for _, t := range d.Transfers {
		if t.Customer == d.Customer && t.Status == Pending && t.Kind != Collection {
			pending = append(pending, t)
		}
	}
	slices.SortFunc(pending, func(a, b Transfer) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), slices.Compare(a.ID[:], b.ID[:]))
	})
	return pending[:min(len(pending), MaxHeldAtOnce)]
}
