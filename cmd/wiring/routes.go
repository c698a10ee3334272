package wiring

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sendonce/sendonce/domain"
)

func (p *program) parseRoutes(s *settings) (domain.Routes, error) {
	routes := domain.Routes{}
	for route := range strings.SplitSeq(s.Routes, ",") {
		from, to, _ := strings.Cut(route, "=")
		currency := domain.Currency(strings.ToUpper(strings.TrimSpace(from)))
		names := strings.Split(strings.ToLower(strings.Join(strings.Fields(to), "")), ":")
		switch {
		case strings.TrimSpace(route) == "":
			continue
		case currency != domain.AnyCurrency && !currency.Valid():
			return nil, wrong("ROUTES", fmt.Errorf("%q must begin with an ISO 4217 code or *, as in NGN=paystack", route))
		case routes[currency] != "":
			return nil, wrong("ROUTES", fmt.Errorf("%s is routed twice", currency))
		case slices.ContainsFunc(names, func(name string) bool { return p.providers[domain.ProviderName(name)] == nil }):
			return nil, wrong("ROUTES", fmt.Errorf("%q must end with one of %v, or several with : between them", route, slices.Sorted(maps.Keys(p.providers))))
		case len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names):
			return nil, wrong("ROUTES", fmt.Errorf("%q names a provider twice", route))
		}
		routes[currency] = domain.ProviderName(strings.Join(names, ":"))
	}
	if len(routes) == 0 {
		return nil, wrong("ROUTES", errors.New("say who pays each currency, as in NGN=paystack,USD=stripe; *=sandbox pays nobody"))
	}
	return routes, nil
}
