package provider_test

import (
	"testing"

	"github.com/sendonce/sendonce/adapters/provider"
)

func TestBaseURLNeverExposesCredentials(t *testing.T) {
	for setting, want := range map[string]string{
		"https://api.example.com/v1/\r\n": "https://api.example.com/v1",
		"http://127.0.0.1:8000":           "http://127.0.0.1:8000",
		"http://[::1]:8000":               "http://[::1]:8000",
		"http://localhost":                "http://localhost",
		"http://api.example.com":          "",
		"http://localhost.example.com":    "",
		"https://me:secret@example.com":   "",
		"https://example.com?a=b":         "",
		"ftp://localhost":                 "",
		"api.example.com":                 "",
	} {
		if got, err := provider.BaseURL(setting); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v; want %q", setting, got, err, want)
		}
	}
}
