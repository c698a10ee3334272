package postgres

import (
	"testing"

	"github.com/sendonce/sendonce/ports"
)

func TestACursorFromBeforeARestoreMissesNothingAfterIt(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.open("alice", "bob")
	before, err := b.Events(t.Context(), ports.PageRequest{Limit: 100})
	if err != nil || len(before.Items) != 4 {
		t.Fatalf("read %v, %v", before.Items, err)
	}
	b.session(`DELETE FROM feed`)
	b.must(sendOrder("alice", "k", 100))
	after, err := b.Events(t.Context(), ports.PageRequest{After: *before.Next, Limit: 100})
	if err != nil || len(after.Items) != 1 || after.Items[0].Type != "transfer.pending" {
		t.Errorf("read %v, %v", after.Items, err)
	}
}
