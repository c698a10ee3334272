// Package policyfile reads a team's limits, fees, conversion terms and block list from YAML.
package policyfile

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/sendonce/sendonce/domain"
)

const maxFileBytes = 4 << 20

//go:embed example.yaml
var example []byte

// Load reads a policy. The error for a mistake in it begins with the path and the line.
func Load(path string) (*domain.Policy, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("reading the policy: %w", err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the policy: %w", err)
	case len(data) > maxFileBytes:
		return nil, fmt.Errorf("%s: a policy file can be at most 4 MiB", path)
	}
	return parse(path, data)
}

// Example returns the policy of example.yaml, which is built in.
func Example() *domain.Policy {
	policy, err := parse("example.yaml", example)
	if err != nil {
		panic(err)
	}
	return policy
}

func parse(path string, data []byte) (*domain.Policy, error) {
	r := &reader{path: path}
	policy := &domain.Policy{}
	r.members(r.document(data), members{
		"tiers":         func(v value) { policy.Tiers = r.tiers(v) },
		"cardLimits":    func(v value) { policy.CardLimits = byTier(r, v, r.tierLimits) },
		"balanceCaps":   func(v value) { policy.BalanceCaps = byTier(r, v, r.balanceCaps) },
		"conversion":    func(v value) { r.conversion(v, policy) },
		"quoteLifetime": func(v value) { policy.QuoteLifetime = r.duration(v, time.Second) },
		"fees":          func(v value) { policy.Fees = byCurrency(r, v, domain.Currency.Valid, r.fee) },
		"walletFees":    func(v value) { policy.WalletFees = byCurrency(r, v, domain.Currency.Valid, r.fee) },
		"lowFloatMinor": func(v value) { policy.LowFloatMinor = byCurrency(r, v, domain.Currency.Valid, r.limit) },
		"blocked":       func(v value) { policy.Blocked = r.blockList(v) },
		"dispatchDelay": func(v value) { policy.DispatchDelay = r.duration(v, 0) },
	})
	if policy.Tiers == nil {
		r.failAt(1, `tiers is required; for no limits write tiers: {standard: {"*": {}}}`)
	}
	for _, mention := range r.mentions {
		if _, defined := policy.Tiers[mention.tier]; !defined {
			r.fail(mention.value, "is not listed under the file's tiers")
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	return policy, nil
}

// mention is a tier's name outside tiers. It is checked at the end, since a misspelt one would silently never apply.
type mention struct {
	value
	tier domain.Tier
}

func byTier[T any](r *reader, v value, read func(value) T) map[domain.Tier]T {
	all := map[domain.Tier]T{}
	for name, entry := range r.mapping(v) {
		r.mentions = append(r.mentions, mention{entry, domain.Tier(name)})
		r.checkEntry(entry, false)
		all[domain.Tier(name)] = read(entry)
	}
	return all
}

func (r *reader) checkEntry(entry value, repeated bool) {
	switch {
	case repeated:
		r.fail(entry, "is repeated")
	case entry.empty():
		r.fail(entry, "is empty; indent its members beneath it, or write {} for none")
	}
}

func byCurrency[T any](r *reader, v value, valid func(domain.Currency) bool, read func(value) T) map[domain.Currency]T {
	all := map[domain.Currency]T{}
	for name, entry := range r.mapping(v) {
		currency := domain.Currency(strings.ToUpper(name))
		if !valid(currency) {
			r.fail(entry, "is not an ISO 4217 currency code")
		}
		_, repeated := all[currency]
		r.checkEntry(entry, repeated)
		all[currency] = read(entry)
	}
	return all
}

func (r *reader) blockList(v value) domain.BlockList {
	var names, destinations []string
	r.members(v, members{
		"names":        func(v value) { names = r.texts(v) },
		"destinations": func(v value) { destinations = r.texts(v) },
	})
	return domain.NewBlockList(names, destinations)
}
