//go:build linux

package rig_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sendonce/sendonce/internal/rig"
)

// The test binary stands in for sendonce when it is given this database.
const standIn = "stand-in"

func TestMain(m *testing.M) {
	if os.Getenv("SENDONCE_DATABASE_URL") != standIn {
		os.Exit(m.Run())
	}
	switch {
	case os.Args[1] == "keys":
		fmt.Fprintln(os.Stderr, "keep it safe")
		fmt.Println(strings.Join(os.Args[1:], " ") + os.Getenv("SENDONCE_ROUTES"))
	case os.Args[1] == "verify":
		fmt.Println("alice is 5 short")
		os.Exit(1)
	case os.Getenv("SENDONCE_ROUTES") == "":
		fmt.Fprintln(os.Stderr, "no routes")
		os.Exit(1)
	default:
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		defer stop()
		http.HandleFunc("/readyz", func(http.ResponseWriter, *http.Request) {})
		go func() { _ = http.ListenAndServe(os.Getenv("SENDONCE_LISTEN"), nil) }()
		select {
		case <-ctx.Done():
		case <-time.After(time.Minute):
		}
	}
}

var installation = rig.Rig{Binary: os.Args[0], DatabaseURL: standIn}

func TestCommandsSeeNoneOfTheCallersSettings(t *testing.T) {
	t.Setenv("SENDONCE_ROUTES", "USD=live")
	got, err := installation.CreateKey(t.Context(), "ci", "read", "write")
	if want := "keys create --name ci --scope read,write"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestFailuresCarryTheProgramsOwnWords(t *testing.T) {
	if err := installation.Verify(t.Context()); err == nil || !strings.Contains(err.Error(), "alice is 5 short") {
		t.Errorf("Verify gave %v", err)
	}
	_, err := installation.Serve(t.Context(), filepath.Join(t.TempDir(), "log"), nil)
	if err == nil || !strings.Contains(err.Error(), "no routes") {
		t.Errorf("Serve gave %v", err)
	}
}

func TestKilledServiceComesBackAtItsAddressAndStopsInOrder(t *testing.T) {
	log, settings := filepath.Join(t.TempDir(), "log"), rig.Settings{"SENDONCE_ROUTES": "*=sandbox"}
	first, err := installation.Serve(t.Context(), log, settings)
	if err != nil {
		t.Fatal(err)
	}
	first.Kill()
	if first.Stop() == nil {
		t.Error("a killed service counts as stopped in order")
	}

	settings["SENDONCE_LISTEN"] = first.Address
	second, err := installation.Serve(t.Context(), log, settings)
	if err != nil || second.Address != first.Address {
		t.Fatalf("got %+v, %v; want a service at %s", second, err, first.Address)
	}
	if bytes, err := second.PeakRSS(); err != nil || bytes < 1<<20 {
		t.Errorf("PeakRSS gave %d, %v", bytes, err)
	}
	if err := second.Stop(); err != nil {
		t.Error(err)
	}
}
