package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http/httputil"
	"slices"
	"strconv"
	"strings"
	"time"
)

const answerPatience = time.Minute

// connection speaks just enough HTTP/1.1. The load shares its cores with the service
// and PostgreSQL, so the work of net/http's client would come out of the result.
type connection struct {
	net.Conn
	reader *bufio.Reader
	body   []byte
}

// answer is a response. Its body lasts until the connection's next request.
type answer struct {
	status   int
	replayed bool
	last     bool // the service closes the connection after it
	cookie   string
	body     []byte
}

func dial(ctx context.Context, address string) (*connection, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &connection{Conn: conn, reader: bufio.NewReader(conn)}, nil
}

func (c *connection) roundTrip(request []byte, now time.Time) (a answer, err error) {
	if err := c.SetDeadline(now.Add(answerPatience)); err != nil {
		return a, err
	}
	if _, err := c.Write(request); err != nil {
		return a, err
	}
	line, err := c.reader.ReadSlice('\n')
	if err != nil {
		return a, err
	}
	_, rest, _ := bytes.Cut(line, []byte(" "))
	if a.status, err = strconv.Atoi(string(rest[:min(3, len(rest))])); err != nil {
		return a, fmt.Errorf("the answer is not HTTP: %q", line)
	}

	length, chunked := uint64(0), false
	for {
		if line, err = c.reader.ReadSlice('\n'); err != nil {
			return a, err
		}
		name, value, isHeader := bytes.Cut(line, []byte(":"))
		if !isHeader {
			break
		}
		// The service is net/http, which always writes names in this case.
		switch value = bytes.TrimSpace(value); string(name) {
		case "Content-Length":
			if length, err = strconv.ParseUint(string(value), 10, 30); err != nil {
				return a, err
			}
		case "Transfer-Encoding":
			chunked = true
		case "Connection":
			a.last = string(value) == "close"
		case "Set-Cookie":
			a.cookie, _, _ = strings.Cut(string(value), ";")
		case "Idempotent-Replayed":
			a.replayed = string(value) == "true"
		}
	}
	if chunked {
		a.body, err = c.readChunks()
		return a, err
	}
	c.body = slices.Grow(c.body[:0], int(length))[:length]
	a.body = c.body
	_, err = io.ReadFull(c.reader, c.body)
	return a, err
}

func (c *connection) readChunks() ([]byte, error) {
	body, err := io.ReadAll(httputil.NewChunkedReader(c.reader))
	if err != nil {
		return nil, err
	}
	_, err = c.reader.Discard(len("\r\n"))
	return body, err
}

// callOnce makes one request, which must be answered with status.
func callOnce(ctx context.Context, address string, r request, status int) (answer, error) {
	c, err := dial(ctx, address)
	if err != nil {
		return answer{}, err
	}
	defer c.Close()
	a, err := c.roundTrip(r.appendTo(nil), time.Now())
	if err == nil && a.status != status {
		err = fmt.Errorf("%s %s: status %d: %.300s", r.method, r.path, a.status, a.body)
	}
	return a, err
}
