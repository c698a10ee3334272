package paystackfake

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha512"
	"encoding/hex"
	"net/textproto"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const pageSize = 50

// entry is a transfer or a transaction.
type entry struct {
	id                int
	reference, status string
	amount            domain.Money
	created           time.Time
	// channel and account belong to transactions.
	channel, account string
}

func (e *entry) members() object {
	return object{
		"id": e.id, "domain": "test", "reference": e.reference, "status": e.status,
		"amount": e.amount.Minor, "currency": e.amount.Currency, "createdAt": e.created,
	}
}

func (e *entry) movedMoney() bool {
	return !slices.Contains([]string{"otp", "received", "failed", "abandoned", "blocked", "rejected"}, e.status)
}

type book struct {
	entries     []*entry
	byReference map[string]*entry
}

func (s *Server) add(b *book, e entry) *entry {
	s.serial++
	e.id, e.created = s.serial, time.Now().UTC()
	e.reference = cmp.Or(e.reference, "paystack-made-up-"+strconv.Itoa(e.id))
	e.amount.Currency = cmp.Or(e.amount.Currency, "NGN")
	if b.byReference == nil {
		b.byReference = map[string]*entry{}
	}
	b.entries, b.byReference[e.reference] = append(b.entries, &e), &e
	return &e
}

func (b *book) must(reference string) *entry {
	e := b.byReference[reference]
	if e == nil {
		panic("paystackfake: nothing has the reference " + reference)
	}
	return e
}

func (s *Server) made(b *book, reference string) (amounts []domain.Money) {
	s.locked(func() {
		if e := b.byReference[reference]; e != nil && e.movedMoney() {
			amounts = append(amounts, e.amount)
		}
	})
	return amounts
}

// page lists newest first, and includes both ends of the period.
func (b *book) page(query url.Values, show func(*entry) object) reply {
	from, _ := time.Parse(time.RFC3339, query.Get("from"))
	to, _ := time.Parse(time.RFC3339, query.Get("to"))
	allows := func(filter, value string) bool { return !query.Has(filter) || query.Get(filter) == value }
	var matches []object
	for _, e := range slices.Backward(b.entries) {
		if allows("status", e.status) && allows("channel", e.channel) && allows("virtual_account_number", e.account) &&
			!e.created.Before(from) && (to.IsZero() || !e.created.After(to)) {
			matches = append(matches, show(e))
		}
	}
	number, _ := strconv.Atoi(query.Get("page"))
	number = max(number, 1)
	out := ok(matches[min((number-1)*pageSize, len(matches)):min(number*pageSize, len(matches))])
	out.body["meta"] = object{"total": len(matches), "page": number, "perPage": pageSize, "pageCount": (len(matches) + pageSize - 1) / pageSize}
	return out
}

// Sign makes an authentic webhook of any body.
func (s *Server) Sign(body []byte) ports.Webhook {
	mac := hmac.New(sha512.New, []byte(s.key))
	mac.Write(body)
	return ports.Webhook{Body: body, Header: textproto.MIMEHeader{
		"Content-Type":         {"application/json"},
		"X-Paystack-Signature": {hex.EncodeToString(mac.Sum(nil))},
	}}
}

// Event makes an authentic webhook of any kind.
func (s *Server) Event(name string, data map[string]any) ports.Webhook {
	body, err := json.Marshal(object{"event": name, "data": data}, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return s.Sign(body)
}
