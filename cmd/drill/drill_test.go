//go:build cluster && unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// runDrill builds the drill with some files replaced, runs it, and returns its report and exit code.
func runDrill(t *testing.T, replace map[string]string, args ...string) (string, int) {
	t.Helper()
	dir := t.TempDir()
	binary, overlay := filepath.Join(dir, "drill"), filepath.Join(dir, "overlay.json")
	replacements, err := json.Marshal(object{"Replace": replace})
	must(t, err)
	must(t, os.WriteFile(overlay, replacements, 0o600))
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlay, "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Env = append(os.Environ(), "TMPDIR="+dir)
	cmd.Stderr = t.Output()
	report, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	t.Log(string(report))
	return string(report), cmd.ProcessState.ExitCode()
}

// expectSound runs the drill, and wants no violation and a line of the report like each pattern.
func expectSound(t *testing.T, patterns []string, args ...string) {
	t.Helper()
	report, code := runDrill(t, nil, args...)
	if code != 0 {
		t.Errorf("the drill exited with %d", code)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(`(?m)^` + pattern).MatchString(report) {
			t.Errorf("the report has no line like %q", pattern)
		}
	}
}

func TestNoFaultBreaksAPromise(t *testing.T) {
	t.Parallel()
	wanted := []string{
		`paid +\d{4} +\d{4}`, `failed +[1-9]`, `returned +[1-9]`, `Histories checked for linearizability: [1-9]`,
		`deposit .*dwindling`, `refund .*not_refundable`, `abandon after a restore`, `cancel after a restore`,
	}
	for _, act := range []string{
		"approve override", "approve reversal", "assign", "batch", "card authorization", "collection",
		"conversion", "move to the second bank", "release", "repeat after a restore",
	} {
		wanted = append(wanted, act+`  .*done`)
	}
	for _, name := range faultNames(options{}.kinds()) {
		wanted = append(wanted, name+` +1 `)
	}
	expectSound(t, wanted, "--sealed")
}

func TestReconciliationAloneBooksEveryReturnAndDeposit(t *testing.T) {
	t.Parallel()
	wanted := []string{`returned +[1-9]`, `deposit .*dwindling`, `missed_deposit `}
	expectSound(t, wanted, "--no-webhooks", "--only=kill,failing-bank", "--faults=4", "--sends=2000")
}

// bug is a file of testdata that takes the place of one method, which it can call as "honest".
type bug struct {
	name, file, method string
	breaks             promise
}

// plant adds the bug to an overlay.
func (b bug) plant(t *testing.T, replace map[string]string) {
	t.Helper()
	source, err := os.ReadFile(b.file)
	must(t, err)
	renamed := filepath.Join(t.TempDir(), "renamed.go")
	must(t, os.WriteFile(renamed, []byte(strings.Replace(string(source), ") "+b.method+"(", ") honest(", 1)), 0o600))
	replace[b.file], replace[filepath.Join(filepath.Dir(b.file), "planted.go")] = renamed, "testdata/"+b.name+".go"
}

// Bugs share a build only where neither can break the other's promise.
func TestTheDrillCatchesPlantedBugs(t *testing.T) {
	t.Parallel()
	builds := []struct {
		faults string
		bugs   []bug
	}{
		{faults: "lost-acks", bugs: []bug{{name: "fresh_reference", file: "adapter.go", method: "Send", breaks: paidOnce}}},
		{faults: "lost-acks", bugs: []bug{{name: "hasty_resend", file: "adapter.go", method: "Terms", breaks: paidOnce}}},
		{faults: "slow-bank", bugs: []bug{{name: "refund_on_timeout", file: "adapter.go", method: "Send", breaks: paidOrRefunded}}},
		{faults: "cut-before-commit", bugs: []bug{
			{name: "answer_before_commit", file: "../../adapters/postgres/unitofwork.go", method: "Do", breaks: acknowledgedKept},
		}},
		{faults: "clock-ahead,lost-acks", bugs: []bug{
			{name: "weak_refund", file: "../../domain/review/resolve.go", method: "end", breaks: paidOrRefunded},
		}},
		{faults: "repeated-webhooks", bugs: []bug{
			{name: "ignored_reversal", file: "../../domain/moneyin/arrival.go", method: "Decide", breaks: moneyConserved},
			{name: "unchecked_amount", file: "../../domain/cards/authorize.go", method: "cover", breaks: cardsCovered},
		}},
	}
	for _, build := range builds {
		t.Run(build.bugs[0].name, func(t *testing.T) {
			t.Parallel()
			replace := map[string]string{}
			for _, b := range build.bugs {
				b.plant(t, replace)
			}
			report, code := runDrill(t, replace, "--only", build.faults, "--faults=8", "--sends=3000", "--patience=3s")
			for _, b := range build.bugs {
				if want := fmt.Sprint("VIOLATED  ", b.breaks); code != exitViolation || !strings.Contains(report, want) {
					t.Errorf("with %s the drill exited with %d; want %d and %q", b.name, code, exitViolation, want)
				}
			}
		})
	}
}
