package postgres

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/sendonce/sendonce/domain"
)

// A server's lineage changes when it is restored or fails over. Its incarnation is far cheaper to read,
// and changes whenever the lineage may have. The table restores has the coordinator's, and workers the others'.

const (
	mayBeCopy   = `(started_at <> pg_postmaster_start_time() OR file <> pg_relation_filepath('transfers'))`
	incarnation = `concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), pg_relation_filepath('shards'))`

	// newestTransfer takes a shard and every status.
	newestTransfer = `SELECT max((SELECT max(created_at) FROM transfers WHERE shard = $1 AND status = s)) FROM unnest($2::text[]) AS s`

	// recordRestore adds a restore if a lineage has changed, or if an operator gives the time of the copy as $1. $3 and $4
	// are workers and their lineages. Nothing is decided on a copy before this runs, so it was still current at its newest transfer, $2.
	recordRestore = `INSERT INTO restores (serial, noticed_at, uptime, lost_from, lineage)
		SELECT serial + 1, now(), (SELECT nanoseconds FROM uptime WHERE only_row),
			least($1, now(), greatest((SELECT min(lost_from) FROM restores), $2)), lineage()
		FROM (SELECT *` + latestRestore + `) latest WHERE lineage <> lineage() OR $1::timestamptz IS NOT NULL
			OR EXISTS (SELECT FROM workers w JOIN unnest($3::int[], $4::text[]) AS seen (node, lineage) USING (node) WHERE w.lineage <> seen.lineage)`
	recordWorkers = `INSERT INTO workers SELECT * FROM unnest($1::int[], $2::text[], $3::text[])
		ON CONFLICT (node) DO UPDATE SET lineage = excluded.lineage, incarnation = excluded.incarnation`
	// confirmLineage follows a restart or a rewrite of the table, neither of which is a restore.
	confirmLineage = `UPDATE restores SET started_at = DEFAULT, file = DEFAULT
		WHERE serial = (SELECT serial` + latestRestore + `) AND ` + mayBeCopy + ` AND lineage = lineage()`
)

var errRestored = errors.New("the database may be a copy, and that is not yet checked")

// checkWorkers fails the unit if one of its workers has an incarnation that is not among those that were checked.
func (u *unit) checkWorkers(checked *[]string) {
	for _, one := range u.locking {
		u.batch.Queue(`SELECT `+incarnation+` FROM shards WHERE shard = $1`, one).QueryRow(func(row pgx.Row) error {
			var current string
			if err := row.Scan(&current); err != nil || slices.Contains(*checked, current) {
				return err
			}
			return errRestored
		})
	}
}

// transactOnCopy is [Store.transact], run again if the lineage must be checked first.
func (s *Store) transactOnCopy(jobs []*job, awaited []domain.CustomerID) error {
	err := s.transact(jobs, awaited)
	if errors.Is(err, errRestored) {
		if err = s.noticeRestore(context.Background(), nil); err == nil {
			err = s.transact(jobs, awaited)
		}
	}
	return err
}

// sightings are the workers that have an unchecked incarnation, as the parameters of recordWorkers.
type sightings struct {
	nodes                  []int32
	lineages, incarnations []string
}

// noticeRestore checks each server that answers, and records one restore if any is a copy or if one is declared.
func (s *Store) noticeRestore(ctx context.Context, declared *time.Time) error {
	servers, err := s.servers(ctx)
	if err != nil {
		return err
	}
	servers = slices.DeleteFunc(servers, func(one server) bool { return s.outages.check(one.shards...) != nil })
	var coordinatorChanged bool
	var checked []string
	var changed []server
	var seen sightings
	batch := s.newBatch(cachedPlans)
	batch.Queue(`SELECT ` + mayBeCopy + `, ARRAY (SELECT incarnation FROM workers)` + latestRestore).
		QueryRow(func(row pgx.Row) error { return row.Scan(&coordinatorChanged, &checked) })
	for i := 0; s.clustered && i < len(servers); i++ {
		var lineage string
		each(batch, func(current *string) []any { return []any{current, &lineage} }, func(current string) {
			if !slices.Contains(checked, current) {
				changed = append(changed, servers[i])
				seen = sightings{append(seen.nodes, servers[i].node), append(seen.lineages, lineage), append(seen.incarnations, current)}
			}
		}, `SELECT `+incarnation+`, lineage() FROM shards WHERE shard = $1`, servers[i].shards[0])
	}
	if err := s.send(ctx, batch); err != nil || !coordinatorChanged && declared == nil && len(changed) == 0 {
		return err
	}
	if coordinatorChanged || declared != nil {
		changed = servers
	}
	current, err := s.lastCurrent(ctx, changed)
	if err != nil {
		return err
	}
	batch = s.newBatch(cachedPlans)
	batch.Queue(`SELECT set_config('lock_timeout', '0', true), pg_advisory_xact_lock(hashtext('sendonce restores')), skip_used_numbers($1)`, latestTrueTime())
	batch.Queue(recordRestore, declared, zeronull.Timestamptz(current), seen.nodes, seen.lineages)
	batch.Queue(recordWorkers, seen.nodes, seen.lineages, seen.incarnations)
	batch.Queue(confirmLineage)
	return s.send(ctx, batch)
}

// lastCurrent is the latest time at which all of the servers are known to have been current.
func (s *Store) lastCurrent(ctx context.Context, servers []server) (time.Time, error) {
	newest := make([]time.Time, max(len(servers), 1))
	batch := s.newBatch(freshPlans)
	for i, one := range servers {
		eachIn(one.shards, batch, scalar, func(at zeronull.Timestamptz) {
			if time.Time(at).After(newest[i]) {
				newest[i] = time.Time(at)
			}
		}, newestTransfer, domain.Statuses())
	}
	err := s.send(ctx, batch)
	return slices.MinFunc(newest, time.Time.Compare), err
}
