// Package safehavenfake is Safe Haven's API with a memory, for tests and benchmarks.
// Like the real one as far as anyone knows, it pays a repeated reference again.
package safehavenfake

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/textproto"
	"net/url"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sendonce/sendonce/adapters/provider/safehaven"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// What the fake accepts. It pays any account but MissingAccount, and AccountName holds them all.
const (
	ClientID       = "safehavenfake-client"
	CompanyURL     = "https://company.invalid"
	AccountNumber  = "0110000001"
	WebhookSecret  = "safehavenfake-webhook-token"
	MissingAccount = "0000000000"
	AccountName    = "ADA OBI"
)

// key is made once for each process, so that no private key is kept in the repository.
var key = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

// Settings returns the settings of an adapter for a fake of this process served at baseURL.
func Settings(baseURL string) *safehaven.Settings {
	return &safehaven.Settings{
		ClientID: ClientID, CompanyURL: CompanyURL, AccountNumber: AccountNumber, BaseURL: baseURL, BankCode: "999240",
		PrivateKey:    string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key())})),
		WebhookSecret: WebhookSecret, WebhookURL: CompanyURL + "/webhooks/safehaven",
	}
}

// Server is an HTTP handler. Its methods that take a reference act on the latest transfer under it.
type Server struct {
	routes *http.ServeMux

	mu          sync.Mutex
	serial      int
	tokens      map[string]bool
	enquiries   map[string]string
	accounts    []*account
	records     []*record
	payouts     map[string][]*record
	sessions    map[string]*record
	firstStatus string
	unfunded    bool
}

// New returns a funded bank that completes transfers at once.
func New() *Server {
	s := &Server{
		tokens: map[string]bool{}, enquiries: map[string]string{}, payouts: map[string][]*record{},
		sessions: map[string]*record{}, firstStatus: "Completed",
	}
	s.accounts = []*account{{ID: s.newID(), Number: AccountNumber}}
	s.route()
	return s
}

type account struct {
	ID          string    `json:"_id"`
	Number      string    `json:"accountNumber"`
	Name        string    `json:"accountName"`
	Status      string    `json:"status,omitzero"`
	CallbackURL string    `json:"callbackUrl,omitzero"`
	ExpiresAt   time.Time `json:"expiryDate,omitzero"`
}

type record struct {
	ID             string         `json:"_id"`
	Account        string         `json:"account,omitzero"`
	VirtualAccount *account       `json:"virtualAccount,omitzero"`
	Direction      string         `json:"type,omitzero"`
	SessionID      string         `json:"sessionId"`
	Reference      string         `json:"paymentReference"`
	CreditAccount  string         `json:"creditAccountNumber"`
	Amount         jsontext.Value `json:"amount"`
	Status         string         `json:"status"`
	Reversed       bool           `json:"isReversed"`
	CreatedAt      time.Time      `json:"createdAt"`
	money          domain.Money
}

// Made lists each transfer really made under a reference.
func (s *Server) Made(reference string) []domain.Money {
	defer s.lock()()
	var made []domain.Money
	for _, r := range s.payouts[reference] {
		made = append(made, r.money)
	}
	return made
}

// SetFunded empties or refills our account.
func (s *Server) SetFunded(funded bool) {
	defer s.lock()()
	s.unfunded = !funded
}

// SetFirstStatus sets the status that later transfers and deposits begin in, such as "Processing".
func (s *Server) SetFirstStatus(status string) {
	defer s.lock()()
	s.firstStatus = status
}

// SetStatus moves a payout by its reference, or a deposit by its session id, to a status such as "Completed" or "Reversed".
func (s *Server) SetStatus(reference, status string) {
	defer s.lock()()
	r := s.mustFind(reference)
	r.Status, r.Reversed = status, status == "Reversed"
}

// RevokeTokens makes every access token given so far get a 401.
func (s *Server) RevokeTokens() {
	defer s.lock()()
	clear(s.tokens)
}

// Deposit pays into an instrument by its ExternalID, and returns the session id. A number
// that the fake has not seen becomes a permanent sub-account.
func (s *Server) Deposit(externalID string, kobo int64) string {
	defer s.lock()()
	into := s.account(externalID)
	if into == nil {
		into = &account{ID: s.newID(), Number: externalID}
		s.accounts = append(s.accounts, into)
	}
	r := s.keep(into.Number, domain.Money{Minor: kobo, Currency: "NGN"})
	if r.Reference = r.SessionID; into.ExpiresAt.IsZero() {
		r.Account, r.Direction = into.ID, "Inwards"
	} else {
		r.VirtualAccount = into
	}
	return r.SessionID
}

// Webhook returns the event for the present state of a payout, by its reference, or of a deposit, by its session id.
func (s *Server) Webhook(reference string) ports.Webhook {
	defer s.lock()()
	r := s.mustFind(reference)
	event := map[string]any{"type": "transfer", "eventType": "account.debit", "data": r}
	switch {
	case r.VirtualAccount != nil:
		event = map[string]any{"type": "virtualAccount.transfer", "data": r}
	case r.Direction == "Inwards":
		event["eventType"] = "account.credit"
	case r.Status == "Completed" || r.Reversed:
		event["type"], event["eventType"] = "transfer.outward", "outward.transfer"
	}
	return Authentic(must(json.Marshal(event, json.Deterministic(true))))
}

// Authentic wraps any body as it would come to the secret URL.
func Authentic(body []byte) ports.Webhook {
	return ports.Webhook{
		Header: textproto.MIMEHeader{"Content-Type": {"application/json"}},
		Query:  url.Values{"token": {WebhookSecret}},
		Body:   body,
	}
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) newID() string {
	s.serial++
	return fmt.Sprintf("%024x", s.serial)
}

func (s *Server) keep(creditAccount string, amount domain.Money) *record {
	r := &record{
		ID: s.newID(), CreditAccount: creditAccount, Amount: jsontext.Value(amount.Decimal()), money: amount,
		Status: s.firstStatus, Reversed: s.firstStatus == "Reversed", CreatedAt: time.Now().UTC(),
	}
	r.SessionID = fmt.Sprintf("999240%024d", s.serial)
	s.records, s.sessions[r.SessionID] = append(s.records, r), r
	return r
}

func (s *Server) find(reference string) *record {
	if made := s.payouts[reference]; len(made) > 0 {
		return made[len(made)-1]
	}
	return s.sessions[reference]
}

func (s *Server) mustFind(reference string) *record {
	r := s.find(reference)
	if r == nil {
		panic("safehavenfake: nothing is on record under " + reference)
	}
	return r
}

func (s *Server) account(idOrNumber string) *account {
	for _, a := range s.accounts {
		if a.ID == idOrNumber || a.Number == idOrNumber {
			return a
		}
	}
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
