package restore

import (
	"slices"
	"time"

	"github.com/sendonce/sendonce/domain"
)

const (
	// listingSettles is the least time that a listing is given to show every payout.
	listingSettles = 15 * time.Minute
	// lastReading is how long after a restore a listing is still read again, for a payout that shows late.
	lastReading = 24 * time.Hour
	// clockMargin allows for a provider that dates a payout by its own clock.
	clockMargin = time.Hour
)

// Survey is how far a provider's listing has been read since a restore.
type Survey struct {
	Provider domain.ProviderName
	// Restore is the latest for which the listing was read, and After is how long after it that reading began.
	Restore int
	After   time.Duration
	// Accounted is the latest restore for which our records have all of the provider's payouts.
	Accounted int
}

// Surveys has a record for each provider whose listing has been read, or for which an operator has vouched.
var Surveys = domain.NewSharedKind("surveys", func(s Survey) domain.ProviderName { return s.Provider })

// State is every restore, oldest first, and what has been learnt since.
type State struct {
	Restores []domain.Restore
	Surveys  map[domain.ProviderName]Survey
	Uptime   domain.Uptime
}

// Latest is the zero value if there has been no restore.
func (s State) Latest() domain.Restore {
	if len(s.Restores) == 0 {
		return domain.Restore{}
	}
	return s.Restores[len(s.Restores)-1]
}

// Accounted reports whether our records have all that the provider was sent in the lost time.
func (s State) Accounted(provider domain.ProviderName) bool {
	return s.Surveys[provider].Accounted >= s.Latest().Serial
}

// Listed reports whether the provider's listing has been read since the restore, or need not be.
func (s State) Listed(provider domain.ProviderName) bool {
	return s.Surveys[provider].Restore >= s.Latest().Serial || s.Accounted(provider)
}

// Reading is one reading of a provider's listing. As a command for the [domain.House], it records that the reading ended.
type Reading struct {
	Provider domain.ProviderName
	From, To time.Time
	// FoundLost is set by the reader when the listing had a lost payout that we did not know.
	FoundLost bool

	restore int
	after   time.Duration
	settled bool
}

// Due returns the reading of a provider's listing that is due, if one is. The first comes
// when every lost send should show, and each later one when four times as long has passed.
func (s State) Due(provider domain.ProviderName, terms domain.ProviderTerms, timing domain.Timing) (Reading, bool) {
	latest, survey := s.Latest(), s.Surveys[provider]
	after, shows := s.Uptime.Since(latest.Uptime), timing.CallTimeout+terms.LookupDelay
	settles, next := max(shows, listingSettles), shows
	switch {
	case latest.Serial == 0, survey.Restore == latest.Serial && survey.After >= lastReading && s.Accounted(provider):
		return Reading{}, false
	case survey.Restore == latest.Serial && !s.Accounted(provider):
		next = min(4*survey.After, settles)
	case survey.Restore == latest.Serial:
		next = min(4*survey.After, lastReading)
	}
	// The period reaches back to any earlier restore that was never accounted for.
	from := latest.LostFrom
	for _, r := range s.Restores {
		if r.Serial > survey.Accounted {
			from = slices.MinFunc([]time.Time{from, r.LostFrom}, time.Time.Compare)
		}
	}
	return Reading{
		Provider: provider, From: from.Add(-clockMargin), To: latest.NoticedAt.Add(shows + clockMargin),
		restore: latest.Serial, after: after, settled: after >= settles,
	}, after >= next
}

// Decide implements [domain.Command].
func (r Reading) Decide(d *domain.Draft) (struct{}, error) {
	survey := Surveys.Find(d, r.Provider)
	if r.restore != d.Restore.Serial {
		return struct{}{}, nil
	}
	survey.Provider, survey.Restore, survey.After = r.Provider, r.restore, r.after
	// A key can come back while its payout is being found. The next reading sees both, so that one counts.
	if r.settled && !r.FoundLost {
		survey.Accounted = r.restore
	}
	Surveys.Put(d, survey)
	return struct{}{}, nil
}

// Vouch is an operator's word that a provider has no payout which our records lack. Its request is the [domain.House]'s.
type Vouch struct {
	Provider domain.ProviderName
	Reason   string
}

// Decide implements [domain.Command].
func (v Vouch) Decide(d *domain.Draft) (struct{}, error) {
	if d.Restore.Serial == 0 {
		return struct{}{}, domain.Invalid("provider", "needs no vouching for, because there has been no restore")
	}
	survey := Surveys.Find(d, v.Provider)
	survey.Provider, survey.Accounted = v.Provider, d.Restore.Serial
	Surveys.Put(d, survey)
	d.Audit(v.Provider.AuditRef(), "vouched that the restore lost none of its payouts: "+v.Reason)
	return struct{}{}, domain.RequireText("reason", v.Reason)
}

// IsOurs reports whether a reference has the form of a transfer's id, which is a version 8 UUID.
func IsOurs(reference domain.ID) bool { return reference[6]>>4 == 8 && reference[8]>>6 == 2 }
