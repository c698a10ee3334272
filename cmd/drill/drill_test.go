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

func TestNoFaultBreaksAPromise(t *testing.T) {
	report, code := runDrill(t, nil)
	if code != 0 {
		t.Errorf("the drill exited with %d", code)
	}
	wanted := []string{`paid +\d{4} +\d{4}`, `failed +[1-9]`, `returned +[1-9]`, `Histories checked for linearizability: [1-9]`}
	for _, name := range faultNames() {
		wanted = append(wanted, name+` +1 `)
	}
	for _, line := range wanted {
		if !regexp.MustCompile(`(?m)^` + line).MatchString(report) {
			t.Errorf("the report has no line like %q", line)
		}
	}
}

// Each bug wraps one method, in a build that exists only for its test.
// They run in turn: on a crowded machine, look-ups come too late for a hasty resend to show.
func TestTheDrillCatchesAPlantedBug(t *testing.T) {
	bugs := []struct {
		name, file, method string
		fault              faultName
		breaks             promise
	}{
		{name: "fresh_reference", file: "adapter.go", method: "Send", fault: lostAcknowledgements, breaks: paidOnce},
		{name: "refund_on_timeout", file: "adapter.go", method: "Send", fault: slowBank, breaks: paidOrRefunded},
		{name: "hasty_resend", file: "adapter.go", method: "Terms", fault: lostAcknowledgements, breaks: paidOnce},
		{name: "answer_before_commit", file: "../../adapters/postgres/unitofwork.go", method: "Do", fault: cutBeforeCommit, breaks: acknowledgedKept},
	}
	for _, bug := range bugs {
		t.Run(bug.name, func(t *testing.T) {
			source, err := os.ReadFile(bug.file)
			must(t, err)
			renamed := filepath.Join(t.TempDir(), "renamed.go")
			source = []byte(strings.Replace(string(source), ") "+bug.method+"(", ") honest"+bug.method+"(", 1))
			must(t, os.WriteFile(renamed, source, 0o600))
			replace := map[string]string{bug.file: renamed, filepath.Join(filepath.Dir(bug.file), "planted.go"): "testdata/" + bug.name + ".go"}

			report, code := runDrill(t, replace, "--only", string(bug.fault), "--faults=10", "--sends=3000", "--patience=8s")
			if want := fmt.Sprint("VIOLATED  ", bug.breaks); code != exitViolation || !strings.Contains(report, want) {
				t.Errorf("the drill exited with %d; want %d and %q", code, exitViolation, want)
			}
		})
	}
}
