package console_test

import (
	"context"
	"crypto/rand"
	"html"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sendonce/sendonce/adapters/provider/sandbox"
	"github.com/sendonce/sendonce/cmd/wiring" //nolint:depguard // These tests run the whole program, with a provider and a rule of their own.
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/internal/apptest"
	"github.com/sendonce/sendonce/internal/seal"
	"github.com/sendonce/sendonce/ports"
)

func TestMain(m *testing.M) { os.Exit(apptest.Main(m)) }

// bank is the sandbox, with webhooks that say what a test wants and look-ups that it can break.
type bank struct {
	*sandbox.Provider
	notices sync.Map
	down    atomic.Bool
	// stall keeps sends waiting while a test holds it.
	stall sync.RWMutex
}

func (b *bank) Send(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	b.stall.RLock()
	defer b.stall.RUnlock()
	return b.Provider.Send(ctx, p)
}

func (b *bank) Lookup(ctx context.Context, p domain.Payout) (domain.PayoutReport, error) {
	if b.down.Load() {
		return domain.PayoutReport{}, context.DeadlineExceeded
	}
	return b.Provider.Lookup(ctx, p)
}

func (b *bank) ReadWebhook(_ context.Context, w ports.Webhook) (domain.Notice, error) {
	notice, _ := b.notices.Load(w.Query.Get("id"))
	return notice.(domain.Notice), nil
}

type bankSettings struct{ bank *bank }

func (*bankSettings) Configured() bool                { return true }
func (s *bankSettings) Open() (ports.Provider, error) { return s.bank, nil }

// heldFrom is the amount from which screening holds a send.
const heldFrom = 5_000_000

// office is a running service, under a data key, whose every currency goes to the bank.
type office struct {
	*apptest.Instance
	t    *testing.T
	bank *bank
}

func open(t *testing.T, flags ...string) office {
	t.Parallel()
	b := &bank{Provider: sandbox.New()}
	in := apptest.InstallWith(t, []string{"--data-key=" + seal.NewKey()}, wiring.WithProvider("bank", &bankSettings{b}), wiring.WithRule(func(s domain.Screening) domain.Verdict {
		if s.Intent.Amount.Minor >= heldFrom {
			return domain.Hold
		}
		return domain.Allow
	}))
	return office{Instance: in.Start(append([]string{"--routes=*=bank"}, flags...)...), t: t, bank: b}
}

func (o office) hear(fact domain.Fact, payload string) {
	o.t.Helper()
	id := "evt_" + rand.Text()[:8]
	o.bank.notices.Store(id, domain.Notice{ID: id, Fact: fact, Payload: []byte(payload)})
	o.Post("/webhooks/bank?id="+id, "{}").Want(http.StatusOK)
}

func (o office) newestCase() string {
	o.t.Helper()
	return "/console/cases/" + o.All("/v1/cases")[0].ID()
}

// strayMoney opens a case about dollars that arrived for no wallet, and returns its page.
func (o office) strayMoney(minor int64) string {
	o.t.Helper()
	o.hear(domain.Arrival{TransactionID: rand.Text(), Account: "9988776655", Amount: domain.Money{Minor: minor, Currency: "USD"}}, "{}")
	return o.newestCase()
}

// contradict has the bank call a paid transfer failed, and returns the page of the case.
func (o office) contradict(transfer, reason, payload string) string {
	o.t.Helper()
	o.AwaitStatus(transfer, "paid")
	o.hear(domain.PayoutFact{Reference: transfer, Report: domain.PayoutReport{State: domain.PayoutFailed, Reason: reason}}, payload)
	return o.newestCase()
}

// visitor sends what a browser would.
type visitor struct {
	apptest.Client
	t *testing.T
}

func (o office) stranger() visitor { return visitor{Client: o.With("Authorization"), t: o.t} }

// staff is signed in with a new key, which is named after its scopes.
func (o office) staff(scopes string) visitor {
	o.t.Helper()
	v := o.stranger()
	return v.holding(v.signIn(o.Installation.CreateKey(scopes, scopes)).Want(http.StatusSeeOther))
}

func (v visitor) with(header string, values ...string) visitor {
	v.Client = v.With(header, values...)
	return v
}

func (v visitor) holding(signedIn apptest.Response) visitor {
	cookie, _, _ := strings.Cut(signedIn.Header.Get("Set-Cookie"), ";")
	return v.with("Cookie", cookie)
}

func (v visitor) signIn(secret string) apptest.Response {
	v.t.Helper()
	return v.send("/console/sign-in", url.Values{"key": {secret}})
}

func (v visitor) send(path string, form url.Values) apptest.Response {
	v.t.Helper()
	return v.With("Content-Type", "application/x-www-form-urlencoded").Post(path, form.Encode())
}

// act sends a form, and confirms it if it is asked to.
func (v visitor) act(path string, form url.Values) apptest.Response {
	v.t.Helper()
	page := v.send(path, form)
	if page.Status != http.StatusOK {
		return page
	}
	form.Set("confirmed", find(v.t, page, `name="confirmed" value="([^"]+)"`))
	return v.send(path, form)
}

// follow opens the page to which an answer leads.
func (v visitor) follow(answer apptest.Response, texts ...string) apptest.Response {
	v.t.Helper()
	return v.see(answer.Want(http.StatusSeeOther).Header.Get("Location"), texts...)
}

// see fails unless the page opens and holds every text.
func (v visitor) see(path string, texts ...string) apptest.Response {
	v.t.Helper()
	return says(v.t, v.Get(path).Want(http.StatusOK), texts...)
}

// fill opens a page and fills its form in.
func (v visitor) fill(path, action, reason string, namesAndValues ...string) url.Values {
	v.t.Helper()
	form := url.Values{"idempotencyKey": {formKey(v.t, v.see(path))}, "action": {action}, "reason": {reason}}
	for pair := range slices.Chunk(namesAndValues, 2) {
		form.Set(pair[0], pair[1])
	}
	return form
}

func formKey(t *testing.T, page apptest.Response) string {
	t.Helper()
	return find(t, page, `name="idempotencyKey" value="([^"]+)"`)
}

func find(t *testing.T, page apptest.Response, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(page.Body)
	if match == nil {
		t.Fatalf("the page has no %s:\n%s", pattern, page.Body)
	}
	return html.UnescapeString(match[1])
}

func says(t *testing.T, page apptest.Response, texts ...string) apptest.Response {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(page.Body), text) {
			t.Fatalf("the page does not say %q:\n%s", text, page.Body)
		}
	}
	return page
}

func lacks(t *testing.T, page apptest.Response, sources ...string) {
	t.Helper()
	for _, source := range sources {
		if strings.Contains(page.Body, source) {
			t.Fatalf("the page holds %q:\n%s", source, page.Body)
		}
	}
}
