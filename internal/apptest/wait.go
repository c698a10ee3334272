package apptest

import (
	"sync"
	"testing"
	"time"
)

// Patience bounds every wait. It is long, so that a loaded machine fails nothing.
const Patience = 2 * time.Minute

// Await polls, less often as time passes, until the condition holds.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 5 * time.Millisecond; !holds(); pause = min(2*pause, 200*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}

// Together makes n calls at one moment and returns their results. It ends the test if that has failed.
func Together[R any](t testing.TB, n int, call func(i int) R) []R {
	t.Helper()
	results := make([]R, n)
	start := make(chan struct{})
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() {
			<-start
			results[i] = call(i)
		})
	}
	close(start)
	if calls.Wait(); t.Failed() {
		t.FailNow()
	}
	return results
}
