package console_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sendonce/sendonce/internal/adapters/token/tokentest"
	"github.com/sendonce/sendonce/internal/apptest"
	"github.com/sendonce/sendonce/internal/seal"
)

func TestOnlyAKeyOfStaffSignsIn(t *testing.T) {
	identity := tokentest.Start()
	t.Cleanup(identity.Close)
	o := open(t, "--jwt-jwks-url", identity.JWKSURL(), "--jwt-issuer", tokentest.Issuer, "--jwt-audience", tokentest.Audience)
	o.Customer("alice", "USD", 0)
	token := identity.Token("alice")
	o.Bearer(token).Get("/v1/balances").Want(http.StatusOK)

	for _, c := range []struct {
		name, secret string
		status       int
	}{
		{name: "no key", status: 401},
		{name: "an unknown key", secret: "so_UNKNOWN", status: 401},
		{name: "a customer's token", secret: token, status: 401},
		{name: "a key that only writes", secret: o.Installation.CreateKey("backend", "write"), status: 403},
		{name: "a key pasted with white space", secret: " " + o.Installation.Secret + "\r\n", status: 303},
	} {
		answer := o.stranger().signIn(c.secret)
		if cookie := answer.Header.Get("Set-Cookie"); answer.Status != c.status || (cookie != "") != (c.status == 303) {
			t.Errorf("%s: got %d and the cookie %q, want %d", c.name, answer.Status, cookie, c.status)
		}
	}
}

func TestNoAddressTakesAKey(t *testing.T) {
	o := open(t)
	for _, path := range []string{"/console?key=", "/console/sign-in?key=", "/console/link/"} {
		if cookie := o.stranger().Get(path + o.Installation.Secret).Header.Get("Set-Cookie"); cookie != "" {
			t.Errorf("%s signed in", path)
		}
	}
	o.stranger().send("/console/sign-in?key="+o.Installation.Secret, nil).Want(http.StatusUnauthorized)
}

func TestTheCookieHidesTheKeyAndIsSecureOffLoopback(t *testing.T) {
	o := open(t)
	from := func(origin string) apptest.Response {
		return o.stranger().with("Origin", origin).with("Sec-Fetch-Site", "same-origin").signIn(o.Installation.Secret)
	}
	for origin, secure := range map[string]bool{o.URL: false, "https://ops.example": true, "https://localhost": true} {
		c, err := http.ParseSetCookie(from(origin).Header.Get("Set-Cookie"))
		if err != nil || c.Secure != secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.Path != "/console" ||
			strings.Contains(c.Value, o.Installation.Secret) {
			t.Errorf("from %s: got the cookie %v, %v", origin, c, err)
		}
	}
	says(t, from("http://ops.example").Want(http.StatusForbidden), "over HTTPS")
	o.stranger().with("Cookie", "sendonce_console="+o.Installation.Secret).Get("/console").Want(http.StatusUnauthorized)
}

func TestASessionWorksOnEveryInstanceUntilItsKeyIsRevoked(t *testing.T) {
	o := open(t)
	v := o.staff("read")
	v.Client = v.Via(o.Installation.Start("--routes=*=bank"))
	v.see("/console", "Overview")

	id := regexp.MustCompile(`(key_\w+)\s+read\s`).FindStringSubmatch(o.Installation.MustRun("keys", "list"))[1]
	o.Installation.MustRun("keys", "revoke", id)
	apptest.Await(t, "the session ends", func() bool { return v.Get("/console").Status == http.StatusUnauthorized })
}

func TestSigningOutEndsThatSessionOnEveryInstance(t *testing.T) {
	o := open(t)
	v, twin := o.stranger().holding(o.stranger().signIn(o.Installation.Secret)), o.stranger().holding(o.stranger().signIn(o.Installation.Secret))
	copied := visitor{Client: v.Via(o.Installation.Start("--routes=*=bank")), t: t}
	copied.see("/console")
	if c, err := http.ParseSetCookie(v.send("/console/sign-out", nil).Header.Get("Set-Cookie")); err != nil || c.MaxAge >= 0 || c.Path != "/console" {
		t.Errorf("got the cookie %v, %v", c, err)
	}
	says(t, copied.Get("/console").Want(http.StatusUnauthorized), "Your session has ended")
	twin.see("/console")
}

func TestASessionEndsWhenItsKeyExpires(t *testing.T) {
	o := open(t)
	secret := regexp.MustCompile(`so_\w+`).FindString(o.Installation.MustRun("keys", "create", "--name=temp", "--scope=read", "--expires=5s"))
	v := o.stranger().holding(o.stranger().signIn(secret).Want(http.StatusSeeOther))
	apptest.Await(t, "the session ends", func() bool { return v.Get("/console/search").Status == http.StatusUnauthorized })
}

