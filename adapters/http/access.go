package http

import (
	"cmp"
	"strings"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// access says who may call a route.
type access struct {
	// scope is what an API key needs.
	scope domain.Scope
	// tokens lets customers call it for themselves.
	tokens   bool
	customer naming
}

// public routes take no credential of ours.
var public access

// naming says whether an API key names a customer in X-Customer-Id.
type naming int

const (
	// ignored: the route acts for the house.
	ignored naming = iota
	// optional: without the header, the key sees every customer's.
	optional
	required
)

// authorize finds out who is calling, and for which customer.
func (a *API) authorize(c *call, allowed access) (err error) {
	header := c.gin.Request.Header
	scheme, credential, _ := strings.Cut(header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ports.ErrUnauthenticated
	}
	if c.caller, err = a.Authenticator.Authenticate(c.ctx, strings.TrimSpace(credential)); err != nil {
		return err
	}
	c.Actor = c.caller.Actor

	names := header["X-Customer-Id"]
	named := domain.CustomerID(header.Get("X-Customer-Id"))
	switch {
	case c.caller.IsCustomer() && !allowed.tokens:
		return forbidden("a customer token cannot make this call")
	case c.caller.IsCustomer() && cmp.Or(named, c.caller.Customer) != c.caller.Customer:
		return forbidden("a customer token acts only for its own customer")
	case c.caller.IsCustomer():
		c.Customer = c.caller.Customer
	case !c.caller.Has(allowed.scope):
		return forbidden("the key lacks the " + string(allowed.scope) + " scope")
	case allowed.customer == ignored, allowed.customer == optional && len(names) == 0:
	case len(names) != 1:
		return domain.Invalid("X-Customer-Id", "must be sent once, to name the customer that the key acts for")
	default:
		if err := domain.ValidateName("X-Customer-Id", named); err != nil {
			return err
		}
		c.Customer = named
	}
	return nil
}

// sees reports whether the call may know of something that owner has.
func (c *call) sees(owner domain.CustomerID) bool {
	return c.Customer == domain.House || c.Customer == owner
}
