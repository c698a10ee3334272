package quotes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sendonce/sendonce/domain"
)

// Rate is the latest rate that the team has posted for a pair, before the margin.
type Rate struct {
	domain.Pair
	Value Decimal
	Validity
}

// Rates are read under no lock, so quotes never wait for the house.
var Rates = domain.NewSharedKind("rates", func(r Rate) domain.Pair { return r.Pair })

// Samples are rates that stand in while a pair has no current rate. They are for development, and are never stored.
type Samples map[domain.Pair]Decimal

// Current returns the rate that is in force for a pair, given the one that was last posted, if any.
func (s Samples) Current(pair domain.Pair, posted Rate, now time.Time) (Rate, bool) {
	if sample, has := s[pair]; has && !posted.Covers(now) {
		return Rate{Pair: pair, Value: sample, Validity: validFor(now, maxRateSeconds*time.Second)}, true
	}
	return posted, posted.Covers(now)
}

// maxRateSeconds is 31 days.
const maxRateSeconds = 31 * 24 * 60 * 60

// PostRate replaces a pair's rate. Quotes that were already given keep theirs. Its request is the [domain.House]'s.
type PostRate struct {
	domain.Pair
	Value           Decimal
	ValidForSeconds int64
	// JumpReason lets the rate pass the policy's bound, and says why the move is real.
	JumpReason string
	Policy     *domain.Policy
}

// Validate implements [domain.KeyedCommand].
func (p PostRate) Validate() error {
	switch {
	case !p.From.Valid():
		return domain.Invalid("from", "must be an upper-case ISO 4217 code")
	case !p.To.Valid() || p.To == p.From:
		return domain.Invalid("to", "must be the upper-case ISO 4217 code of another currency")
	case p.ValidForSeconds < 1 || p.ValidForSeconds > maxRateSeconds:
		return domain.Invalid("validForSeconds", fmt.Sprintf("must be an integer from 1 to %d, which is 31 days", maxRateSeconds))
	case p.JumpReason != "":
		return cmp.Or(p.Value.validate(), domain.RequireText("jumpReason", p.JumpReason))
	}
	return p.Value.validate()
}

// Identity implements [domain.KeyedCommand].
func (p PostRate) Identity() (domain.Operation, domain.Fingerprint) {
	return "rate", domain.NewFingerprint(p.String(), string(p.Value), fmt.Sprint(p.ValidForSeconds), p.JumpReason)
}

// Decide implements [domain.Command].
func (p PostRate) Decide(d *domain.Draft) (Rate, error) {
	action := fmt.Sprintf("posted %s for %s, valid for %d seconds", p.Value, p.Pair, p.ValidForSeconds)
	if jump := p.jump(d); jump != "" {
		if p.JumpReason == "" {
			return Rate{}, domain.Refuse(RateJump, jump+"; if the move is real, post it with a jumpReason under a new key")
		}
		action += ", past the policy's bound: " + p.JumpReason
	}
	rate := Rate{Pair: p.Pair, Value: text(p.Value.number()), Validity: validFor(d.Now, time.Duration(p.ValidForSeconds)*time.Second)}
	Rates.Put(d, rate)
	d.Audit(domain.Ref{ID: domain.NameID("rate", p.String())}, action)
	return rate, nil
}

// Recall implements [domain.Recaller], so that a late retry never brings an old rate back.
func (p PostRate) Recall(d *domain.Draft) Rate { return Rates.Find(d, p.Pair) }

// RefusesForGood implements [domain.FinalRefuser].
func (PostRate) RefusesForGood() {}

// jump says how the rate passes the policy's bound, if it does. It is measured against the pair's last rate,
// expired or not. A pair's first rate is measured against the opposite pair's, to catch one that is upside down.
func (p PostRate) jump(d *domain.Draft) string {
	rate, bound := p.Value.number(), p.Policy.ConversionOf(p.Pair).MaxJump()
	if last, posted := Rates.Get(d, p.Pair); posted {
		if was := last.Value.number(); rate.Cmp(plus(was, bound)) > 0 || rate.Cmp(plus(was, -bound)) < 0 {
			return fmt.Sprintf("the rate is more than %d basis points from the last one, %s", bound, last.Value)
		}
		return ""
	}
	back, posted := Rates.Get(d, domain.Pair{From: p.To, To: p.From})
	if posted && product(rate, back.Value.number()).Cmp(plus(par.number(), bound)) > 0 {
		return fmt.Sprintf("with %s at %s, converting there and back would gain more than %d basis points", back.Pair, back.Value, bound)
	}
	return ""
}

// ListRates returns the latest rate of every pair that has been posted or has a sample, expired ones included.
func ListRates(posted []Rate, samples Samples, now time.Time) []Rate {
	latest := map[domain.Pair]Rate{}
	for _, rate := range posted {
		latest[rate.Pair] = rate
	}
	for pair := range samples {
		latest[pair], _ = samples.Current(pair, latest[pair], now)
	}
	return slices.SortedFunc(maps.Values(latest), func(a, b Rate) int { return cmp.Compare(a.String(), b.String()) })
}
