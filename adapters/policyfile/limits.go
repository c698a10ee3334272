package policyfile

import (
	_ "embed"

	"github.com/sendonce/sendonce/domain"
)

func (r *reader) tiers(v value) map[domain.Tier]map[domain.Currency]domain.Limits {
	tiers := map[domain.Tier]map[domain.Currency]domain.Limits{}
	for name, tier := range r.mapping(v) {
		if err := domain.ValidateName("a tier's name", name); err != nil {
			r.failAt(tier.line, err.Error())
		}
		if tier.empty() {
			r.fail(tier, "is empty; list its currencies, or write {} for a tier that cannot send")
		}
		tiers[domain.Tier(name)] = r.tierLimits(tier)
	}
	if len(tiers) == 0 {
		r.fail(v, "is empty, so nobody could send")
	}
	return tiers
}

func limitable(c domain.Currency) bool { return c == domain.AnyCurrency || c.Valid() }

func (r *reader) tierLimits(v value) map[domain.Currency]domain.Limits {
	return byCurrency(r, v, limitable, r.limits)
}

func (r *reader) balanceCaps(v value) map[domain.Currency]int64 {
	return byCurrency(r, v, limitable, func(v value) int64 {
		limit := r.number(v, domain.MaxMinor)
		if limit == 0 {
			r.fail(v, "cannot be 0; leave it out for no cap")
		}
		return limit
	})
}

func (r *reader) limits(v value) (limits domain.Limits) {
	r.members(v, members{
		"perSendMinor": func(v value) { limits.PerSendMinor = r.limit(v) },
		"dailyMinor":   func(v value) { limits.DailyMinor = r.limit(v) },
		"monthlyMinor": func(v value) { limits.MonthlyMinor = r.limit(v) },
		"dailyCount":   func(v value) { limits.DailyCount = r.limit(v) },
	})
	return limits
}

// limit refuses 0: its writer means "nothing", and the domain would read "anything".
func (r *reader) limit(v value) int64 {
	limit := r.number(v, domain.MaxMinor)
	if limit == 0 {
		r.fail(v, "cannot be 0; leave it out for no limit, or leave its currency out for none at all")
	}
	return limit
}
