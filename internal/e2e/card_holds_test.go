package e2e_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/sendonce/sendonce/adapters/provider/sudo/sudofake"
	"github.com/sendonce/sendonce/internal/apptest"
)

func TestDeclineOfAnIncreaseLeavesWhatWasApprovedHeld(t *testing.T) {
	t.Parallel()
	f := fleet{apptest.Serve(t, sudoFlag)}
	alice, card := f.cardHolder(t, "alice")
	f.wantCardAnswer(t, card.Authorize("hotel", naira(600)), approved)
	f.wantCardAnswer(t, card.Authorize("hotel", naira(1500)), noFunds)

	f.tenCopies(t, "sudo", card.Decline("hotel")).Want(http.StatusOK)
	alice.WantBalance(400)

	f.tenCopies(t, "sudo", card.Update("hotel", "reversed")).Want(http.StatusOK)
	alice.WantBalance(1000)
}

func TestPurchaseStaysWithItsCustomerWhenTheCardChangesHands(t *testing.T) {
	t.Parallel()
	f := fleet{apptest.Serve(t, sudoFlag)}
	alice, bob, card := f.customerIn(t, "alice", 1000), f.customerIn(t, "bob", 1000), sudofake.Card("fleet")
	hers := link(alice, "sudo", "card", "fleet")
	f.wantCardAnswer(t, card.Authorize("fuel", naira(600)), approved)
	alice.Post("/v1/instruments/"+hers+"/close", nil).Want(http.StatusOK)
	link(bob, "sudo", "card", "fleet")

	f.tenCopies(t, "sudo", card.Capture("paid", "fuel", naira(500))).Want(http.StatusOK)
	bob.WantBalance(1000)
	f.tenCopies(t, "sudo", card.Update("fuel", "reversed")).Want(http.StatusOK)
	f.tenCopies(t, "sudo", card.Refund("back", "fuel", naira(50))).Want(http.StatusOK)
	f.tenCopies(t, "sudo", card.Capture("his", "toll", naira(10))).Want(http.StatusOK)

	alice.WantBalance(550)
	bob.WantBalance(990)
}

func TestExpiryRacingWithCapturesDebitsEachOnce(t *testing.T) {
	t.Parallel()
	f := startTwo(apptest.Install(t), sudoFlag)
	alice, card := f.cardHolder(t, "alice")
	for i := range 20 {
		deliver(f[0].Client, "sudo", card.Authorize(fmt.Sprint(i), naira(50))).Want(http.StatusOK)
	}

	f[0].Installation.SQL(`UPDATE outbox SET due_at = timezone('UTC', timezone('UTC', now()) + get_byte(uuid_send(subject), 0) * interval '1 ms')`)
	apptest.Together(t, 20, func(i int) response {
		return deliver(f.at(i).Client, "sudo", card.Capture(fmt.Sprint("c", i), fmt.Sprint(i), naira(30))).Want(http.StatusOK)
	})

	alice.AwaitSettled()
	alice.WantBalance(400)
}
