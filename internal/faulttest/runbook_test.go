//go:build unix

package faulttest

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// runbook runs the shell blocks of docs/restore.md as they are written.
type runbook struct {
	*site
	api    *instance
	blocks map[string]string
	dir    string
}

func openRunbook(s *site) *runbook {
	page, err := os.ReadFile("../../docs/restore.md")
	check(s.t, err)
	r := &runbook{site: s, blocks: map[string]string{}, dir: s.t.TempDir()}
	for section := range strings.SplitSeq(string(page), "\n## ") {
		step, _, _ := strings.Cut(section, ".")
		for n, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
			r.blocks[fmt.Sprintf("%s%c", step, 'a'+n)] = block[1]
		}
	}
	check(s.t, os.Symlink(s.Binary, filepath.Join(r.dir, "sendonce")))
	return r
}

// run runs a block such as 6b, the second of step 6, and expects its exit code and some words in its output.
func (r *runbook) run(block string, exit int, words string, variables ...string) string {
	r.t.Helper()
	now := time.Now().UTC()
	shell := exec.CommandContext(r.t.Context(), "sh", "-euc", r.blocks[block])
	shell.Dir = r.dir
	shell.Env = append([]string{
		"PATH=" + r.dir + ":" + os.Getenv("PATH"), "GORACE=" + os.Getenv("GORACE"), "SENDONCE_DATABASE_URL=" + r.DatabaseURL,
		"KEY=" + r.key, "PROVIDER=" + r.bank.name, "INCIDENT=drill",
		"FROM=" + now.AddDate(0, 0, -1).Format(time.DateOnly), "TO=" + now.Format(time.DateOnly),
	}, variables...)
	for name, value := range r.bank.settings {
		shell.Env = append(shell.Env, name+"="+value)
	}
	if r.api != nil {
		shell.Env = append(shell.Env, "API="+r.api.URL())
	}
	output, err := shell.CombinedOutput()
	text := strings.Join(strings.Fields(string(output)), " ")
	if r.blocks[block] == "" || shell.ProcessState.ExitCode() != exit || !strings.Contains(text, words) {
		r.t.Fatalf("step %s: %v, want exit %d and %q:\n%s\n%s", block, err, exit, words, r.blocks[block], output)
	}
	return text
}

// request is a line of the backend's own records.
type request struct{ path, key, body string }

func (r *runbook) repeat(q request) {
	r.t.Helper()
	r.run("5a", 0, `"id"`, "CUSTOMER=alice", "REQUEST_PATH="+q.path, "REQUEST_KEY="+q.key, "REQUEST_BODY="+q.body)
}

func TestTheRestoreRunbookLeadsToNoSecondPayout(t *testing.T) {
	withEachBank(t, func(t *testing.T, s *site) {
		// The backup has three transfers pending. Afterwards one is cancelled, two are paid,
		// and a deposit and a fourth transfer come that the backup knows nothing of.
		api := s.serve(apiOnly)
		api.open("alice")
		paid, cancelled, mistaken := api.send("alice", "paid").ID, api.send("alice", "cancelled").ID, api.send("alice", "mistaken").ID
		restore := s.backUp()
		records := []request{
			{path: "/v1/transfers", key: "paid", body: sendBody},
			{path: "/v1/transfers/" + cancelled + "/cancel", key: "cancel"},
			{path: "/v1/deposits", key: "deposit", body: fmt.Sprintf(`{"amountMinor":%d,"currency":"NGN","reference":"lost"}`, price)},
			{path: "/v1/transfers", key: "lost", body: sendBody},
		}
		api.post(http.StatusOK, records[1].path, "alice", records[1].key, "")
		api.post(http.StatusCreated, records[2].path, "alice", records[2].key, records[2].body)
		lost := api.send("alice", "lost").ID
		api.stop()
		api = s.serve()
		api.expectPaidOnce(paid, mistaken, lost)
		const netDebits = 2
		api.expectDebits("alice", netDebits)

		api.stop()
		restore()
		r := openRunbook(s)
		r.run("2a", 0, "The books are sound.")
		r.api = s.serve(apiOnly)
		r.run("3a", 0, `"paused":true`)
		r.run("4a", 1, "only theirs 1 amount differs 0 status differs 2 duplicate 0")
		for _, record := range records {
			r.repeat(record)
		}
		r.run("4a", 1, "only theirs 0 amount differs 0 status differs 3 duplicate 0")
		// This is the mistake that the page warns of.
		r.api.post(http.StatusOK, "/v1/transfers/"+mistaken+"/cancel", "alice", "mistake", "")

		r.api.stop()
		r.api = s.serve()
		r.run("6a", 0, `"paused":false`)
		eventually(t, "nothing is pending", func() bool { return strings.Contains(r.run("6b", 0, `"data"`), `"data":[]`) })
		r.api.expectPaidOnce(paid, lost)

		r.run("7a", 1, "matched 2 only ours 0 only theirs 0 amount differs 0 status differs 1 duplicate 0")
		cases := r.api.get("/v1/cases", "")
		if len(cases.Data) != 1 || !strings.Contains(cases.text, mistaken) {
			t.Fatalf("want one case, about the mistake; got %s", cases)
		}
		r.api.post(http.StatusOK, "/v1/cases/"+cases.Data[0].ID+"/resolve", "", "cure", `{"action":"reclaim","reason":"paid before the restore"}`)

		r.api.expectDebits("alice", netDebits)
		if len(s.bank.made(mistaken)) != 1 || len(s.bank.made(cancelled)) != 0 {
			t.Errorf("the bank paid %v for the mistaken cancellation, and %v for the true one", s.bank.made(mistaken), s.bank.made(cancelled))
		}
	})
}
