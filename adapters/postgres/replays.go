package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sendonce/sendonce/domain"
)

// replayStored answers the jobs whose response is stored, and returns the others. It takes no lock and
// writes nothing, but costs fresh requests a round trip, so it is used only while most requests are retries.
func (u *UnitOfWork) replayStored(jobs []*job) []*job {
	keys := make(pgtype.FlatArray[pgtype.UUID], len(jobs))
	for i, j := range jobs {
		keys[i] = uuidOf(j.needs.Claim.Key)
	}
	snapshot := domain.NewSnapshot(time.Time{})
	batch := newBatch(cachedPlans)
	each(batch, claims.targets, func(c domain.Claim) { snapshot.Claims[c.ClaimRef] = c }, loadClaims, keys)
	batch.Queue(awaitStandby)
	err := transaction(context.Background(), u.store.writes, func(ctx context.Context, conn *pgx.Conn) error { return commitBatch(ctx, conn, batch) })
	asked := len(jobs)
	jobs = slices.DeleteFunc(jobs, func(j *job) bool {
		stored := err == nil && snapshot.Claims[j.needs.Claim].Response.Body != nil
		if stored {
			j.decideOn(snapshot, nil)
			u.answer(j)
		}
		return stored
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
