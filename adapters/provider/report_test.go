package provider_test

import (
	"testing"
	"time"

	"github.com/sendonce/sendonce/adapters/provider"
)

func TestRetryAfterIsBetweenNothingAndAnHour(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"7": 7 * time.Second, " 0.5": time.Second / 2, "1e300": time.Hour, "Fri, 01 Jan 2999 00:00:00 GMT": time.Hour,
		"": 0, "-3": 0, "NaN": 0, "soon": 0, "Mon, 01 Jan 2001 00:00:00 GMT": 0,
	} {
		if got := provider.RetryAfter(value); got != want {
			t.Errorf("%q gave %v, want %v", value, got, want)
		}
	}
}
