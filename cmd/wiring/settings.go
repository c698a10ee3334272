package wiring

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	api "github.com/sendonce/sendonce/adapters/http"
)

// settings are what serve and dev share.
type settings struct {
	Listen         string   `default:"127.0.0.1:8080" help:"Address of the API and the console."`
	TrustedProxies []string `placeholder:"CIDR" help:"Proxies whose X-Forwarded-For is believed, for the log."`
	Routes         string   `placeholder:"NGN=paystack,..." help:"Which providers pay each currency, in order of preference, as in NGN=paystack:safehaven; * stands for the rest."`
	PolicyFile     string   `placeholder:"PATH" help:"YAML file of limits, fees, block list and dispatch delay. Without one there are none."`
	TimeZone       string   `placeholder:"ZONE" help:"The business day's zone, such as Africa/Lagos. It is stored, and a change applies from the next day. UTC until one is set."`

	KeyRetention    time.Duration `default:"48h" help:"How long stored responses are kept. A key that moved money stays bound for good."`
	Workers         int           `default:"256" help:"Calls at once to each provider. 0 serves the API only."`
	ProviderTimeout time.Duration `default:"15s" help:"Deadline of one call to a provider or to the events URL."`
	ReviewAfter     time.Duration `default:"30m" help:"How long a transfer may stay with a provider before a review case opens."`
	ReconcileEvery  time.Duration `default:"1h" help:"How often workers reconcile each provider that has a listing. 0 turns that off."`

	JWKSURL      string   `name:"jwt-jwks-url" group:"Customer tokens" placeholder:"URL" help:"Where the identity provider publishes its keys."`
	JWTIssuer    string   `name:"jwt-issuer" group:"Customer tokens" help:"The iss that a token must have."`
	JWTAudience  string   `name:"jwt-audience" group:"Customer tokens" help:"The aud that a token must have, or its client_id or azp if it has no aud."`
	CORSOrigins  []string `name:"cors-origins" group:"Customer tokens" placeholder:"ORIGIN" help:"Origins whose pages may call /v1, such as https://app.example.com."`
	CustomerRate int      `default:"20" group:"Customer tokens" help:"Calls a second for one customer on one instance. 0 is no limit."`

	ScreenerURL   string `group:"Screening" placeholder:"URL" help:"Your service that allows, holds or rejects each fresh send."`
	ScreenerToken string `group:"Screening" help:"Bearer token for it."`

	EventsURL    string `group:"Events" placeholder:"URL" help:"Where your backend takes signed webhooks."`
	EventsSecret string `group:"Events" help:"whsec_ secret to sign with; during a rotation, both, with a comma between."`

	MetricsListen string `group:"Monitoring" placeholder:"ADDRESS" help:"Address of the Prometheus metrics."`
	TracesURL     string `group:"Monitoring" placeholder:"URL" help:"OTLP/HTTP endpoint for traces."`

	kong.Plugins
}

func (s *settings) check() error {
	tokens := []string{s.JWKSURL, s.JWTIssuer, s.JWTAudience}
	problems := []error{wrong("CORS_ORIGINS", api.CheckOrigins(s.CORSOrigins))}
	require := func(ok bool, name, cure string) {
		if !ok {
			problems = append(problems, wrong(name, errors.New(cure)))
		}
	}
	require(s.KeyRetention > 0, "KEY_RETENTION", "it must be above zero, such as 48h")
	require(s.Workers >= 0 && s.Workers <= 2048, "WORKERS", "it must be from 0 to 2048")
	require(s.ProviderTimeout > 0 && s.ProviderTimeout <= 45*time.Second, "PROVIDER_TIMEOUT", "it must be above zero and at most 45s")
	require(s.ReviewAfter > 0, "REVIEW_AFTER", "it must be above zero, such as 30m")
	require(s.ReconcileEvery == 0 || s.ReconcileEvery >= 100*time.Millisecond, "RECONCILE_EVERY", "it must be 0, or at least 100ms, such as 1h")
	require(s.CustomerRate >= 0, "CUSTOMER_RATE", "it must be 0 or more")
	require(!slices.Contains(tokens, "") || strings.Join(tokens, "") == "", "JWT_JWKS_URL",
		"set it, SENDONCE_JWT_ISSUER and SENDONCE_JWT_AUDIENCE together, or none of them")
	require((s.EventsURL == "") == (s.EventsSecret == ""), "EVENTS_URL", "set it and SENDONCE_EVENTS_SECRET together, or neither")
	require(s.ScreenerURL != "" || s.ScreenerToken == "", "SCREENER_URL", "set it too, or sends go unscreened")
	return errors.Join(problems...)
}

// settingError is a reason not to start, under the name of the setting to change.
type settingError struct {
	name  string
	cause error
}

func (e *settingError) Error() string { return "SENDONCE_" + e.name + ": " + e.cause.Error() }

// wrong blames a setting for err, if there is one.
func wrong(name string, err error) error {
	if err == nil {
		return nil
	}
	return &settingError{name: name, cause: err}
}
