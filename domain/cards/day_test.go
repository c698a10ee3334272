package cards_test

import (
	"testing"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/cards"
	. "github.com/sendonce/sendonce/domain/internal/fixture"
)

func TestCardLimitsFollowTheBusinessDay(t *testing.T) {
	f, card := newCard(t)
	f.Policy.CardLimits = map[domain.Tier]map[domain.Currency]domain.Limits{domain.DefaultTier: {"USD": {DailyMinor: 100}}}
	// The world begins at noon in UTC, which is 23:00 here.
	f.Calendar = domain.Calendar{{Zone: time.FixedZone("east", 11*60*60)}}

	Equal(t, "the first", f.UseCard(card, authorize("a", 100)), "")
	Equal(t, "the same day", f.UseCard(card, authorize("b", 1)), domain.LimitExceeded)
	f.Advance(time.Hour)
	Equal(t, "the next day", f.UseCard(card, authorize("c", 100)), "")
	f.UseCard(card, domain.CardFact{Event: domain.CardRelease, AuthorizationID: "a"})
	Equal(t, "after yesterday's is released", f.UseCard(card, authorize("d", 1)), domain.LimitExceeded)
	f.WantBalance("alice", 900, 100)
}

func TestAHoldThatGrowsLastsAndCountsFromThatDay(t *testing.T) {
	f, card := newCard(t)
	f.Policy.CardLimits = map[domain.Tier]map[domain.Currency]domain.Limits{domain.DefaultTier: {"USD": {DailyMinor: 300}}}
	expire := func(task domain.Task) { MustRun(f, "alice", cards.ExpireHold{Hold: task.Subject, Term: task.Ref}) }
	f.UseCard(card, authorize("hotel", 100))
	f.Advance(6 * Day)
	Equal(t, "an increase", f.UseCard(card, authorize("hotel", 200)), "")
	Equal(t, "another on that day", f.UseCard(card, authorize("hotel", 300)), "")
	last := f.Recorded.Tasks[len(f.Recorded.Tasks)-1]
	Equal(t, "due", last.Due, f.Now.Add(7*Day))

	expire(f.Recorded.Tasks[0])
	f.WantBalance("alice", 700, 300)
	expire(last)
	f.WantBalance("alice", 1000, 0)
}
