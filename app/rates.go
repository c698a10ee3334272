package app

import (
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/sendonce/sendonce/domain"
)

const (
	ratedCustomers = 100_000
	burstSeconds   = 5
)

// ErrRateLimited means that a customer's token is being used too fast.
var ErrRateLimited = errors.New("too many requests for this customer")

// CustomerRates limits the calls that each customer makes with a token. It counts
// by customer, since anyone can get a new token.
type CustomerRates struct {
	perSecond int
	limiters  *lru.Cache[domain.CustomerID, *rate.Limiter]
}

// NewCustomerRates allows bursts of five seconds' worth. With a rate of zero it returns nil, which allows everything.
func NewCustomerRates(perSecond int) *CustomerRates {
	if perSecond == 0 {
		return nil
	}
	limiters, _ := lru.New[domain.CustomerID, *rate.Limiter](ratedCustomers) // It fails only for a size below one.
	return &CustomerRates{perSecond: perSecond, limiters: limiters}
}

func (r *CustomerRates) admit(customer domain.CustomerID) error {
	if r == nil {
		return nil
	}
	limiter, known := r.limiters.Get(customer)
	if !known {
		limiter = rate.NewLimiter(rate.Limit(r.perSecond), r.perSecond*burstSeconds)
		if earlier, raced, _ := r.limiters.PeekOrAdd(customer, limiter); raced {
			limiter = earlier
		}
	}
	if !limiter.Allow() {
		return ErrRateLimited
	}
	return nil
}
