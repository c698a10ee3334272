package postgres

import (
	"context"
	"slices"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/records"
)

// replayStored answers the jobs whose response is stored, and returns the others. It takes no lock and
// writes nothing, but costs fresh requests a round trip, so it is used only while most requests are retries.
func (u *UnitOfWork) replayStored(jobs []*job) []*job {
	snapshot := takeSnapshot()
	defer snapshots.Put(snapshot)
	for _, j := range jobs {
		snapshot.Want(records.Reads{domain.Claims.Read(j.Claim)})
	}
	reading := unit{Store: u.store, batch: u.store.newBatch(cachedPlans), snapshot: snapshot, locking: jobs[0].shards}
	reading.queueLoads()
	awaitStandbys(reading.batch, reading.locking)
	err := sendOn(context.Background(), u.store.writes, reading.batch)
	asked := len(jobs)
	jobs = slices.DeleteFunc(jobs, func(j *job) bool {
		if err != nil {
			return false
		}
		// Any decision but a replay reads its customer, and so fails here.
		if j.decision, j.err = snapshot.Run(j.Decide); j.err == nil {
			u.answer(j)
			return true
		}
		return false
	})
	u.mostlyRetries.Store(2*len(jobs) < asked)
	return jobs
}

func mostlyReplayed(jobs []*job) bool {
	var replayed int
	for _, j := range jobs {
		if j.decision.Outcome == domain.OutcomeReplayed {
			replayed++
		}
	}
	return replayed > max(len(jobs)/2, 1)
}
