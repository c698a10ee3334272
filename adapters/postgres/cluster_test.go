//go:build citus

package postgres

import (
	"testing"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/pgtest"
)

// A move would leave the customer's lock behind, and another instance could then spend the same balance.
func TestAShardCannotMoveWhileOneOfItsCustomersIsBeingDecided(t *testing.T) {
	url := pgtest.NewCitusDatabase(t)[0]
	if _, err := Migrate(t.Context(), url, func(string) {}); err != nil {
		t.Fatal(err)
	}
	if err := Distribute(t.Context(), url, Distribution{Shards: 2, Progress: func(string) {}}); err != nil {
		t.Fatal(err)
	}
	b := openBank(t, url)
	b.open("alice")
	mover := b.session(`SET lock_timeout = '200ms'`)
	move := func() error {
		_, err := mover.Exec(t.Context(), `SELECT citus_move_shard_placement(shardid, here.nodeid, there.nodeid, 'block_writes')
			FROM pg_dist_placement JOIN pg_dist_node here USING (groupid), pg_dist_node there
			WHERE shardid = get_shard_id_for_distribution_column('shards', $1::smallint) AND there.groupid NOT IN (0, here.groupid)`, b.shards.of("alice"))
		return err
	}

	send, during := sendOrder("alice", "k", 100), error(nil)
	decide := send.Decide
	send.Decide = func(s *domain.Snapshot) (domain.Decision, error) {
		during = move()
		return decide(s)
	}
	b.must(send)
	if sqlState(during) != lockNotAvailable {
		t.Errorf("a move during the decision gave %v", during)
	}
	b.exec(mover, `RESET lock_timeout`)
	if err := move(); err != nil {
		t.Fatal(err)
	}
	if b.must(sendOrder("alice", "after", 100)); b.available("alice") != 800 {
		t.Errorf("alice has %d, want 800", b.available("alice"))
	}
}
