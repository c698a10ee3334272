package apptest

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
)

// Wallet is a client that acts for one customer in one currency.
type Wallet struct {
	Client
	Customer, Currency string
}

// Customer creates a verified customer who has the funds, and a recipient "r1" at account 0000000000.
func (c Client) Customer(id, currency string, fundsMinor int64) Wallet {
	c.t.Helper()
	c.Post("/v1/customers", Object{"id": id, "kycStatus": "verified"}).Want(http.StatusCreated)
	w := Wallet{Client: c.For(id), Customer: id, Currency: currency}
	w.Recipient("r1", "0000000000")
	if fundsMinor > 0 {
		w.Fund(fundsMinor)
	}
	return w
}

// Key sets the Idempotency-Key.
func (w Wallet) Key(key string) Wallet {
	w.Client = w.Client.Key(key)
	return w
}

// Via makes the same calls to another instance.
func (w Wallet) Via(other *Instance) Wallet {
	w.Client = w.Client.Via(other)
	return w
}

// Recipient saves a bank account.
func (w Wallet) Recipient(id, accountNumber string) {
	w.t.Helper()
	destination := Object{"bankCode": "058", "accountNumber": accountNumber}
	w.Post("/v1/recipients", Object{"id": id, "name": "Ada Obi", "currency": w.Currency, "destination": destination}).Want(http.StatusCreated)
}

// Fund makes a deposit.
func (w Wallet) Fund(minor int64) {
	w.t.Helper()
	w.Post("/v1/deposits", Object{"amountMinor": minor, "currency": w.Currency, "reference": rand.Text()}).Want(http.StatusCreated)
}

// Send asks for a transfer to "r1".
func (w Wallet) Send(minor int64) Response {
	w.t.Helper()
	return w.SendTo("r1", minor)
}

// SendTo asks for a transfer.
func (w Wallet) SendTo(recipient string, minor int64) Response {
	w.t.Helper()
	return w.Post("/v1/transfers", Object{"recipientId": recipient, "amountMinor": minor, "currency": w.Currency})
}

// Sent makes a transfer to "r1" that must be accepted, and returns its id.
func (w Wallet) Sent(minor int64) string {
	w.t.Helper()
	return w.Send(minor).Want(http.StatusAccepted).ID()
}

// Balance is what the wallet holds now.
func (w Wallet) Balance() (availableMinor, pendingMinor int64) {
	w.t.Helper()
	for _, balance := range w.Get("/v1/balances").Want(http.StatusOK).List("data") {
		if balance.Text("currency") == w.Currency {
			return balance.Int("availableMinor"), balance.Int("pendingMinor")
		}
	}
	return 0, 0
}

// WantBalance fails the test unless so much is available.
func (w Wallet) WantBalance(availableMinor int64) {
	w.t.Helper()
	if got, _ := w.Balance(); got != availableMinor {
		w.t.Fatalf("%s has %d available, want %d", w.Customer, got, availableMinor)
	}
}

// AwaitSettled waits until none of the wallet's money is on its way.
func (w Wallet) AwaitSettled() {
	w.t.Helper()
	Await(w.t, w.Customer+" has nothing pending", func() bool {
		_, pending := w.Balance()
		return pending == 0
	})
}

// Status is a transfer's status now.
func (c Client) Status(transfer string) string {
	c.t.Helper()
	return c.Get("/v1/transfers/" + transfer).Want(http.StatusOK).Text("status")
}

// AwaitStatus waits until a transfer has the status.
func (c Client) AwaitStatus(transfer, status string) {
	c.t.Helper()
	Await(c.t, "transfer "+transfer+" is "+status, func() bool { return c.Status(transfer) == status })
}

// All follows a list's cursor to its end. The path may have a query.
func (c Client) All(path string) []Object {
	c.t.Helper()
	if !strings.Contains(path, "?") {
		path += "?limit=1000"
	}
	var all []Object
	for next := path; ; {
		page := c.Get(next).Want(http.StatusOK)
		items, cursor := page.List("data"), page.Text("nextCursor")
		if all = append(all, items...); len(items) == 0 || cursor == "" {
			return all
		}
		next = path + "&cursor=" + url.QueryEscape(cursor)
	}
}
