package providertest

import (
	"testing"
	"time"
)

// Check runs one check by name, and returns its complaints.
func Check(t *testing.T, name string, rig Rig) error {
	for _, c := range checks() {
		if c.name == name {
			return c.against(rig)
		}
	}
	t.Fatalf("there is no check %s", name)
	return nil
}

// ShortenPatience spares a test the whole wait for an adapter that hangs.
func ShortenPatience(t *testing.T) {
	usual := patience
	patience = 200 * time.Millisecond
	t.Cleanup(func() { patience = usual })
}
