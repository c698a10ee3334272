package rules_test

import (
	"github.com/sendonce/sendonce/cmd/wiring"
	"github.com/sendonce/sendonce/examples/rules"
)

// This is the whole main function of a binary that has the rule.
func ExampleReviewLargePayouts() {
	wiring.Main(wiring.WithRule(rules.ReviewLargePayouts))
}
