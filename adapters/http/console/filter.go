package console

import (
	"cmp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// filter is the form above a list of transfers. It lives in the address, so it survives paging and going back.
type filter struct {
	Name, Amount, From, To string
	Status, Kind           choice
	// Customer is set on a customer's page, and Clear is its address with no filter.
	Customer domain.CustomerID
	Clear    string

	period ports.Period
	amount func(domain.Money) bool
}

func (v *visit) readFilter(customer domain.CustomerID) (filter, error) {
	get := func(name string) string { return strings.TrimSpace(v.query.Get(name)) }
	f := filter{Name: get("name"), Amount: get("amount"), From: get("from"), To: get("to"), Customer: customer}
	var badStatus, badKind, badPeriod, badAmount error
	f.Status, badStatus = v.transferStatus()
	f.Kind, badKind = v.choose("kind", "sends", "collections")
	f.period, badPeriod = v.period(v.query)
	f.amount, badAmount = amountTest(f.Amount)
	if f.Name+f.Amount+f.From+f.To != "" || f.Status.Value != "all" {
		if f.Clear = root + "/transfers"; customer != domain.House {
			f.Clear = customerPage(customer) + "&tab=transfers"
		}
	}
	return f, cmp.Or(badStatus, badKind, badPeriod, badAmount)
}

func (v *visit) transferStatus() (choice, error) {
	return v.choose("status", append([]string{"all"}, mapped(domain.Statuses(), func(s domain.Status) string { return string(s) })...)...)
}

func (f filter) sieve() ports.Sieve {
	sieve := ports.Sieve{Customer: f.Customer, Collections: f.Kind.Value == "collections", Status: domain.Status(f.Status.Narrowed()), Period: f.period, Amount: f.amount}
	if f.Name != "" {
		sieve.Recipient = func(r domain.Recipient) bool { return f.fits(r.Name, r.Nickname, r.Destination["customerId"]) }
	}
	return sieve
}

// fits reports whether each word of the filter's name is somewhere in the names, whatever its case and accents.
func (f filter) fits(names ...string) bool {
	all := fold(strings.Join(names, " "))
	for word := range strings.FieldsSeq(fold(f.Name)) {
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}

func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}
