package postgres

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// A queue has one common line, ordered by time, where every task starts. While the workers keep up, that is
// all. When a customer's tasks hold up the others, due tasks are moved to a line for each customer, and
// the lines take turns until they are empty. So a send pays nothing for fairness, and retries are as fair as first tries.

const (
	// Finished rows stay in the index while any old transaction is open. The common line is therefore
	// read from a little before where the last lease ended, and from the front only now and then.
	leaseOverlap = 100 * time.Millisecond
	rewindEvery  = time.Second
	// sortChunk bounds the tasks that one transaction moves to customers' lines, and sortFor the time that one lease spends on it.
	sortChunk = 5000
	sortFor   = 2 * time.Second
)

// In these statements $1 is the shard, $2 the queue, $3 where to start, $4 the limit, and $5 the latest true time.
// A lease adds its length as $6, and as $7 whether it ignores a pause.
const (
	inQueue         = ` FROM outbox WHERE shard = $1 AND queue = $2`
	dueInCommonLine = `SELECT ctid, due_at` + inQueue + ` AND line = '' AND due_at BETWEEN $3 AND now() AND now() < $5`
	unlessPaused    = ` AND ($7 OR NOT is_paused($2))`
	oldestFirst     = ` ORDER BY due_at LIMIT $4 FOR UPDATE SKIP LOCKED`
	whereDue        = ` WHERE ` + inShard + ` AND ctid = ANY (ARRAY (SELECT ctid FROM due))`
	leaseDue        = `UPDATE outbox SET line = '', due_at = now() + $6, tries = tries + 1` + whereDue

	// The slash keeps the house, whose id is empty, out of the common line.
	sortIntoLines = `WITH due AS (` + dueInCommonLine + oldestFirst + `) UPDATE outbox SET line = '/' || customer_id` + whereDue + ` RETURNING due_at`
	anyLine       = `SELECT line` + inQueue + ` AND line > '' ORDER BY line LIMIT 1`
)

// lineAfter hops along the index to the next customer's line, and from the last to the first.
func lineAfter(line string) string {
	return `(SELECT coalesce((SELECT line` + inQueue + ` AND line > ` + line + ` ORDER BY line LIMIT 1), (` + anyLine + `)) AS next OFFSET 0) hop`
}

var (
	leaseOldest = `WITH due AS (` + dueInCommonLine + unlessPaused + oldestFirst + `) ` + leaseDue + `
		RETURNING ` + tasks.names + `, tries, (SELECT max(due_at) FROM due)`

	// It visits no more lines than its limit, however many there are, and shares the limit among them.
	leaseInTurn = `WITH RECURSIVE turns (name, first, nth) AS (
			SELECT next, next, 1 FROM ` + lineAfter(`$3`) + ` WHERE next IS NOT NULL AND now() < $5` + unlessPaused + `
			UNION ALL SELECT next, first, nth + 1 FROM turns, LATERAL ` + lineAfter(`name`) + ` WHERE nth < $4 AND next <> first
		), due AS (
			SELECT head.ctid FROM turns, LATERAL (SELECT ctid` + inQueue + ` AND line = name
				ORDER BY due_at LIMIT $4 / (SELECT count(*) FROM turns) FOR UPDATE SKIP LOCKED) head
		) ` + leaseDue + ` RETURNING ` + tasks.names + `, tries, (SELECT name FROM turns ORDER BY nth DESC LIMIT 1)`
)

// leaser is this instance's place in one shard's part of a queue.
type leaser struct {
	store *Store
	queue domain.Queue
	shard shard

	mu sync.Mutex
	// reached is how far the common line has been read since the last rewind.
	reached, rewound time.Time
	crowding         crowding
	// takingTurns is set while customers' lines may hold tasks. lastLine had the last turn.
	takingTurns bool
	lastLine    string
	// sorted is set once the common line has been emptied of due tasks, or nearly.
	sorted bool
}

// leaseRequest is one call of Lease, with what it has got so far.
type leaseRequest struct {
	limit        int
	length       time.Duration
	despitePause bool

	leased []domain.Task
	paused bool
}

func (l *leaser) lease(ctx context.Context, r leaseRequest) ([]domain.Task, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	if !l.takingTurns {
		err = l.leaseOldest(ctx, &r)
	}
	for err == nil && l.takingTurns && len(r.leased) < r.limit && !r.paused {
		err = l.leaseInTurn(ctx, &r)
	}
	if err == nil && r.paused {
		// Tasks that gather during a pause are sorted as they come, so that it ends with no delay.
		l.takingTurns = true
		return r.leased, ports.ErrPaused
	}
	return r.leased, err
}

func (l *leaser) leaseOldest(ctx context.Context, r *leaseRequest) error {
	batch := l.store.newBatch(cachedPlans)
	if l.rewind() {
		// Another instance may have made lines.
		each(batch, scalar, func(string) { l.takingTurns = true }, anyLine, l.shard, l.queue)
	}
	err := l.send(ctx, batch, r, leaseOldest, l.reached.Add(-leaseOverlap), &l.reached)
	if len(r.leased) < r.limit {
		l.crowding = crowding{}
	} else if l.crowding.observe(r.leased, r.leased[0].Due.Add(-r.length).Sub(l.reached)) {
		l.takingTurns = true
	}
	return err
}

func (l *leaser) leaseInTurn(ctx context.Context, r *leaseRequest) error {
	for began := time.Now(); !l.sorted && time.Since(began) < sortFor; {
		if err := l.store.send(ctx, l.newSort()); err != nil {
			return err
		}
	}
	before := len(r.leased)
	err := l.send(ctx, l.newSort(), r, leaseInTurn, l.lastLine, &l.lastLine)
	if err == nil && len(r.leased) == before && !r.paused {
		l.takingTurns, l.sorted = false, false
	}
	return err
}

// newSort starts a transaction that moves a chunk of due tasks to their customers' lines.
func (l *leaser) newSort() *pgx.Batch {
	l.rewind()
	batch := l.store.newBatch(cachedPlans)
	batch.Queue(sortIntoLines, l.shard, l.queue, l.reached.Add(-leaseOverlap), sortChunk, latestTrueTime()).Query(func(rows pgx.Rows) error {
		moved, err := pgx.CollectRows(rows, pgx.RowTo[time.Time])
		if l.sorted = len(moved) < sortChunk; len(moved) > 0 {
			l.reached = slices.MaxFunc(moved, time.Time.Compare)
		}
		return err
	})
	return batch
}

// rewind goes back to the front of the common line if it is time to, and reports whether it did.
func (l *leaser) rewind() bool {
	due := time.Since(l.rewound) > rewindEvery
	if due {
		l.reached, l.rewound = time.Time{}, time.Now()
	}
	return due
}

// send ends the batch with a lease. The statement's last columns are scanned into extra.
func (l *leaser) send(ctx context.Context, batch *pgx.Batch, r *leaseRequest, sql string, start any, extra ...any) error {
	var leased []domain.Task
	targets := func(t *domain.Task) []any { return append(append(tasks.targets(t), &t.Tries), extra...) }
	each(batch, targets, appendTo(&leased), sql, l.shard, l.queue, start, r.limit-len(r.leased), latestTrueTime(), r.length, r.despitePause)
	if !r.despitePause {
		each(batch, scalar, func(paused bool) { r.paused = paused }, `SELECT is_paused($1)`, l.queue)
	}
	err := l.store.send(ctx, batch)
	if err == nil {
		r.leased = append(r.leased, leased...)
	}
	return err
}
