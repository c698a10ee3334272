package console

import (
	"cmp"
	"math/big"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// date reads a parameter as a business day. One that is left out is zero.
func date(values url.Values, name string) (time.Time, error) {
	text := strings.TrimSpace(values.Get(name))
	day, err := time.Parse(time.DateOnly, text)
	if text != "" && err != nil {
		return day, domain.Invalid("date", "must be written like 2027-01-31")
	}
	return day, nil
}

// days reads a first and a last day, and returns the period that holds both.
func days(values url.Values, first, last string) (ports.Period, error) {
	from, badFrom := date(values, first)
	to, badTo := date(values, last)
	if !to.IsZero() {
		if to.Before(from) {
			return ports.Period{}, domain.Invalid("first day", "must not be after the last")
		}
		to = to.AddDate(0, 0, 1)
	}
	return ports.Period{From: from, To: to}, cmp.Or(badFrom, badTo)
}

// period is the time from the start of the day "from" to the end of the day "to".
func (v *visit) period(values url.Values) (ports.Period, error) {
	period, err := days(values, "from", "to")
	for _, end := range []*time.Time{&period.From, &period.To} {
		if !end.IsZero() {
			*end = v.calendar.In(v.calendar.Start(*end))
		}
	}
	return period, err
}

// figure is an amount in major units. A comma only groups thousands, so "25,00" is refused and never read as 2,500.
const figure = `(?:\d{1,16}|\d{1,3}(?:,\d{3}){1,5})(?:\.\d{1,4})?`

var (
	bareAmount   = regexp.MustCompile(`^` + figure + `$`)
	quotedAmount = regexp.MustCompile(`^([A-Z]{3})? ?\p{Sc}?(` + figure + `) ?([A-Z]{3})?$`)
	errBadAmount = domain.Invalid("amount", "must be written like 1,500.25, with no more decimals than its currency has")
)

func parseMoney(text string, currency domain.Currency) (domain.Money, error) {
	if err := currency.Validate(); err != nil {
		return domain.Money{}, err
	}
	if !bareAmount.MatchString(text) {
		return domain.Money{}, errBadAmount
	}
	minor, _ := new(big.Rat).SetString(strings.ReplaceAll(text, ",", "") + "e" + number(currency.Digits()))
	if !minor.IsInt() || !minor.Num().IsInt64() {
		return domain.Money{}, errBadAmount
	}
	return domain.Money{Minor: minor.Num().Int64(), Currency: currency}, nil
}

// amountTest reads an amount as a customer would quote it, such as "25", "$25.00" or "25 usd". It is nil for no text.
func amountTest(text string) (func(domain.Money) bool, error) {
	parts := quotedAmount.FindStringSubmatch(strings.ToUpper(text))
	switch {
	case text == "":
		return nil, nil
	case parts == nil:
		return nil, errBadAmount
	}
	named, wanted := domain.Currency(cmp.Or(parts[1], parts[3])), map[domain.Currency]domain.Money{}
	return func(m domain.Money) bool {
		if _, known := wanted[m.Currency]; !known {
			wanted[m.Currency], _ = parseMoney(parts[2], cmp.Or(named, m.Currency)) // What a currency cannot express matches nothing in it.
		}
		return m == wanted[m.Currency]
	}, nil
}
