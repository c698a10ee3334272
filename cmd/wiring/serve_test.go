package wiring

import (
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap/zaptest"
)

func TestTheLogIsWrittenSoonAndNeverWaitsForTheDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var file zaptest.Buffer
		out := bufferLog(&file)
		_, _ = out.Write([]byte("first\n"))
		time.Sleep(100 * time.Millisecond)
		synctest.Wait()
		soon := file.String()
		_, _ = out.Write([]byte("last\n"))
		if err := out.Stop(); err != nil || soon != "first\n" || file.String() != "first\nlast\n" || file.Called() {
			t.Errorf("the file had %q soon and %q after the stop; synced: %t; error: %v", soon, file.String(), file.Called(), err)
		}
	})
}
