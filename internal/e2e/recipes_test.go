package e2e_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/sendonce/sendonce/internal/apptest"
)

func TestEachRecipeRunsAsWrittenAndMovesNothingASecondTime(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/clients.md")
	equal(t, "error", err, nil)
	script := func(section string) string {
		return regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(section)[1]
	}
	type wallet struct{ customer, currency string }
	want := map[string]struct {
		errors   []string
		balances map[wallet]int64
	}{
		"A standing order": {balances: map[wallet]int64{{"alice", "USD"}: 7000}},
		"A split payment":  {balances: map[wallet]int64{{"alice", "USD"}: 9000, {"seller", "USD"}: 900, {"platform", "USD"}: 100}},
		"Escrow": {
			errors:   []string{"idempotency_key_reused"},
			balances: map[wallet]int64{{"alice", "USD"}: 5000, {"escrow-7", "USD"}: 0, {"builder", "USD"}: 5000},
		},
		"Opening balances": {balances: map[wallet]int64{{"ngozi", "USD"}: 125_000, {"ngozi", "NGN"}: 9_000_000, {"tunde", "USD"}: 4300}},
	}
	_, recipes, _ := strings.Cut(string(page), "\n## Recipes")
	sections := strings.Split(recipes, "\n### ")
	equal(t, "recipes", len(sections)-1, len(want))

	for _, section := range sections[1:] {
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			api := apptest.Serve(t)
			api.Customer("alice", "USD", 10_000)
			equal(t, "the recipe has balances to check", len(want[title].balances) > 0, true)
			for range 2 {
				shell := exec.CommandContext(t.Context(), "sh", "-euc", script(sections[0])+script(section))
				shell.Env = []string{"PATH=" + os.Getenv("PATH"), "API_URL=" + api.URL, "API_KEY=" + api.Installation.Secret}
				output, err := shell.CombinedOutput()
				equal(t, "the error after "+string(output), err, nil)
				var codes []string
				for _, match := range regexp.MustCompile(`"error":"(\w+)"`).FindAllStringSubmatch(string(output), -1) {
					codes = append(codes, match[1])
				}
				equal(t, "errors", codes, want[title].errors)
				for w, minor := range want[title].balances {
					apptest.Wallet{Client: api.In(t).For(w.customer), Customer: w.customer, Currency: w.currency}.WantBalance(minor)
				}
			}
		})
	}
}