func TestUnderADataKeyARowAddedToTheDatabaseIsNoSession(t *testing.T) {
	t.Parallel()
	for status, flags := range map[int][]string{http.StatusOK: nil, http.StatusUnauthorized: {"--data-key=" + seal.NewKey()}} {
		in := apptest.InstallWith(t, flags)
		o := office{Instance: in.Start("--routes=*=sandbox"), t: t}
		o.staff("read").see("/console")
		token := fmt.Sprintf("%x.%d.MADEUP", sha256.Sum256([]byte(in.Secret)), time.Now().Add(time.Hour).Unix())
		in.SQL(fmt.Sprintf(`INSERT INTO console_sessions VALUES ('%x', now() + interval '1 hour')`, sha256.Sum256([]byte(token))))
		o.stranger().with("Cookie", "sendonce_console="+token).Get("/console").Want(status)
	}
}

func TestSigningInReturnsToThePageAndNeverLeavesTheConsole(t *testing.T) {
	o := open(t)
	const wanted = "/console/transfers?status=held"
	for next, want := range map[string]string{
		find(t, o.stranger().Get(wanted), `name="next" value="([^"]+)"`):                                                   wanted,
		"https://elsewhere.example/console/cases":                                                                          "/console/cases",
		find(t, says(t, o.stranger().Get("/console?period=week"), "You are not signed in"), `name="next" value="([^"]+)"`): "/console?period=week",
		"//elsewhere.example":            "/console",
		`/console/../\elsewhere.example`: "/console",
	} {
		if got := o.stranger().send("/console/sign-in", url.Values{"key": {o.Installation.Secret}, "next": {next}}).Header.Get("Location"); got != want {
			t.Errorf("next %s led to %s, want %s", next, got, want)
		}
	}
}

func TestScopesApply(t *testing.T) {
	o := open(t)
	alice := o.Customer("alice", "USD", 2*heldFrom)
	held, stray := alice.Sent(heldFrom), o.strayMoney(100)
	reader, operator := o.staff("read"), o.staff("operate")
	for _, c := range []struct {
		path          string
		read, operate int
	}{
		{path: "/console", read: 200, operate: 303},
		{path: "/console/search?q=x", read: 200, operate: 403},
		{path: "/console/transfers", read: 200, operate: 403},
		{path: "/console/transfers/" + held, read: 200, operate: 403},
		{path: "/console/customer?id=alice", read: 200, operate: 403},
		{path: "/console/trial-balance", read: 200, operate: 403},
		{path: "/console/cases", read: 403, operate: 200},
		{path: stray, read: 403, operate: 200},
		{path: "/console/held", read: 403, operate: 200},
		{path: "/console/held/" + held, read: 403, operate: 200},
		{path: "/console/providers", read: 200, operate: 200},
		{path: "/console/providers/bank", read: 200, operate: 200},
	} {
		o.stranger().Get(c.path).Want(http.StatusUnauthorized)
		for _, page := range []struct {
			by     visitor
			status int
		}{{reader, c.read}, {operator, c.operate}} {
			// No page offers a link that its reader cannot follow.
			for _, link := range regexp.MustCompile(`href="(/console[^"&]*)"`).FindAllStringSubmatch(page.by.Get(c.path).Want(page.status).Body, -1) {
				if status := page.by.Get(link[1]).Status; status >= 400 {
					t.Errorf("%s links to %s, which answers %d", c.path, link[1], status)
				}
			}
		}
	}

	for path, action := range map[string]string{stray: "dismiss", "/console/held/" + held: "reject", "/console/providers/bank": "pause"} {
		form := operator.fill(path, action, "checked")
		o.stranger().send(path, form).Want(http.StatusUnauthorized)
		reader.send(path, form).Want(http.StatusForbidden)
		operator.see(operator.act(path, form).Want(http.StatusSeeOther).Header.Get("Location"), `class="notice good"`)
	}
	alice.WantBalance(2 * heldFrom)
	lacks(t, operator.see("/console/held/"+held, "cancelled"), "alice", "Ada Obi")
}

func TestAFormFromAnotherSiteChangesNothing(t *testing.T) {
	o := open(t)
	v := o.staff("operate")
	const path = "/console/providers/bank"
	for _, forged := range []visitor{
		v.with("Sec-Fetch-Site", "cross-site"), v.with("Sec-Fetch-Site", "same-site"), v.with("Origin", "https://elsewhere.example"),
	} {
		says(t, forged.send(path, v.fill(path, "pause", "forged")).Want(http.StatusForbidden), "another site")
		forged.signIn(o.Installation.Secret).Want(http.StatusForbidden)
	}
	v.see(path, "No history yet")
}
