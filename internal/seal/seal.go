// Package seal encrypts and authenticates stored data with AES-256-GCM, under keys that the database does not have.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	keySize = 32
	// IDSize is how many bytes at the start of a sealed value name its key.
	IDSize   = 4
	saltSize = 8
	// Overhead is what sealing adds to a secret: the header, and GCM's nonce and tag.
	Overhead = IDSize + saltSize + 12 + 16
	// sealsPerSubkey is well under the 2^32 messages for which GCM's random nonces are safe.
	// A busy installation would pass that in a day, so it seals under subkeys that it keeps replacing.
	sealsPerSubkey = 1 << 28
	cachedSubkeys  = 1024
)

// Why a value cannot be opened.
var (
	ErrUnknownKey = errors.New("it is sealed under a data key that this instance does not have")
	ErrBroken     = errors.New("it does not match its seal")
)

// ID names a key, and tells nothing about it.
type ID [IDSize]byte

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// header begins each sealed value: the key's id, then the salt of the subkey.
type header [IDSize + saltSize]byte

type key struct {
	id            ID
	secret, index []byte
}

type subkey struct {
	header header
	cipher.AEAD
	uses atomic.Int64
}

// Keys are an installation's data keys. The first seals, and all open.
type Keys struct {
	keys    []key
	sealing atomic.Pointer[subkey]
	subkeys *lru.Cache[header, *subkey]
}

// NewKey returns a new key as the setting spells it.
func NewKey() string {
	secret := make([]byte, keySize)
	_, _ = rand.Read(secret) // It never fails.
	return base64.StdEncoding.EncodeToString(secret)
}

// Parse reads keys in base64, with commas between. With none it returns nil.
func Parse(list string) (*Keys, error) {
	k := &Keys{}
	for i, text := range strings.Fields(strings.ReplaceAll(list, ",", " ")) {
		secret, err := base64.StdEncoding.DecodeString(text)
		if err != nil || len(secret) != keySize {
			return nil, fmt.Errorf("key %d must be %d bytes in base64, as from: openssl rand -base64 %[2]d", i+1, keySize)
		}
		k.keys = append(k.keys, key{id: ID(derive(secret, nil, "id")), secret: secret, index: derive(secret, nil, "index")})
	}
	if k.keys == nil {
		return nil, nil
	}
	k.subkeys, _ = lru.New[header, *subkey](cachedSubkeys) // It fails only for a size below one.
	k.renew()
	return k, nil
}

func derive(secret, salt []byte, purpose string) []byte {
	derived, _ := hkdf.Key(sha256.New, secret, salt, "sendonce "+purpose, keySize) // It fails only for a size that is too large.
	return derived
}

func (k key) subkey(h header) *subkey {
	// Neither call fails with a key of this size.
	block, _ := aes.NewCipher(derive(k.secret, h[IDSize:], "seal"))
	gcm, _ := cipher.NewGCMWithRandomNonce(block)
	return &subkey{header: h, AEAD: gcm}
}

func (k *Keys) renew() {
	var h header
	copy(h[:], k.keys[0].id[:])
	_, _ = rand.Read(h[IDSize:])
	k.sealing.Store(k.keys[0].subkey(h))
}

// Current is the id of the key that seals.
func (k *Keys) Current() ID { return k.keys[0].id }

// Has reports whether one of the keys has the id.
func (k *Keys) Has(id ID) bool { return k.find(id) >= 0 }

func (k *Keys) find(id ID) int {
	return slices.IndexFunc(k.keys, func(candidate key) bool { return candidate.id == id })
}

// Seal appends the encrypted secret to dst. The result opens only with the same context, which is not part of it.
func (k *Keys) Seal(dst, secret, context []byte) []byte {
	current := k.sealing.Load()
	if current.uses.Add(1) == sealsPerSubkey {
		k.renew()
	}
	return current.Seal(append(dst, current.header[:]...), nil, secret, context)
}

// Open returns the secret of a sealed value.
func (k *Keys) Open(sealed, context []byte) ([]byte, error) {
	if len(sealed) < len(header{}) {
		return nil, ErrBroken
	}
	h := header(sealed)
	opener := k.sealing.Load()
	if opener.header != h {
		var cached bool
		if opener, cached = k.subkeys.Get(h); !cached {
			i := k.find(ID(h[:]))
			if i < 0 {
				return nil, ErrUnknownKey
			}
			opener = k.keys[i].subkey(h)
			k.subkeys.Add(h, opener)
		}
	}
	secret, err := opener.Open(nil, nil, sealed[len(h):], context)
	if err != nil {
		return nil, ErrBroken
	}
	return secret, nil
}

// Digests returns a keyed digest of the text under each key, the current one first. A sealed value is found by its digest.
func (k *Keys) Digests(text string) (digests []string) {
	for _, key := range k.keys {
		mac := hmac.New(sha256.New, key.index)
		mac.Write([]byte(text))
		digests = append(digests, "sealed:"+base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18]))
	}
	return digests
}
