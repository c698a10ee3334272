package provider_test

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func post(url string, body any) provider.Request {
	return provider.Request{Method: http.MethodPost, URL: url, Header: http.Header{"Idempotency-Key": {"k"}}, Body: body}
}

func TestPostIsNeverReplayedOnAReusedConnection(t *testing.T) {
	for name, body := range map[string]any{"with a body": "pay", "without": nil} {
		var requests atomic.Int64
		address := serve(t, func(http.ResponseWriter, *http.Request) {
			if requests.Add(1) == 2 {
				panic(http.ErrAbortHandler)
			}
		})
		client := provider.NewHTTPClient()
		if _, err := provider.Call(t.Context(), client, post(address, body)); err != nil {
			t.Fatal(err)
		}
		_, err := provider.Call(t.Context(), client, post(address, body))
		if err == nil || provider.NeverSent(err) || requests.Load() != 2 {
			t.Errorf("%s: got %v after %d requests, want an unknown outcome after 2", name, err, requests.Load())
		}
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/next", http.StatusFound) })
	if reply, err := provider.Call(t.Context(), provider.NewHTTPClient(), post(address, "pay")); reply.Status != http.StatusFound {
		t.Errorf("got %d, %v", reply.Status, err)
	}
}

// frozen has a deadline whose timer never fires.
type frozen struct {
	context.Context
	deadline time.Time
}

func (f frozen) Deadline() (time.Time, bool) { return f.deadline, true }

// slowBody gives its bytes only once the deadline has passed.
type slowBody struct {
	io.Reader
	until time.Time
}

func (s slowBody) Read(p []byte) (int, error) {
	time.Sleep(time.Until(s.until))
	return s.Reader.Read(p)
}

func TestNothingIsWrittenPastTheDeadline(t *testing.T) {
	var paid atomic.Int64
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if _, err := io.ReadAll(r.Body); err == nil {
			paid.Add(1)
		}
	})
	client := provider.NewHTTPClient()
	if _, err := provider.Call(frozen{t.Context(), time.Now()}, client, post(address, "pay")); !provider.NeverSent(err) {
		t.Errorf("a freeze before the call gave %v", err)
	}

	deadline := time.Now().Add(50 * time.Millisecond)
	request, _ := http.NewRequestWithContext(frozen{t.Context(), deadline}, http.MethodPost, address, slowBody{strings.NewReader("pay"), deadline})
	if response, err := client.Do(request); err == nil {
		response.Body.Close()
		t.Error("a freeze during the call did not stop it")
	}
	if paid.Load() != 0 {
		t.Errorf("%d late requests arrived whole", paid.Load())
	}
}

func TestPoolKeeps128Connections(t *testing.T) {
	const calls = 128
	var (
		arrived sync.WaitGroup
		peers   sync.Map
		dialled atomic.Int64
	)
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if _, known := peers.LoadOrStore(r.RemoteAddr, true); !known {
			dialled.Add(1)
		}
		arrived.Done()
		arrived.Wait()
	})
	client := provider.NewHTTPClient()
	for range 2 {
		var callers sync.WaitGroup
		arrived.Add(calls)
		for range calls {
			callers.Go(func() {
				if _, err := provider.Call(t.Context(), client, provider.Request{Method: http.MethodGet, URL: address}); err != nil {
					t.Error(err)
				}
			})
		}
		callers.Wait()
	}
	if dialled.Load() != calls {
		t.Errorf("two rounds of %d calls used %d connections", calls, dialled.Load())
	}
}

func TestFailureToConnectIsDeferredAndQuotesNoURL(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	const impossiblePort = "http://127.0.0.1:99999"
	for _, address := range []string{impossiblePort, untrusted.URL, "%"} {
		request := post(address+"/private", "pay")
		request.Query = url.Values{"account": {"private"}}
		_, cause := provider.Call(t.Context(), provider.NewHTTPClient(), request)
		report, err := provider.Unanswered(cause)
		if err != nil || report.State != domain.PayoutDeferred || strings.Contains(cause.Error(), "private") {
			t.Errorf("%s gave %+v from %v", address, report, cause)
		}
	}
}

func TestOversizedReplyIsAnUnknownOutcome(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 5<<20)) })
	_, cause := provider.Call(t.Context(), provider.NewHTTPClient(), post(address, "pay"))
	if _, err := provider.Unanswered(cause); err == nil || !strings.Contains(err.Error(), "is over") {
		t.Errorf("got %v", err)
	}
}

func TestDecodingErrorsQuoteNoValue(t *testing.T) {
	for _, body := range []string{`{"n":1234567890}`, `{"n":"1234567890`, `1234567890x`} {
		var into struct {
			N int8 `json:"n"`
		}
		if err := (provider.Reply{Body: []byte(body)}).Decode(&into); err == nil || strings.Contains(err.Error(), "123") {
			t.Errorf("%s gave %v", body, err)
		}
	}
}
