package postgres

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// A cancelled transfer's task stays until a worker drops it, but it is not waiting for anything.
// The week's cancellations are read once and hashed, since looking up each task's transfer would take seconds.
const waitingTasks = `SELECT due_at FROM outbox WHERE shard = $1 AND queue = name AND (subject IN (SELECT id FROM cancelled)) IS NOT TRUE`

// It hops along the index from queue to queue, so that it never reads a long one to its end.
const queueBacklogs = `WITH RECURSIVE cancelled AS (
		SELECT id FROM transfers WHERE shard = $1 AND status = 'cancelled' AND created_at > now() - interval '7 days' ORDER BY created_at DESC LIMIT $2
	), queues AS (
		SELECT min(queue) AS name FROM outbox WHERE shard = $1
		UNION ALL SELECT (SELECT min(queue) FROM outbox WHERE shard = $1 AND queue > name) FROM queues WHERE name IS NOT NULL)
	SELECT name, count(*), greatest(now() - min(due_at), '0')
	FROM queues, LATERAL (
		(` + waitingTasks + ` AND line = '' ORDER BY due_at LIMIT $2) UNION ALL (` + waitingTasks + ` AND line > '' ORDER BY line, due_at LIMIT $2)) waiting
	GROUP BY name`

// Backlog implements [ports.Overview]. It leaves out the shards that are down, so that the others can still be watched.
func (s *Store) Backlog(ctx context.Context) (ports.Backlog, error) {
	up, _ := s.reachable()
	backlog := ports.Backlog{OpenCases: map[domain.CaseKind]int{}, ShardsDown: len(s.shards) - len(up)}
	batch := s.newBatch(freshPlans)
	batch.Queue(`SET LOCAL work_mem = '16MB'`)
	eachIn(up, batch, func(q *ports.QueueBacklog) []any { return []any{&q.Queue, &q.Depth, &q.Age} },
		func(part ports.QueueBacklog) { backlog.Queues = withPart(backlog.Queues, part) }, queueBacklogs, ports.MaxCounted)
	each(batch, reconciliationProgress.targets, appendTo(&backlog.Reconciled), reconciliationProgress.selectAll+`ORDER BY provider`)
	queueWaiting(batch, up, backlog.OpenCases, &backlog.Held)
	each(batch, scalar, func(n int) { backlog.Restores = n }, `SELECT serial`+latestRestore)
	each(batch, scalar, func(age time.Duration) { backlog.OldestPending = age },
		`SELECT now() - created_at FROM transfers WHERE shard = ANY ($1) AND status = 'pending' ORDER BY created_at LIMIT 1`, up)
	each(batch, scalar, func(age time.Duration) { backlog.OldestUnknown = age },
		`SELECT now() - first_sent_at FROM transfers WHERE shard = ANY ($1) AND status = 'sending' ORDER BY created_at LIMIT 1`, up)
	err := s.send(ctx, batch)
	return backlog, err
}

// withPart adds one shard's part of a queue to a list that is ordered by name.
func withPart(queues []ports.QueueBacklog, part ports.QueueBacklog) []ports.QueueBacklog {
	i, listed := slices.BinarySearchFunc(queues, part, func(a, b ports.QueueBacklog) int { return cmp.Compare(a.Queue, b.Queue) })
	if !listed {
		queues = slices.Insert(queues, i, ports.QueueBacklog{Queue: part.Queue})
	}
	queues[i].Depth, queues[i].Age = min(queues[i].Depth+part.Depth, ports.MaxCounted), max(queues[i].Age, part.Age)
	return queues
}
