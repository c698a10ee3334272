package http

import (
	"net"
	"net/http"
)

// maxHeaderLines bounds memory where net/http's limit in bytes does not: a line of six bytes takes a hundred.
const maxHeaderLines = 100

// LimitHeaderLines makes a server from [NewServer] answer 431 to a request with too many header lines.
func LimitHeaderLines(listener net.Listener) net.Listener { return countingListener{listener} }

type countingListener struct{ net.Listener }

func (l countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &countingConn{Conn: conn}, nil
}

// countingConn counts the header lines of each request as they are read.
type countingConn struct {
	net.Conn
	lines          int
	inLine, inBody bool
}

func countEachRequest(conn net.Conn, state http.ConnState) {
	if c, ok := conn.(*countingConn); ok && state == http.StateIdle {
		c.lines, c.inLine, c.inBody = 0, false, false
	}
}

func (c *countingConn) Read(p []byte) (n int, err error) {
	if c.lines <= maxHeaderLines {
		n, err = c.Conn.Read(p)
		c.count(p[:n])
	}
	if c.lines <= maxHeaderLines {
		return n, err
	}
	// A line without end meets the limit in bytes, and so gets net/http's own 431. An error would get a bare 400.
	for i := range p {
		p[i] = 'x'
	}
	return len(p), nil
}

func (c *countingConn) count(read []byte) {
	for i := 0; i < len(read) && !c.inBody; i++ {
		switch b := read[i]; {
		case b == '\r':
		case b != '\n':
			c.inLine = true
		case c.inLine:
			c.lines, c.inLine = c.lines+1, false
		default:
			c.inBody = c.lines > 0
		}
	}
}
