package providertest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
)

// network stands in front of the fake, counts sends and spoils chosen calls.
type network struct {
	fake   http.Handler
	server *httptest.Server
	sends  atomic.Int64

	mu                sync.Mutex
	onSend, onAnyCall http.Handler
}

func newNetwork(fake http.Handler, sendRoute string) *network {
	n := &network{fake: fake}
	routes := http.NewServeMux()
	routes.HandleFunc(sendRoute, func(w http.ResponseWriter, r *http.Request) {
		n.sends.Add(1)
		n.handler(true).ServeHTTP(w, r)
	})
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { n.handler(false).ServeHTTP(w, r) })
	n.server = httptest.NewServer(routes)
	return n
}

func (n *network) handler(send bool) http.Handler {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case n.onAnyCall != nil:
		return n.onAnyCall
	case send && n.onSend != nil:
		return n.onSend
	}
	return n.fake
}

func (n *network) set(onSend, onAnyCall http.Handler) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.onSend, n.onAnyCall = onSend, onAnyCall
}

// intercept answers sends with fault; the fake never hears of them.
func (n *network) intercept(fault http.Handler) { n.set(fault, nil) }

// spoilAnswer lets the fake act on sends, and then answers with fault.
func (n *network) spoilAnswer(fault http.Handler) {
	n.intercept(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n.fake.ServeHTTP(httptest.NewRecorder(), r)
		fault.ServeHTTP(w, r)
	}))
}

func (n *network) spoilEverything(fault http.Handler) { n.set(nil, fault) }

func (n *network) heal() { n.set(nil, nil) }

func (n *network) close() {
	n.server.CloseClientConnections()
	n.server.Close()
}

var hangUp = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })

// stall never answers. It calls reached once it holds a request.
func stall(reached func()) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		// The server notices a hang-up only after the body has been read.
		_, _ = io.Copy(io.Discard, r.Body)
		reached()
		<-r.Context().Done()
		panic(http.ErrAbortHandler)
	}
}

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// faults are the answers from which an adapter can learn nothing.
var faults = []struct {
	name    string
	handler http.Handler
}{
	{name: "LostAcknowledgement", handler: hangUp},
	{name: "500", handler: answer(http.StatusInternalServerError, `{"message":"Something went wrong"}`)},
	{name: "502", handler: answer(http.StatusBadGateway, "<h1>Bad gateway</h1>")},
	{name: "503", handler: answer(http.StatusServiceUnavailable, "", "Retry-After", "1")},
	{name: "Garbage", handler: answer(http.StatusOK, "<h1>Welcome</h1>")},
	{name: "Garbage400", handler: answer(http.StatusBadRequest, "<h1>Bad request</h1>")},
	{name: "Garbage404", handler: answer(http.StatusNotFound, "<h1>No such page</h1>")},
	{name: "EmptyObject", handler: answer(http.StatusOK, "{}")},
	{name: "CutShort", handler: answer(http.StatusOK, `{"data":`, "Content-Length", "500")},
	{name: "Redirect", handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
	})},
}
