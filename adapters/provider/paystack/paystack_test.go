package paystack_test

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/sendonce/sendonce/adapters/provider/paystack"
	"github.com/sendonce/sendonce/ports"
)

func TestSettingsGiveASafeRateOrNameTheFault(t *testing.T) {
	for _, c := range []struct {
		flags []string
		rate  float64
		fault string
	}{
		{flags: []string{"--secret-key=sk_live_x\r\n"}, rate: 8},
		{flags: []string{"--secret-key=sk_test_x"}, rate: 1.5},
		{flags: []string{"--secret-key=sk_test_x", "--base-url=http://127.0.0.1:1"}, rate: 0},
		{flags: []string{"--secret-key=sk_live_x", "--calls-per-second=0"}, rate: 0},
		{flags: []string{"--secret-key=sk_live_x", "--calls-per-second=-1"}, fault: "calls per second"},
		{flags: []string{"--secret-key=sk_live_x", "--base-url=http://paystack.example"}, fault: "https"},
		{flags: []string{"--secret-key=pk_live_x"}, fault: "public key"},
		{flags: []string{`--secret-key="sk_live_x"`}, fault: "quote"},
		{fault: "required"},
	} {
		var settings paystack.Settings
		if _, err := kong.Must(&settings).Parse(c.flags); err != nil {
			t.Fatal(err)
		}
		adapter, err := settings.Open()
		switch {
		case (err != nil) != (c.fault != ""), err != nil && !strings.Contains(err.Error(), c.fault):
			t.Errorf("%q gave error %v, want %q", c.flags, err, c.fault)
		case err == nil && adapter.(ports.PayoutProvider).Terms().CallsPerSecond != c.rate:
			t.Errorf("%q gave %+v, want %v calls a second", c.flags, adapter.(ports.PayoutProvider).Terms(), c.rate)
		}
	}
}
