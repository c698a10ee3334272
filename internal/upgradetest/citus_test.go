//go:build citus

package upgradetest

import (
	"testing"

	"github.com/sendonce/sendonce/internal/apptest"
)

func TestWhatTheReleasedVersionStoredIsWholeOnCitus(t *testing.T) {
	wantWholeOn(t, apptest.Layout{Shards: 4, Citus: true})
}
