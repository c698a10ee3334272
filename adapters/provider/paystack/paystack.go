// Package paystack connects Paystack's naira rails: transfers out, and
// dedicated accounts and direct debit in.
package paystack

import (
	"cmp"
	"errors"
	"math"
	"net/http"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const naira domain.Currency = "NGN"

const (
	defaultBaseURL   = "https://api.paystack.co"
	cachedRecipients = 50_000
	// Paystack allows 600 calls a minute with a live key, and 100 with a test key.
	liveCallsPerSecond = 8
	testCallsPerSecond = 1.5
)

// Settings configures Paystack.
type Settings struct {
	SecretKey      string   `help:"Paystack secret key; it also authenticates webhooks."`
	BaseURL        string   `help:"Paystack API address." default:"https://api.paystack.co"`
	CallsPerSecond *float64 `help:"Sends and look-ups a second from this instance; 0 is no limit. Unset: 8 with a live key, otherwise 1.5."`
}

// Configured reports whether there is a secret key.
func (s *Settings) Configured() bool { return s.SecretKey != "" }

// Open builds a [Provider].
func (s *Settings) Open() (ports.Provider, error) {
	key := strings.TrimSpace(s.SecretKey)
	switch {
	case key == "":
		return nil, errors.New("the secret key is required")
	case strings.HasPrefix(key, "pk_"):
		return nil, errors.New("the secret key is a public key; use the one that starts with sk_")
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\'' }):
		return nil, errors.New("the secret key holds a space, a quote or a character outside ASCII")
	}
	baseURL, err := provider.BaseURL(cmp.Or(s.BaseURL, defaultBaseURL))
	if err != nil {
		return nil, err
	}
	rate := s.rate(key, baseURL)
	if rate < 0 || math.IsNaN(rate) || math.IsInf(rate, 0) {
		return nil, errors.New("calls per second must be a number, 0 or more")
	}
	recipients, err := lru.New[bankAccount, string](cachedRecipients)
	if err != nil {
		return nil, err
	}
	return &Provider{key: key, baseURL: baseURL, rate: rate, client: provider.NewHTTPClient(), recipients: recipients}, nil
}

func (s *Settings) rate(key, baseURL string) float64 {
	switch {
	case s.CallsPerSecond != nil:
		return *s.CallsPerSecond
	case strings.HasPrefix(baseURL, "http:"):
		// That can only be a fake on loopback, which has no limit of Paystack's.
		return 0
	case strings.HasPrefix(key, "sk_live_"):
		return liveCallsPerSecond
	}
	return testCallsPerSecond
}

// Provider is the Paystack adapter.
type Provider struct {
	key, baseURL string
	rate         float64
	client       *http.Client
	// recipients holds the recipient codes that a transfer has worked with.
	recipients *lru.Cache[bankAccount, string]
}

var _ interface {
	ports.PayoutProvider
	ports.Collector
	ports.DestinationChecker
	ports.NameResolver
	ports.WebhookReader
	ports.InstrumentChecker
	ports.InstrumentIssuer
	ports.ArrivalLister
	ports.StatementLister
} = (*Provider)(nil)

// Terms declares that Paystack rejects a reference that it has ever seen.
func (ps *Provider) Terms() domain.ProviderTerms {
	return domain.ProviderTerms{DedupWindow: domain.Forever, CallsPerSecond: ps.rate}
}
