// Package provider holds what every provider adapter shares. Each adapter is a package beneath it.
package provider

import "github.com/sendonce/sendonce/ports"

// Settings is a pointer to a struct with kong tags. Each field becomes a flag and a variable
// under the provider's name: SecretKey of "acme" is --acme-secret-key and SENDONCE_ACME_SECRET_KEY.
type Settings interface {
	// Configured reports whether the team has set this provider up.
	Configured() bool
	// Open checks the settings and builds the adapter, with no I/O. It is called
	// for a provider that is configured or routed to.
	Open() (ports.Provider, error)
}
