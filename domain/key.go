package domain

import (
	"errors"
	"strings"
)

const maxKeyLength = 255

// Key is an idempotency key in its one canonical spelling.
type Key string

// ErrBadKey is a missing or malformed idempotency key.
var ErrBadKey = errors.New("send one Idempotency-Key of 1 to 255 printable ASCII characters")

// ParseKey reads a key, bare or as a quoted structured-field string. A UUID is
// folded to lower case, because platforms disagree on how to print one.
func ParseKey(text string) (Key, error) {
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		text = unquote(quoted)
	}
	if !printableASCII(text, maxKeyLength) {
		return "", ErrBadKey
	}
	if _, isUUID := ParseID(text); isUUID {
		text = strings.ToLower(text)
	}
	return Key(text), nil
}

// unquote reads what follows an opening quote, and returns "" if that is malformed.
func unquote(quoted string) string {
	var text []byte
	for i := 0; i < len(quoted); i++ {
		switch last := i == len(quoted)-1; {
		case quoted[i] == '"' && last:
			return string(text)
		case quoted[i] == '\\' && !last && (quoted[i+1] == '"' || quoted[i+1] == '\\'):
			i++
		case quoted[i] == '"' || quoted[i] == '\\':
			return ""
		}
		text = append(text, quoted[i])
	}
	return ""
}

// Under returns the key's id for one customer of one installation. It is also
// the id of the transfer that the key sends, and so the provider's reference.
func (k Key) Under(installation ID, customer CustomerID) ID {
	return installation.Derive("key", string(customer), string(k))
}

// Operation is the kind of call. Each has keys of its own.
type Operation string

// Fingerprint tells one request from another: a version byte, then a digest of its parsed fields.
type Fingerprint [17]byte

// A field added later joins the digest only when it is set, or else under a new
// version that is compared by the old rule too: stored fingerprints must keep matching.
const fingerprintVersion = 1

func fingerprint(fields ...string) Fingerprint {
	sum := digest(nil, fields)
	return Fingerprint(append([]byte{fingerprintVersion}, sum[:]...))
}
