package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// address is where an event is stored: the nth of a commit's events in a shard.
type address struct {
	shard  shard
	commit int64
	n      int64
}

// eventID holds the event's time as well as its address, because a restored database can give out commit ids again.
func (a address) eventID(e domain.Event) string {
	id := fmt.Sprintf("evt_%d_%d_%x", a.commit, a.n, e.At.UnixMicro())
	if a.shard != 0 {
		id += fmt.Sprint("_", a.shard)
	}
	return id
}

// readFeed gives the addresses of the events after a place, from the commits that the given condition picks.
func readFeed(commits, ofEvents string) string {
	return `SELECT shard, commit_id, n, position
	FROM (SELECT * FROM feed WHERE position >= $1 ` + commits + ` ORDER BY position LIMIT $3::int + 1) f,
	LATERAL (SELECT n FROM unnest(customers) WITH ORDINALITY AS e (customer, n)
		WHERE n > CASE WHEN position = $1 THEN $2::int ELSE 0 END ` + ofEvents + ` ORDER BY n LIMIT $3) e
	ORDER BY position, n LIMIT $3`
}

var (
	readWholeFeed    = readFeed(``, ``)
	readCustomerFeed = readFeed(`AND customers @> ARRAY[$4::text]`, `AND customer = $4`)

	readEvents = `SELECT e.* FROM (SELECT commit, array_agg(nth) AS wanted FROM unnest($2::bigint[], $3::bigint[]) AS a (commit, nth) GROUP BY 1) c,
		LATERAL (SELECT ` + events.names + `, shard, commit_id, n FROM events WHERE shard = $1 AND commit_id = commit AND n = ANY (wanted) OFFSET 0) e`
)

// Events implements [ports.EventFeed].
func (s *Store) Events(ctx context.Context, customer domain.CustomerID, page ports.PageRequest) (ports.Page[domain.Event], error) {
	n, err := strconv.ParseUint(cmp.Or(page.After.Tie, "0"), 10, 31)
	if err != nil {
		return ports.Page[domain.Event]{}, ports.ErrBadCursor
	}
	if err := s.catchUp(ctx); err != nil {
		return ports.Page[domain.Event]{}, err
	}
	position := page.After.Rank
	targets := func(a *address) []any { return []any{&a.shard, &a.commit, &a.n, &position} }
	var addresses []address
	read := s.newBatch(freshPlans)
	if customer == domain.House {
		each(read, targets, appendTo(&addresses), readWholeFeed, position, n, page.Limit)
	} else {
		// The index of customers can be read only through a bitmap.
		read.Queue(`SET LOCAL enable_bitmapscan = on`)
		each(read, targets, appendTo(&addresses), readCustomerFeed, position, n, page.Limit, customer)
	}
	var found []domain.Event
	if err = s.send(ctx, read); err == nil && len(addresses) > 0 {
		n = uint64(addresses[len(addresses)-1].n)
		found, err = s.eventsAt(ctx, addresses, true)
	}
	return ports.Page[domain.Event]{Items: found, Next: &ports.Cursor{Rank: position, Tie: strconv.FormatUint(n, 10)}}, err
}

// eventsAt reads events in the order given. With forGood it waits for the standbys, so that a failover loses none that a reader was given.
func (s *Store) eventsAt(ctx context.Context, addresses []address, forGood bool) ([]domain.Event, error) {
	commits, places := map[shard][]int64{}, map[shard][]int64{}
	for _, a := range addresses {
		commits[a.shard], places[a.shard] = append(commits[a.shard], a.commit), append(places[a.shard], a.n)
	}
	stored := make(map[address]domain.Event, len(addresses))
	var at address
	targets := func(e *domain.Event) []any { return append(events.targets(e), &at.shard, &at.commit, &at.n) }
	batch := s.newBatch(cachedPlans)
	read := slices.Sorted(maps.Keys(commits))
	for _, one := range read {
		each(batch, targets, func(e domain.Event) { e.ID = at.eventID(e); stored[at] = e }, readEvents, one, commits[one], places[one])
	}
	if forGood {
		batch.Queue(awaitStandby)
		awaitStandbys(batch, read)
	}
	err := s.send(ctx, batch)
	found := make([]domain.Event, 0, len(addresses))
	for _, a := range addresses {
		// A worker's failover can lose a commit that was placed but never acknowledged.
		if e, kept := stored[a]; kept {
			found = append(found, e)
		}
	}
	return found, err
}

// Event implements [ports.EventFeed].
func (s *Store) Event(ctx context.Context, id string) (domain.Event, error) {
	var a address
	// An id in shard 0 ends before the shard.
	if parts, _ := fmt.Sscanf(id, "evt_%d_%d_%x_%d", &a.commit, &a.n, new(uint64), &a.shard); parts < 3 || !slices.Contains(s.shards, a.shard) {
		return domain.Event{}, domain.ErrNoEvent
	}
	found, err := s.eventsAt(ctx, []address{a}, false)
	if err != nil || len(found) == 0 || found[0].ID != id {
		return domain.Event{}, cmp.Or[error](err, domain.ErrNoEvent)
	}
	return found[0], nil
}
