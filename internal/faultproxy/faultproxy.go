// Package faultproxy is a loopback TCP proxy for PostgreSQL that fails as networks do:
// it cuts a connection on either side of COMMIT, holds the reply to COMMIT, goes
// silent, leads somewhere else, or is slow. It reads the protocol, so it declines TLS.
package faultproxy

import (
	"context"
	"errors"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// Proxy stands between clients and one server. It is safe for concurrent use.
type Proxy struct {
	listener net.Listener
	url      url.URL
	alive    context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup
	delay    atomic.Int64

	mu      sync.Mutex
	target  string
	links   map[*link]struct{}
	traps   []*Trap
	silence chan struct{} // Closed when a black hole ends; nil outside one.
}

// Start proxies the server in databaseURL, which has the form postgres://user@host:port/name.
func Start(databaseURL string) (*Proxy, error) {
	target, err := parse(databaseURL)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, url: *target, target: target.Host, links: map[*link]struct{}{}}
	p.url.Host = listener.Addr().String()
	p.alive, p.stop = context.WithCancel(context.Background())
	p.running.Go(p.accept)
	return p, nil
}

func parse(databaseURL string) (*url.URL, error) {
	parsed, err := url.Parse(databaseURL)
	if err != nil || parsed.Port() == "" {
		return nil, errors.New("the proxy needs a URL such as postgres://user@127.0.0.1:5432/name")
	}
	return parsed, nil
}

// URL is the URL given to Start, leading through the proxy.
func (p *Proxy) URL() string { return p.url.String() }

// Retarget sends new connections to the host and port in databaseURL. Open ones stay
// where they are, as they do when a name moves: call CutAll to end them.
func (p *Proxy) Retarget(databaseURL string) error {
	target, err := parse(databaseURL)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = target.Host
	return nil
}

// SetDelay adds d to every round trip, without limiting throughput.
func (p *Proxy) SetDelay(d time.Duration) { p.delay.Store(int64(d)) }

// CutAll closes every open connection.
func (p *Proxy) CutAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		l.cut()
	}
}

// Blackhole lets nothing through in either direction, not even a hang-up, until heal
// is called. What was sent meanwhile then arrives late, as after a partition.
func (p *Proxy) Blackhole() (heal func()) {
	silence := make(chan struct{})
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.silence == nil { // Of two black holes at once, the first decides when both end.
		p.silence = silence
	}
	return sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.silence == silence {
			p.silence = nil
		}
		close(silence)
	})
}

// Close ends every connection and waits for the proxy's goroutines.
func (p *Proxy) Close() {
	p.stop()
	_ = p.listener.Close()
	p.running.Wait()
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.running.Go(func() { p.serve(client) })
	}
}

func (p *Proxy) serve(client net.Conn) {
	ctx, cut := context.WithCancel(p.alive)
	defer cut()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	l := &link{proxy: p, ctx: ctx, cut: cut, client: client}

	p.mu.Lock()
	p.links[l] = struct{}{}
	target := p.target
	p.mu.Unlock()
	l.run(target)
	p.mu.Lock()
	delete(p.links, l)
	p.mu.Unlock()
}

// awaitNetwork waits out a black hole.
func (p *Proxy) awaitNetwork(ctx context.Context) {
	p.mu.Lock()
	silence := p.silence
	p.mu.Unlock()
	if silence != nil {
		select {
		case <-silence:
		case <-ctx.Done():
		}
	}
}
