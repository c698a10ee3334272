package faultproxy

import (
	"slices"
	"sync"
)

type effect int

const (
	cutBefore effect = iota
	cutAfter
	holdReply
)

// Trap is a fault that waits for the next COMMIT on any connection, and strikes once.
type Trap struct {
	effect   effect
	sprung   chan struct{}
	released chan struct{}
	release  func()
}

// CutBeforeCommit lets a transaction's statements reach the server, but not its COMMIT.
func (p *Proxy) CutBeforeCommit() *Trap { return p.set(cutBefore) }

// CutAfterCommit lets the server commit, and cuts the connection in place of the reply.
func (p *Proxy) CutAfterCommit() *Trap { return p.set(cutAfter) }

// HoldCommitReply lets the server commit, and keeps the reply until Release.
func (p *Proxy) HoldCommitReply() *Trap { return p.set(holdReply) }

// Sprung is closed once the trap has struck.
func (t *Trap) Sprung() <-chan struct{} { return t.sprung }

// Release disarms a trap that has not struck, and lets a held reply go on.
func (t *Trap) Release() { t.release() }

func (p *Proxy) set(e effect) *Trap {
	t := &Trap{effect: e, sprung: make(chan struct{}), released: make(chan struct{})}
	t.release = sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.traps = slices.DeleteFunc(p.traps, func(other *Trap) bool { return other == t })
		close(t.released)
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.traps = append(p.traps, t)
	return t
}

// spring takes the oldest trap with one of the effects, if there is any.
func (p *Proxy) spring(effects ...effect) *Trap {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.traps, func(t *Trap) bool { return slices.Contains(effects, t.effect) })
	if i < 0 {
		return nil
	}
	t := p.traps[i]
	p.traps = slices.Delete(p.traps, i, i+1)
	close(t.sprung)
	return t
}
