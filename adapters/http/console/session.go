package console

import (
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/sendonce/sendonce/app"
	"github.com/sendonce/sendonce/domain/access"
	"github.com/sendonce/sendonce/internal/outbound"
	"github.com/sendonce/sendonce/ports"
)

const cookieName = "sendonce_console"

func (c *Console) sessions() app.Sessions {
	return app.Sessions{Authenticator: c.Authenticator, Store: c.Sessions}
}

// token is the visitor's session token, or nothing.
func (v *visit) token() string {
	if cookie, err := v.r.Cookie(cookieName); err == nil {
		return cookie.Value
	}
	return ""
}

// signedIn lets through a key with any of the scopes, or every key if none is listed.
func (c *Console) signedIn(anyOf []access.Scope, handle func(*visit) error) http.Handler {
	return c.serve(func(v *visit) (err error) {
		// First, so that whatever goes wrong next can give back what was typed.
		if err := v.readForm(); err != nil {
			return err
		}
		v.caller, err = c.sessions().Holder(v.ctx, v.token(), time.Now())
		switch menu := c.menu(v.caller, ""); {
		case errors.Is(err, ports.ErrUnauthenticated):
			return c.askForKey(v, v.r.URL.RequestURI(), http.StatusUnauthorized, v.whySignIn())
		case err != nil:
			return err
		case len(anyOf) == 0 || v.caller.Has(anyOf...):
		case v.r.URL.Path == root && len(menu) > 0:
			return v.redirect(menu[0].Address)
		default:
			return &problem{Status: http.StatusForbidden, Message: "This takes a key with the " + string(anyOf[0]) + " scope."}
		}
		if v.calendar, err = c.Reader.Calendar(v.ctx); err != nil {
			return err
		}
		c.calendar.Store(new(v.calendar))
		return handle(v)
	})
}

func (v *visit) whySignIn() string {
	switch {
	case v.r.Method == http.MethodPost:
		return "Your session has ended, so nothing was changed. Sign in and try again."
	case v.token() != "":
		return "Your session has ended: it ran out or was signed out, or its key no longer works. Sign in to go on to the page."
	case v.r.URL.RequestURI() != root:
		return "You are not signed in. Sign in to go on to the page."
	}
	return ""
}

func (c *Console) askForKey(v *visit, next string, status int, why string) error {
	v.form.Problem = &problem{Status: status, Message: why}
	return c.render(v, page{file: "sign-in", Title: "Sign in", Data: next})
}

func (c *Console) signIn(v *visit) error {
	if err := v.readForm(); err != nil {
		return err
	}
	return c.admit(v, strings.TrimSpace(v.form.Get("key")), withinConsole(v.form.Get("next")))
}

func (c *Console) admit(v *visit, secret, next string) error {
	caller, err := c.Authenticator.Authenticate(v.ctx, secret)
	switch {
	case errors.Is(err, ports.ErrUnauthenticated), caller.IsCustomer():
		return c.askForKey(v, next, http.StatusUnauthorized, "That is not an API key of this installation, or it has been revoked or has expired.")
	case err != nil:
		return err
	case len(c.menu(caller, "")) == 0:
		return c.askForKey(v, next, http.StatusForbidden, "The console takes a key with the read, comply, treasury or operate scope.")
	case strings.HasPrefix(v.r.Header.Get("Origin"), "http:") && !v.onPlainLoopback():
		// The browser would drop the cookie without a word.
		return c.askForKey(v, next, http.StatusForbidden, "Open the console over HTTPS. Plain HTTP works only on localhost.")
	}
	// The browser is about to forget any session that it has, and could then never sign that out.
	if err := c.Sessions.EndSession(v.ctx, v.token()); err != nil {
		return err
	}
	token, err := c.sessions().Start(v.ctx, secret, time.Now())
	if err != nil {
		return err
	}
	v.setCookie(token, int(app.SessionLength.Seconds()))
	return v.redirect(next)
}

// signOut keeps the cookie if the session could not be ended, so that it can be tried again.
func (c *Console) signOut(v *visit) error {
	if err := c.Sessions.EndSession(v.ctx, v.token()); err != nil {
		return err
	}
	v.setCookie("", -1)
	return v.redirect(root + "/sign-in")
}

func (v *visit) setCookie(value string, maxAge int) {
	// Lax, so that a link in a ticket opens signed in. No GET changes anything.
	http.SetCookie(v.w, &http.Cookie{ //nolint:gosec // Some browsers refuse a Secure cookie from http://localhost.
		Name: cookieName, Value: value, Path: root, MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: !v.onPlainLoopback(),
	})
}

// onPlainLoopback prefers the browser's word on where it is, since a proxy may rewrite Host.
func (v *visit) onPlainLoopback() bool {
	site := &url.URL{Scheme: "http", Host: v.r.Host}
	if origin, err := url.Parse(v.r.Header.Get("Origin")); err == nil && origin.Host != "" {
		site = origin
	}
	return v.r.TLS == nil && site.Scheme == "http" && outbound.Loopback(site.Hostname())
}

// withinConsole returns the address if it is a page of the console, and otherwise the first page.
func withinConsole(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Path != path.Clean(u.Path) || !strings.HasPrefix(u.Path+"/", root+"/") {
		return root
	}
	return (&url.URL{Path: u.Path, RawQuery: u.RawQuery}).String()
}
