package upgradetest

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/apptest"
	"github.com/sendonce/sendonce/internal/pgtest"
	"github.com/sendonce/sendonce/ports"
)

const (
	noWorkers = "--workers=0"
	// pastEveryExpiry is longer than responses, providers' event ids and card holds are kept.
	pastEveryExpiry = 31 * 24 * time.Hour
)

// shiftTimers moves the times that no answer shows, in schema 2.
const shiftTimers = `UPDATE public.claims SET expires_at = expires_at + %[1]s;
	UPDATE public.outbox SET due_at = due_at + %[1]s;
	UPDATE public.transfers SET lease_ends_at = lease_ends_at + %[1]s, first_called_at = first_called_at + %[1]s,
		first_sent_at = first_sent_at + %[1]s, send_ends_at = send_ends_at + %[1]s`

// upgraded is the fixture after `sendonce migrate`, with an instance and the banks.
type upgraded struct {
	recording
	banks
	backend backend
	api     *apptest.Instance
	// ordersBefore counts the orders that Paystack took from the released version.
	ordersBefore int
}

// upgrade loads the fixture as if it had been dumped so long ago, whatever today's date is, and migrates it.
func upgrade(t *testing.T, age time.Duration, flags ...string) *upgraded {
	return upgradeTo(t, apptest.Layout{Shards: 1}, age, flags...)
}

// upgradeTo is [upgrade], followed by `sendonce distribute` if the layout has several shards.
func upgradeTo(t *testing.T, layout apptest.Layout, age time.Duration, flags ...string) *upgraded {
	t.Parallel()
	u := &upgraded{banks: newBanks(t)}
	text, err := os.ReadFile(recordingPath)
	check(t, err)
	check(t, json.Unmarshal(text, &u.recording))
	for _, step := range u.Banks {
		u.apply(step)
	}
	u.ordersBefore = u.paystack.Orders()

	shift := fmt.Sprintf("interval '%f seconds'", (time.Since(u.DumpedAt) - age).Seconds())
	in := apptest.InstallOn(t, loadDumpInto(t, layout.NewDatabase(t)[0], fmt.Sprintf(shiftTimers, shift)))
	in.Distribute(layout)
	in.MustRun("verify")
	in.Secret = u.Secrets["backend"]
	for name, value := range settings(t, u.paystack, u.safeHaven, &u.backend) {
		flags = append(flags, "--"+name+"="+value)
	}
	u.api = in.Start(flags...)
	return u
}

// loadDump returns a new database with the fixture in it, after some changes in SQL.
func loadDump(t *testing.T, changes string) (url string) {
	return loadDumpInto(t, pgtest.NewDatabase(t), changes)
}

func loadDumpInto(t *testing.T, url, changes string) string {
	dump, err := os.ReadFile(dumpPath)
	check(t, err)
	check(t, execute(t, url, string(dump)+changes))
	return url
}

func execute(t *testing.T, url, sql string) error {
	database, err := pgx.Connect(t.Context(), url)
	check(t, err)
	_, err = database.Exec(t.Context(), sql)
	return errors.Join(err, database.Close(t.Context()))
}

// repeat makes a recorded request again.
func (u *upgraded) repeat(e exchange) apptest.Response {
	u.t.Helper()
	client := u.api.Client
	for name, values := range u.header(e) {
		client = client.With(name, values...)
	}
	method, path, _ := strings.Cut(e.Call, " ")
	if e.Body == "" {
		return client.Do(method, path, nil)
	}
	return client.Do(method, path, e.Body)
}

// wantAsRecorded compares an answer with the recorded one. Of a problem, only the status and the code must stay.
func (u *upgraded) wantAsRecorded(e exchange, got apptest.Response) {
	u.t.Helper()
	recorded := parse(e.Answer)
	switch {
	case got.Status != e.Status || got.Text("error") != recorded.Text("error"), recorded == nil && !keepsColumns(got.Body, e.Answer):
		u.t.Errorf("%v: got %d %s, want %d %s", e, got.Status, got.Body, e.Status, e.Answer)
	case recorded != nil && e.Status < http.StatusBadRequest:
		if strings.HasPrefix(e.Call, "GET /v1/cases") {
			u.dropCasesThatMigrationMayChange(got.Object, recorded)
		}
		for _, difference := range differences("answer", map[string]any(got.Object), map[string]any(recorded)) {
			u.t.Errorf("%v: %s", e, difference)
		}
	}
}

// dropCasesThatMigrationMayChange allows a new case for Erin's debt, and the reopening of dismissed money.
func (u *upgraded) dropCasesThatMigrationMayChange(answers ...object) {
	dismissed := u.IDs["dismissed money"]
	for _, answer := range answers {
		if answer.ID() == dismissed {
			delete(answer, "status")
			delete(answer, "resolution")
		}
		if cases, isList := answer["data"].([]any); isList {
			answer["data"] = slices.DeleteFunc(cases, func(item any) bool {
				c := object(item.(map[string]any))
				return c.ID() == dismissed || c.Text("customerId") == "erin"
			})
		}
	}
}

// wantNothingMovedBy fails if the action changes the books or makes an event.
func (u *upgraded) wantNothingMovedBy(action func()) {
	u.t.Helper()
	state := func() []object {
		return append(u.api.All("/v1/events"), u.api.Get("/v1/trial-balance").Want(http.StatusOK).List("data")...)
	}
	before := state()
	action()
	for _, now := range state() {
		if !slices.ContainsFunc(before, func(then object) bool { return reflect.DeepEqual(now, then) }) {
			u.t.Errorf("this is new: %v", now)
		}
	}
}

func (u *upgraded) wallet(customer, currency string) apptest.Wallet {
	return apptest.Wallet{Client: u.api.For(customer), Customer: customer, Currency: currency}
}

// wantChange notes a wallet's balance. The function that it returns waits until only
// so much is pending, and checks what the wallet has gained.
func (u *upgraded) wantChange(w apptest.Wallet, gain, pending int64) func() {
	before, _ := w.Balance()
	return func() {
		u.t.Helper()
		apptest.Await(u.t, fmt.Sprint(w.Customer, " has ", pending, " ", w.Currency, " pending"), func() bool {
			_, now := w.Balance()
			return now == pending
		})
		w.WantBalance(before + gain)
	}
}

func (u *upgraded) deliver(provider string, w ports.Webhook) {
	u.t.Helper()
	u.repeat(webhook(provider, w)).Want(http.StatusOK)
}

func (u *upgraded) operate(path string, body object) {
	u.t.Helper()
	body["reason"] = "after the upgrade"
	u.api.Post(path, body).Want(http.StatusOK)
}

func (u *upgraded) redeliverWebhooks() {
	u.t.Helper()
	for _, e := range u.Webhooks {
		got := u.repeat(e)
		if e.Status != 0 && (got.Status != e.Status || got.Text("responseCode") != parse(e.Answer).Text("responseCode")) {
			u.t.Errorf("%s: got %d %s, want %d %s", e.Body, got.Status, got.Body, e.Status, e.Answer)
		}
	}
}

func (u *upgraded) wantStatus(status string, transfers ...string) {
	u.t.Helper()
	for _, name := range transfers {
		if got := u.api.Status(u.IDs[name]); got != status {
			u.t.Errorf("%q is %s, want %s", name, got, status)
		}
	}
}
