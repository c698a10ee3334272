package faulttest

import "testing"

func TestARetryAfterARestoreHasTheSameReferenceAndNoSecondPayout(t *testing.T) {
	withEachBank(t, func(t *testing.T, s *site) {
		api := s.serve()
		api.open("alice")
		restore := s.backUp()
		first := api.send("alice", "k")
		api.expectPaidOnce(first.ID)
		api.stop()

		restore()
		api = s.serve()
		api.expectDebits("alice", 0)
		if retry := api.send("alice", "k"); retry.ID != first.ID || retry.replayed() {
			t.Errorf("the retry gives %s, want %s afresh", retry, first.ID)
		}
		api.expectPaidOnce(first.ID)
		api.expectDebits("alice", 1)
	})
}
