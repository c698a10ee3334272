package domain_test

import (
	"testing"
	"time"

	"github.com/sendonce/sendonce/domain"
)

func TestEachChangeIsAnnouncedOnce(t *testing.T) {
	f := newFixture(t)
	before := len(f.Recorded.Events)
	sent := f.send(100)
	f.turn(sent, deduplicates, accepted)
	for range 2 {
		f.report(sent, says(paid))
		f.freeze("bob", true)
		f.hear("bob", domain.ID{}, domain.Arrival{TransactionID: "t", Amount: usd(1)})
		f.hear(house, domain.ID{}, domain.Arrival{TransactionID: "nobody's", Amount: usd(1)})
	}
	var types []domain.EventType
	for _, event := range f.Recorded.Events[before:] {
		types = append(types, event.Type)
	}
	equal(t, "events", types, []domain.EventType{
		"transfer.pending", "transfer.sending", "transfer.submitted", "transfer.paid", "customer.updated", "wallet.deposit",
	})
}

func TestAnEventIsRetriedForAboutThreeDays(t *testing.T) {
	f := newFixture(t)
	succeeded(t, try(f, house, domain.Redeliver{Event: domain.Event{ID: "e"}}))
	task := f.Recorded.Tasks[0]
	equal(t, "task", []string{string(task.Queue), task.Ref}, []string{string(domain.EventQueue), "e"})
	var total, wait time.Duration
	for again := true; again && total < 10*day; total += wait {
		task.Tries++
		wait, again = task.AfterFailedDelivery()
	}
	equal(t, "days", total.Round(day), 3*day)
}
