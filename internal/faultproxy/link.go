package faultproxy

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"sync"
	"time"
)

const (
	bufferBytes = 64 << 10
	// inFlight bounds the pieces that one connection has on their delayed way to the server.
	inFlight = 256
)

// link is one client's connection and the server connection made for it.
type link struct {
	proxy  *Proxy
	ctx    context.Context
	cut    context.CancelFunc
	client net.Conn
}

// parcel is a run of whole messages, and when the server may have it.
type parcel struct {
	messages []byte
	due      time.Time
}

func (l *link) run(target string) {
	l.proxy.awaitNetwork(l.ctx)
	requests := bufio.NewReaderSize(l.client, bufferBytes)
	startup, err := readStartup(requests, l.client)
	if err != nil {
		return
	}
	server, err := new(net.Dialer).DialContext(l.ctx, "tcp", target)
	if err != nil {
		return
	}
	context.AfterFunc(l.ctx, func() { _ = server.Close() })

	parcels := make(chan parcel, inFlight)
	parcels <- parcel{messages: startup}
	var pumps sync.WaitGroup
	pumps.Go(func() { l.readRequests(requests, parcels) })
	pumps.Go(func() { l.deliverRequests(parcels, server) })
	l.relayReplies(bufio.NewReaderSize(server, bufferBytes))
	pumps.Wait()
}

func (l *link) readRequests(from *bufio.Reader, parcels chan<- parcel) {
	defer close(parcels)
	commits := commitSpotter{}
	var pending bytes.Buffer
	for {
		start := pending.Len()
		kind, body, err := readMessage(from, &pending)
		last := err != nil || commits.runsCommit(kind, body) && l.proxy.spring(cutBefore) != nil
		if last {
			pending.Truncate(start)
		} else if from.Buffered() > 0 {
			continue
		}
		select {
		case parcels <- parcel{bytes.Clone(pending.Bytes()), time.Now().Add(time.Duration(l.proxy.delay.Load()))}:
			pending.Reset()
		case <-l.ctx.Done():
			return
		}
		if last {
			return
		}
	}
}

func (l *link) deliverRequests(parcels <-chan parcel, server io.Writer) {
	defer l.hangUp()
	for next := range parcels {
		time.Sleep(time.Until(next.due))
		if !l.pass(server, next.messages) {
			return
		}
	}
}

func (l *link) relayReplies(from *bufio.Reader) {
	defer l.hangUp()
	var pending bytes.Buffer
	for {
		kind, body, err := readMessage(from, &pending)
		if err != nil || confirmsCommit(kind, body) && !l.survivesCommit() {
			return
		}
		if from.Buffered() == 0 {
			if !l.pass(l.client, pending.Bytes()) {
				return
			}
			pending.Reset()
		}
	}
}

// survivesCommit applies any trap to the reply to COMMIT, and reports whether it goes on.
func (l *link) survivesCommit() bool {
	trap := l.proxy.spring(cutAfter, holdReply)
	if trap == nil || trap.effect == cutAfter {
		return trap == nil
	}
	select {
	case <-trap.released:
		return true
	case <-l.ctx.Done():
		return false
	}
}

func (l *link) pass(to io.Writer, messages []byte) bool {
	l.proxy.awaitNetwork(l.ctx)
	_, err := to.Write(messages)
	return err == nil
}

func (l *link) hangUp() {
	l.proxy.awaitNetwork(l.ctx)
	l.cut()
}
