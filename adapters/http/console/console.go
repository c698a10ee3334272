// Package console serves the operations console: pages rendered on the server,
// with no script and nothing from another host.
package console

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/sendonce/sendonce/app"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/access"
	"github.com/sendonce/sendonce/ports"
)

const root = "/console"

// Console is what the pages need.
type Console struct {
	Service       *app.Service
	Authenticator *app.Authenticator
	Reader        ports.Reader
	Overview      ports.Overview
	Finder        ports.Finder
	Sessions      ports.SessionStore
	Log           *zap.Logger

	link      signInLink
	pages     templates
	uploading sync.Mutex
	// calendar is the installation's, as the latest visit read it. The templates write times by it.
	calendar atomic.Pointer[domain.Calendar]
}

// visit is one request, by a key that has signed in or by nobody.
type visit struct {
	w        http.ResponseWriter
	r        *http.Request
	ctx      context.Context
	query    url.Values
	caller   access.Caller
	calendar domain.Calendar
	form     form
}

// route is a page, with the action that its form asks for, if it has one.
type route struct {
	path string
	// label puts the page in the menu.
	label string
	// A key needs one of these scopes to look, and to act.
	lookers, actors []access.Scope
	show            func(*visit) (page, error)
	act             func(*visit) (action, error)
	// receive takes the place of act for a form that has a file.
	receive func(*visit) error
}

// routes ask for the scopes that the API's calls do.
func (c *Console) routes() []route {
	var (
		read     = []access.Scope{access.ScopeRead}
		operate  = []access.Scope{access.ScopeOperate}
		comply   = []access.Scope{access.ScopeComply}
		treasury = []access.Scope{access.ScopeTreasury}
		or       = slices.Concat[[]access.Scope]
	)
	return []route{
		{path: "", label: "Overview", lookers: read, show: c.overview},
		{path: "/search", lookers: or(read, comply), show: c.search},
		{path: "/transfers", label: "Transfers", lookers: read, show: c.transfers},
		{path: "/transfers/{id}", lookers: read, show: c.transfer},
		{path: "/deposits/{id}", lookers: read, show: c.deposit},
		{path: "/batches", label: "Batches", lookers: read, show: c.batches},
		{path: "/batches/{id}", lookers: read, show: c.batch},
		// A customer's id can be "..", which no browser keeps in a path.
		{path: "/customer", lookers: or(read, comply), show: c.customer, actors: comply, act: c.changeStanding},
		{path: "/cases", label: "Cases", lookers: operate, show: c.cases},
		{path: "/cases/{id}", lookers: operate, show: c.reviewCase, actors: operate, act: c.resolve},
		{path: "/held", label: "Held", lookers: or(comply, operate), show: c.held},
		{path: "/held/{id}", lookers: or(comply, operate), show: c.heldTransfer, actors: or(comply, operate), act: c.decide},
		{path: "/corrections", label: "Corrections", lookers: operate, show: c.corrections},
		{path: "/corrections/new", lookers: operate, show: c.newCorrection, actors: operate, act: c.propose},
		{path: "/corrections/{id}", lookers: operate, show: c.correction, actors: operate, act: c.decideCorrection},
		{path: "/providers", label: "Providers", lookers: or(read, treasury, operate), show: c.providers},
		{path: "/providers/{name}", lookers: or(read, treasury, operate), show: c.provider, actors: or(treasury, operate), act: c.pause},
		{path: "/providers/{name}/float", lookers: or(treasury, operate), show: c.float, actors: or(treasury, operate), act: c.bookFloat},
		{path: "/rates", label: "Rates", lookers: or(read, treasury), show: c.rates, actors: treasury, act: c.postRate},
		{path: "/reconciliation", label: "Reconciliation", lookers: or(read, treasury, operate), show: c.reconciliation},
		{path: "/reconciliation/upload", lookers: or(treasury, operate), show: c.uploadForm, actors: or(treasury, operate), receive: c.receiveStatement},
		{path: "/trial-balance", label: "Trial balance", lookers: read, show: c.trialBalance},
		{path: "/ledger", label: "Ledger", lookers: read, show: c.ledger},
	}
}

// menu has the sections that a key may open.
func (c *Console) menu(caller access.Caller, current string) (menu []tab) {
	for _, r := range c.routes() {
		if address := root + r.path; r.label != "" && caller.Has(r.lookers...) {
			menu = append(menu, tab{Label: r.label, Address: address, Current: current == address || r.path != "" && strings.HasPrefix(current, address+"/")})
		}
	}
	return menu
}

// Handler serves everything under /console.
func (c *Console) Handler() http.Handler {
	c.calendar.Store(new(domain.Calendar))
	c.pages = parseTemplates(func(t time.Time) time.Time { return c.calendar.Load().In(t) })
	mux := http.NewServeMux()
	for _, r := range c.routes() {
		mux.Handle("GET "+root+r.path, c.signedIn(r.lookers, func(v *visit) error { return c.show(v, r.show) }))
		if r.receive != nil {
			mux.Handle("POST "+root+r.path, c.signedIn(r.actors, r.receive))
		}
		if r.act != nil {
			mux.Handle("POST "+root+r.path, c.signedIn(r.actors, func(v *visit) error { return c.submit(v, r) }))
		}
	}
	mux.Handle("GET "+root+"/{$}", http.RedirectHandler(root, http.StatusSeeOther))
	mux.Handle("GET "+root+"/sign-in", c.serve(func(v *visit) error { return c.askForKey(v, root, http.StatusOK, "") }))
	mux.Handle("POST "+root+"/sign-in", c.serve(c.signIn))
	mux.Handle("POST "+root+"/sign-out", c.serve(c.signOut))
	mux.Handle("GET "+root+"/link/{token}", c.serve(c.followLink))
	mux.HandleFunc("GET "+root+"/static/{file}", serveStatic)
	mux.Handle("GET "+root+"/", c.signedIn(nil, func(*visit) error { return domain.NotFoundError("page") }))

	sameOrigin := http.NewCrossOriginProtection()
	sameOrigin.SetDenyHandler(c.serve(func(*visit) error { return errCrossOrigin }))
	return withPolicy(sameOrigin.Handler(mux))
}

func withPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		// Under no-referrer a browser hides a form's Origin too, even from us.
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// serve gives a handler its visit, and turns its error into a page.
func (c *Console) serve(handle func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{w: w, r: r, ctx: r.Context(), query: r.URL.Query()}
		if r.Method == http.MethodGet {
			v.ctx = ports.Browsing(v.ctx, domain.House)
		}
		if err := handle(v); err != nil {
			v.form.Problem = c.explain(v, err)
			if err := c.render(v, page{file: "problem", Title: v.form.Problem.Title()}); err != nil {
				c.Log.Error("console page", zap.Error(err))
			}
		}
	})
}

func (c *Console) show(v *visit, load func(*visit) (page, error)) error {
	p, err := load(v)
	switch {
	case err != nil:
		return err
	case p.instead != "":
		return v.redirect(p.instead)
	case p.download != nil:
		return p.download()
	}
	return c.render(v, p)
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// id is the path's UUID. A malformed one reads as zero, which nothing has.
func (v *visit) id() domain.ID {
	id, _ := domain.ParseID(v.r.PathValue("id"))
	return id
}
