package apptest_test

import (
	"os"
	"testing"

	"github.com/sendonce/sendonce/internal/apptest"
)

func TestMain(m *testing.M) { os.Exit(apptest.Main(m)) }

func TestInstancesOfAnInstallationShareItsBooks(t *testing.T) {
	front := apptest.Serve(t, "--workers=0", "--routes=USD=sandbox")
	alice := front.Customer("alice", "USD", 1000).Key("first")
	sent := alice.Send(100)

	back := front.Installation.Start()
	alice.Via(back).Send(100).WantReplayOf(sent)
	alice.AwaitStatus(sent.ID(), "paid")
	alice.WantBalance(900)
}
