package faultproxy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
)

// Codes that a client sends in place of a protocol version, to ask for encryption.
const (
	tlsRequest = 80877103
	gssRequest = 80877104
)

var terminator = []byte{0}

// readStartup returns the first message that is meant for the server, which has no kind.
func readStartup(from *bufio.Reader, client io.Writer) ([]byte, error) {
	for {
		header, err := from.Peek(8)
		if err != nil {
			return nil, err
		}
		length, code := binary.BigEndian.Uint32(header), binary.BigEndian.Uint32(header[4:])
		var message bytes.Buffer
		if _, err := io.CopyN(&message, from, int64(length)); err != nil {
			return nil, err
		}
		if code != tlsRequest && code != gssRequest {
			return message.Bytes(), nil
		}
		if _, err := client.Write([]byte{'N'}); err != nil {
			return nil, err
		}
	}
}

// readMessage appends one whole message to pending.
func readMessage(from *bufio.Reader, pending *bytes.Buffer) (kind byte, body []byte, err error) {
	const headerBytes = 5
	header, err := from.Peek(headerBytes)
	if err != nil {
		return 0, nil, err
	}
	kind, start := header[0], pending.Len()
	length := max(headerBytes, 1+int64(binary.BigEndian.Uint32(header[1:])))
	if _, err := io.CopyN(pending, from, length); err != nil {
		return 0, nil, err
	}
	return kind, pending.Bytes()[start+headerBytes:], nil
}

// commitSpotter knows which of a connection's prepared statements are COMMIT, whose
// text crosses the wire only once.
type commitSpotter map[string]bool

func (s commitSpotter) runsCommit(kind byte, body []byte) bool {
	first, rest, _ := bytes.Cut(body, terminator)
	second, _, _ := bytes.Cut(rest, terminator)
	switch kind {
	case 'Q': // Query: text
		return isCommit(first)
	case 'P': // Parse: statement name, text
		s[string(first)] = isCommit(second)
	case 'B': // Bind: portal name, statement name
		return s[string(second)]
	}
	return false
}

// confirmsCommit reports whether a server's message is COMMIT's CommandComplete.
func confirmsCommit(kind byte, body []byte) bool { return kind == 'C' && isCommit(body) }

func isCommit(text []byte) bool {
	return bytes.EqualFold(bytes.Trim(text, " \t\n;\x00"), []byte("COMMIT"))
}
