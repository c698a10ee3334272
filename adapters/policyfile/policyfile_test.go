package policyfile_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/sendonce/sendonce/adapters/policyfile"
	"github.com/sendonce/sendonce/domain"
)

const (
	unlimited = "tiers: {standard: {\"*\": {}}}\n"
	usd       = "tiers:\n  standard:\n    USD:\n      "
	whole     = `# Every member.
tiers:
  standard:
    USD: {perSendMinor: 1000, dailyMinor: 2, monthlyMinor: 3, dailyCount: 4}
    "*": {}
  1: {}
fees:
  NGN: {fixedMinor: 5, basisPoints: 10000, capMinor: 7}
walletFees:
  USD: {fixedMinor: 8, basisPoints: 0}
blocked:
  names:
    # A comment between entries.
    - José Roe
    - No
  destinations: [0123456701, 0089, 1e3]
dispatchDelay: 1m30s
`
)

func load(t *testing.T, text string) (*domain.Policy, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return policyfile.Load(path)
}

func TestAFileMeansTheSameHoweverItIsSaved(t *testing.T) {
	want := &domain.Policy{
		Tiers: map[domain.Tier]map[domain.Currency]domain.Limits{
			"standard": {"USD": {PerSendMinor: 1000, DailyMinor: 2, MonthlyMinor: 3, DailyCount: 4}, "*": {}},
			"1":        {},
		},
		Fees:          map[domain.Currency]domain.Fee{"NGN": {FixedMinor: 5, BasisPoints: 10000, CapMinor: 7}},
		WalletFees:    map[domain.Currency]domain.Fee{"USD": {FixedMinor: 8}},
		Blocked:       domain.NewBlockList([]string{"José Roe", "No"}, []string{"0123456701", "0089", "1e3"}),
		DispatchDelay: 90 * time.Second,
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(whole)
	for name, text := range map[string]string{
		"clean":            whole,
		"byte order mark":  "\ufeff" + whole,
		"CRLF":             strings.ReplaceAll(whole, "\n", "\r\n"),
		"no-break spaces":  strings.ReplaceAll(whole, ": ", ":\u00a0"),
		"UTF-16":           utf16,
		"lower case":       strings.ReplaceAll(whole, "USD", "usd"),
		"underscores":      strings.Replace(whole, "1000,", "1_000,", 1),
		"quoted number":    strings.Replace(whole, "1000,", `"1000",`, 1),
		"document markers": "%YAML 1.2\n---\n" + whole + "...\n",
	} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAMistakeIsNamedWithItsFileAndLine(t *testing.T) {
	for _, c := range []struct {
		name, text string
		line       int
		says       string
	}{
		{name: "empty file", text: "", line: 1, says: "tiers is required"},
		{name: "no tiers", text: "dispatchDelay: 1s\n", line: 1, says: "tiers is required"},
		{name: "empty tiers", text: "\ntiers: {}\n", line: 2, says: "nobody could send"},
		{name: "empty tier", text: "tiers:\n  standard:\n", line: 2, says: "is empty"},
		{name: "tier name", text: "tiers:\n  é: {}\n", line: 2, says: "printable ASCII"},
		{name: "unknown member", text: unlimited + "fee: {}\n", line: 2, says: `"fee" is unknown`},
		{name: "misspelt limit", text: usd + "dailyminor: 5\n", line: 4, says: "can have dailyCount, dailyMinor"},
		{name: "repeated member", text: usd + "dailyMinor: 5\n      dailyMinor: 6\n", line: 5, says: "already defined"},
		{name: "repeated in braces", text: usd + "{dailyMinor: 5, \"dailyMinor\": 6}\n", line: 4, says: "already defined"},
		{name: "repeated currency", text: usd + "dailyMinor: 5\n    usd: {}\n", line: 5, says: "is repeated"},
		{name: "bad currency", text: "tiers:\n  a:\n    ZZZ: {}\n", line: 3, says: "ISO 4217"},
		{name: "a fee for any currency", text: unlimited + "fees: {\"*\": {}}\n", line: 2, says: "ISO 4217"},
		{name: "bare star", text: "tiers:\n  a:\n    *: {}\n", line: 3, says: "in quotes"},
		{name: "limits left blank", text: usd + "\n", line: 3, says: "is empty"},
		{name: "limit left blank", text: usd + "dailyMinor:\n", line: 4, says: "whole number"},
		{name: "zero limit", text: usd + "dailyCount: 0\n", line: 4, says: "cannot be 0"},
		{name: "negative", text: usd + "dailyMinor: -5\n", line: 4, says: `is "-5"`},
		{name: "fraction", text: usd + "dailyMinor: 25.00\n", line: 4, says: `is "25.00"`},
		{name: "exponent", text: usd + "dailyMinor: 1e3\n", line: 4, says: `is "1e3"`},
		{name: "octal", text: usd + "dailyMinor: 0100\n", line: 4, says: `is "0100"`},
		{name: "comma", text: usd + "dailyMinor: 1,000\n", line: 4, says: `is "1,000"`},
		{name: "comma in braces", text: usd + "{dailyMinor: 1,000}\n", line: 4, says: `"000" is unknown`},
		{name: "too large", text: usd + "dailyMinor: 9007199254740992\n", line: 4, says: "at most 9007199254740991"},
		{name: "far too large", text: usd + "dailyMinor: 99999999999999999999999\n", line: 4, says: "at most"},
		{name: "rate", text: unlimited + "fees: {USD: {basisPoints: 10001}}\n", line: 2, says: "at most 10000"},
		{name: "zero cap", text: unlimited + "fees: {USD: {capMinor: 0}}\n", line: 2, says: "cannot be 0"},
		{name: "low cap", text: unlimited + "fees: {USD: {fixedMinor: 2, capMinor: 1}}\n", line: 2, says: "below its fixedMinor"},
		{name: "delay without a unit", text: unlimited + "dispatchDelay: 30\n", line: 2, says: "such as 30s"},
		{name: "negative delay", text: unlimited + "dispatchDelay: -1s\n", line: 2, says: "from 0s to 24h"},
		{name: "not a list", text: unlimited + "blocked:\n  names: Jo Roe\n", line: 3, says: "must be a list"},
		{name: "blank entry", text: unlimited + "blocked:\n  names:\n    - \"?\"\n", line: 4, says: "block nobody"},
		{name: "entries run together", text: unlimited + "blocked:\n  names:\n    - Jo\n      - Al\n", line: 5, says: "several lines"},
		{name: "anchor", text: "tiers:\n  a: &a {}\n  b: *a\n", line: 2, says: "anchor"},
		{name: "second document", text: unlimited + "---\nfees: {}\n", line: 3, says: "second YAML document"},
		{name: "after an empty document", text: unlimited + "---\n---\nfees: {}\n", line: 4, says: "second YAML document"},
		{name: "tab", text: "tiers:\n\tstandard: {}\n", line: 2, says: "not valid YAML"},
		{name: "Latin-1", text: unlimited + "blocked: {names: [Jos\xe9]}\n", line: 2, says: "save the file as UTF-8"},
		{name: "after CRLF comments", text: "# a\r\n# b\r\n\r\ntiers: 5\r\n", line: 4, says: "name: value"},
	} {
		policy, err := load(t, c.text)
		if text := fmt.Sprint(err); policy != nil || !strings.Contains(text, fmt.Sprintf("policy.yaml:%d: ", c.line)) || !strings.Contains(text, c.says) {
			t.Errorf("%s: got %v, want line %d and %q", c.name, err, c.line, c.says)
		}
	}
}

func TestAMissingOrHugeFileIsRefused(t *testing.T) {
	if _, err := policyfile.Load(filepath.Join(t.TempDir(), "none")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing: %v", err)
	}
	if _, err := load(t, unlimited+strings.Repeat("#\n", 2<<20)); !strings.Contains(fmt.Sprint(err), "at most 4 MiB") {
		t.Errorf("huge: %v", err)
	}
}

func TestTheExampleChargesOnlyNairaAndLetsTheDefaultTierSend(t *testing.T) {
	policy := policyfile.Example()
	for currency, fee := range map[domain.Currency]int64{"USD": 0, "NGN": 1500, "EUR": 0} {
		err := policy.Admit(domain.DefaultTier, domain.Usage{}, domain.Money{Minor: 100_000, Currency: currency})
		if got := policy.Fees[currency].On(100_000); got != fee || err != nil {
			t.Errorf("%s: fee %d, %v", currency, got, err)
		}
	}
}
