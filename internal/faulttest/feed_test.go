package faulttest

import (
	"slices"
	"testing"
)

// reader follows the feed a page at a time, and keeps the transfers that it hears of.
type reader struct {
	cursor string
	heard  []string
}

func (r *reader) catchUp(api *instance) {
	for {
		page := api.get("/v1/events?limit=1&cursor="+r.cursor, "")
		if len(page.Data) == 0 {
			return
		}
		r.cursor = page.NextCursor
		if event := page.Data[0]; event.Type == "transfer.pending" {
			r.heard = append(r.heard, event.Data.ID)
		}
	}
}

func TestTheFeedGivesEachEventOnceWhateverTheCommitOrderAndAcrossARestore(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	api := s.serve(apiOnly)
	api.open("alice", "bob")

	// Alice's transaction writes its event, and then waits at COMMIT.
	s.exec(`CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS
			$$ BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER linger AFTER INSERT ON commit_events DEFERRABLE INITIALLY DEFERRED
			FOR EACH ROW WHEN ('alice' = ANY (NEW.customer_id)) EXECUTE FUNCTION linger()`)
	release := s.session(`SELECT pg_advisory_lock(1)`)
	slow := make(chan answer, 1)
	go func() { slow <- api.send("alice", "starts first") }()
	eventually(t, "alice's commit waits", func() bool { return s.backends(`wait_event = 'advisory' AND query = 'COMMIT'`) > 0 })

	var r reader
	want := []string{api.send("bob", "commits first").ID}
	expect := func(r *reader, when string) {
		t.Helper()
		if r.catchUp(api); !slices.Equal(r.heard, want) {
			t.Errorf("%s the feed has given %v, want %v", when, r.heard, want)
		}
	}
	expect(&r, "between the commits")
	release()
	want = append(want, (<-slow).ID)
	expect(&r, "after both commits")

	want = append(want, api.send("bob", "unread at the dump").ID)
	api.stop()
	s.backUp()()
	api = s.serve(apiOnly)
	want = append(want, api.send("bob", "after the restore").ID)
	expect(&r, "from the old cursor")
	expect(&reader{}, "from the start")
	api.expectDebits("alice", 1)
	api.expectDebits("bob", 3)
}
