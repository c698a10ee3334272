package upgradetest

import (
	"testing"

	"github.com/sendonce/sendonce/internal/apptest"
)

func TestWhatTheReleasedVersionStoredIsWholeOnSeveralShards(t *testing.T) {
	wantWholeOn(t, apptest.Layout{Shards: 4})
}

func wantWholeOn(t *testing.T, layout apptest.Layout) {
	t.Parallel()
	t.Run("reads, keys and webhooks", func(t *testing.T) {
		u := upgradeTo(t, layout, 0, noWorkers)
		u.wantReadsAsRecorded(t)
		u.wantKeysToReplay(t)
		u.wantNothingMovedBy(u.redeliverWebhooks)
	})
	t.Run("work in flight", func(t *testing.T) { upgradeTo(t, layout, 0).wantWorkToFinish(t) })
	t.Run("the feed", func(t *testing.T) { upgradeTo(t, layout, 0).wantFeedToCarryOn(t) })
}
