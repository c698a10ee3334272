package domain_test

import (
	"flag"
	"os"
	"testing"
)

// TestMain fixes the seed, so that every run tries the same cases. Pass -rapid.seed=0 for new ones.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}
