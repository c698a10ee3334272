package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/sendonce/sendonce/adapters/provider/sudo/sudofake"
	"github.com/sendonce/sendonce/internal/apptest"
	"github.com/sendonce/sendonce/ports"
)

const (
	sudoFlag = "--sudo-webhook-secret=" + sudofake.Token

	// The codes that a terminal shows.
	approved, noSuchCard, noFunds, restricted = "00", "14", "51", "62"
)

// cardHolder is a new customer with ten naira, and a card whose id is theirs.
func (f fleet) cardHolder(t *testing.T, id string) (apptest.Wallet, sudofake.Card) {
	w := f.customerIn(t, id, 1000)
	link(w, "sudo", "card", id)
	return w, sudofake.Card(id)
}

func (f fleet) wantCardAnswer(t *testing.T, question ports.Webhook, code string) response {
	t.Helper()
	answer := f.tenCopies(t, "sudo", question)
	equal(t, "response code", answer.Text("responseCode"), code)
	return answer
}

func TestCardEventsEndInTheRightBalanceInEveryOrder(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		steps         []string
		balance, held int64
	}{
		{steps: []string{"authorize", "capture", "refund"}, balance: 800, held: 50},
		{steps: []string{"authorize", "capture", "reverse"}, balance: 750},
		{steps: []string{"authorize", "reverse", "decline"}, balance: 1000},
		{steps: []string{"authorize", "capture", "terminate"}, balance: 700, held: 50},
	} {
		t.Run(strings.Join(c.steps, " "), func(t *testing.T) {
			t.Parallel()
			f := startTwo(apptest.Install(t), sudoFlag)
			inEveryOrder(t, c.steps, func(t *testing.T, name string, order []string) {
				w, card := f.cardHolder(t, name)
				events := map[string]ports.Webhook{
					"authorize": card.Authorize(name, naira(300)),
					"capture":   card.Capture("capture-"+name, name, naira(250)),
					"refund":    card.Refund("refund-"+name, name, naira(100)),
					"reverse":   card.Update(name, "reversed"),
					"decline":   card.Decline(name),
					"terminate": card.Terminate(),
				}
				for _, step := range order {
					if answer := f.tenCopies(t, "sudo", events[step]); step != "authorize" {
						answer.Want(http.StatusOK)
					}
				}
				want := []int64{c.balance, c.held}
				if slices.Contains(order[:slices.Index(order, "authorize")], "terminate") {
					want = []int64{c.balance + c.held, 0}
				}
				available, held := w.Balance()
				equal(t, "available and held", []int64{available, held}, want)
			})
		})
	}
}

func TestCardAuthorizationHoldsMoneyAndKeepsItsDecision(t *testing.T) {
	t.Parallel()
	f := startTwo(apptest.Install(t), sudoFlag)
	alice, card := f.cardHolder(t, "alice")

	f.wantCardAnswer(t, card.Authorize("first", naira(700)), approved)
	mentions(t, f.wantCardAnswer(t, card.Balance(), approved).Body, `"balance":3.00`)
	f.wantCardAnswer(t, card.Authorize("second", naira(700)), noFunds)
	alice.Send(301).WantError(http.StatusUnprocessableEntity, "insufficient_funds")

	alice.Fund(1000)
	f.wantCardAnswer(t, card.Authorize("second", naira(700)), noFunds)
	mentions(t, f.wantCardAnswer(t, card.Balance(), approved).Body, `"balance":13.00`)
	alice.Patch("/v1/customers/alice", object{"frozen": true}).Want(http.StatusOK)
	f.wantCardAnswer(t, card.Authorize("first", naira(700)), approved)
	f.wantCardAnswer(t, card.Authorize("third", naira(1)), restricted)
	f.wantCardAnswer(t, sudofake.Card("unlinked").Authorize("fourth", naira(1)), noSuchCard)

	alice.WantBalance(1300)
	in := f[0].Installation
	equal(t, "kept payloads", count(in, `notes WHERE payload IS NOT NULL`), 4)
	equal(t, "payloads with the token", count(in, `notes WHERE position('`+sudofake.Token+`' IN payload) > 0`), 0)
}

func TestCardsAndSendsAtOnceCannotOverdraw(t *testing.T) {
	t.Parallel()
	f := startTwo(apptest.Install(t), sudoFlag)
	alice, card := f.cardHolder(t, "alice")

	answers := apptest.Together(t, 40, func(i int) int {
		if i%2 == 0 {
			return alice.Via(f.at(i / 2)).Send(100).Status
		}
		return deliver(f.at(i/2).Client, "sudo", card.Authorize(fmt.Sprint("purchase", i), naira(100))).Status
	})

	var allowed int
	for _, status := range answers {
		if status/100 == 2 {
			allowed++
		}
	}
	equal(t, "allowed", allowed, 10)
	alice.WantBalance(0)
}

func TestCardHoldThatIsNeverCapturedExpires(t *testing.T) {
	t.Parallel()
	f := startTwo(apptest.Install(t), sudoFlag)
	alice, card := f.cardHolder(t, "alice")
	f.wantCardAnswer(t, card.Authorize("purchase", naira(700)), approved)
	alice.WantBalance(300)

	moveTime(f[0].Installation, "outbox", "due_at", `interval '-7 days'`)

	alice.AwaitSettled()
	alice.WantBalance(1000)
}

func TestSettlementWithNoHoldIsBookedAsADebt(t *testing.T) {
	t.Parallel()
	f := startTwo(apptest.Install(t), sudoFlag)
	alice, card := f.cardHolder(t, "alice")

	f.tenCopies(t, "sudo", card.Capture("offline", "", naira(1500))).Want(http.StatusOK)

	alice.WantBalance(-500)
	alice.Send(1).WantError(http.StatusUnprocessableEntity, "insufficient_funds")
	alice.Fund(600)
	alice.WantBalance(100)
}
