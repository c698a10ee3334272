package domain_test

import (
	"testing"

	"github.com/sendonce/sendonce/domain"
)

func TestRedactHidesAccountNumbersButNotCodes(t *testing.T) {
	equal(t, "redacted", domain.Redact("no account 0123 456 789 at 090286"), "no account ••••6789 at 090286")
}
