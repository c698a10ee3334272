package domain

import "errors"

// ErrUnasked stops a fresh [NameEnquiry]. The caller asks the provider, and runs it again.
var ErrUnasked = errors.New("the enquiry has not been put to the provider")

// NameEnquiry asks who holds an account. Its result is the holder's name.
type NameEnquiry struct {
	Currency    Currency
	Destination Destination
	// Holder or Refusal is the provider's answer, once there is one.
	Holder  string
	Refusal error
}

// Validate implements [KeyedCommand].
func (n NameEnquiry) Validate() error { return n.Destination.Validate(n.Currency) }

// Identity implements [KeyedCommand].
func (n NameEnquiry) Identity() (Operation, Fingerprint) {
	return "enquiry", fingerprint(withMembers(n.Destination, string(n.Currency))...)
}

// Needs implements [Command].
func (NameEnquiry) Needs(Request) Needs { return Needs{} }

// Decide keeps names from customers who could not pay the account anyway.
func (n NameEnquiry) Decide(d *Draft) (string, error) {
	if err := d.Customers[d.Customer].maySpend(); err != nil {
		return "", err
	}
	if n.Holder == "" && n.Refusal == nil {
		return "", ErrUnasked
	}
	return storable(n.Holder), n.Refusal
}
