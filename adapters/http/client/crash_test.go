package client_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/sendonce/sendonce/adapters/http/client"
	"github.com/sendonce/sendonce/adapters/http/client/api"
	"github.com/sendonce/sendonce/internal/apptest"
)

const playApp = "play-app"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == playApp {
		app(os.Args[2], os.Args[3], os.Args[4], os.Args[5] == "tap")
		return
	}
	os.Exit(apptest.Main(m))
}

func usd(minor int64) api.SendRequest {
	return api.SendRequest{RecipientID: "r1", AmountMinor: minor, Currency: "USD"}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// app is the client process. It confirms a send if the user taps, finishes what is saved, and prints each transfer's id.
func app(url, secret, dir string, tap bool) {
	ctx := context.Background()
	c := must(client.New(client.Config{URL: url, Credential: client.Bearer(secret), Store: must(client.NewFileStore(dir))}))
	if tap {
		must(c.Confirm(ctx, "alice", usd(2500)))
	}
	for _, send := range must(c.Unsettled(ctx)) {
		fmt.Println(must(c.Send(ctx, send)).ID)
	}
}

func TestAKilledClientFinishesTheSameTransferOnce(t *testing.T) {
	for _, c := range []struct {
		name string
		// committed is how many transfers the server has made when the client dies.
		committed int
	}{
		{name: "killed before the server hears of it", committed: 0},
		{name: "killed after the server commits", committed: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			service, dir := apptest.Serve(t), t.TempDir()
			alice := service.Customer("alice", "USD", 10_000)
			forward := httputil.NewSingleHostReverseProxy(must(url.Parse(service.URL)))
			start := func(url, action string) (*exec.Cmd, *bytes.Buffer) {
				process := exec.CommandContext(t.Context(), must(os.Executable()), playApp, url, service.Installation.Secret, dir, action)
				var printed bytes.Buffer
				process.Stdout, process.Stderr = &printed, os.Stderr
				if err := process.Start(); err != nil {
					t.Fatal(err)
				}
				return process, &printed
			}

			// The network keeps the request, or the answer, until the client is dead.
			keys, dead := make(chan string, 100), make(chan struct{})
			network := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				if c.committed > 0 {
					forward.ServeHTTP(httptest.NewRecorder(), r)
				}
				keys <- r.Header.Get("Idempotency-Key")
				<-dead
			}))
			defer network.Close()
			defer close(dead)
			first, printed := start(network.URL, "tap")
			apptest.Await(t, "the client is mid-send", func() bool { return len(keys) > 0 })
			if err := first.Process.Kill(); err != nil || first.Wait() == nil || printed.Len() > 0 {
				t.Fatalf("the client was not killed mid-send: %v, printed %q", err, printed)
			}
			if made := alice.All("/v1/transfers"); len(made) != c.committed {
				t.Fatalf("%d transfers when the client died, want %d", len(made), c.committed)
			}

			restart := func() string {
				process, printed := start(service.URL, "wait")
				if err := process.Wait(); err != nil {
					t.Fatal(err)
				}
				return strings.TrimSpace(printed.String())
			}
			finished := restart()
			if again := restart(); again != "" {
				t.Errorf("a second restart still had %s to send", again)
			}
			made := alice.All("/v1/transfers?idempotencyKey=" + <-keys)
			if len(made) != 1 || made[0].ID() != finished {
				t.Fatalf("the restart finished %q, and the first process's key made %v", finished, made)
			}
			alice.AwaitStatus(finished, "paid")
			alice.WantBalance(7500)
		})
	}
}
