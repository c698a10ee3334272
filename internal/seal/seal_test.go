package seal

import (
	"bytes"
	"errors"
	"testing"
)

func parse(t *testing.T, list string) *Keys {
	t.Helper()
	keys, err := Parse(list)
	if err != nil {
		t.Fatal(err)
	}
	return keys
}

func TestAValueOpensOnlyWholeWithItsKeyAndItsContext(t *testing.T) {
	old, fresh := NewKey(), NewKey()
	secret, context := []byte("0123456789"), []byte("row 1")
	sealed := parse(t, old).Seal(nil, secret, context)
	rotated := parse(t, fresh+", "+old)
	if opened, err := rotated.Open(sealed, context); err != nil || !bytes.Equal(opened, secret) || bytes.Contains(sealed, secret) {
		t.Fatalf("opened %q, %v", opened, err)
	}
	if len(sealed) != len(secret)+Overhead {
		t.Errorf("sealing added %d bytes, want %d", len(sealed)-len(secret), Overhead)
	}
	if _, err := parse(t, fresh).Open(sealed, context); !errors.Is(err, ErrUnknownKey) {
		t.Errorf("another key gives %v", err)
	}
	if _, err := rotated.Open(sealed, []byte("row 2")); !errors.Is(err, ErrBroken) {
		t.Errorf("another row gives %v", err)
	}
	for i := range sealed {
		edited := bytes.Clone(sealed)
		edited[i] ^= 1
		_, editedErr := rotated.Open(edited, context)
		_, cutErr := rotated.Open(sealed[:i], context)
		if editedErr == nil || cutErr == nil {
			t.Errorf("a change at byte %d went unnoticed", i)
		}
	}
}

func TestAWornSubkeyIsReplacedAndStillOpens(t *testing.T) {
	keys := parse(t, NewKey())
	keys.sealing.Load().uses.Store(sealsPerSubkey - 1)
	last, next := keys.Seal(nil, nil, nil), keys.Seal(nil, nil, nil)
	if _, err := keys.Open(last, nil); err != nil || header(last) == header(next) {
		t.Errorf("got %v, with headers %x and %x", err, header(last), header(next))
	}
}

func TestABadKeyIsNamedAndNeverQuoted(t *testing.T) {
	for _, bad := range []string{"hunter2", "c2hvcnQ="} {
		if _, err := Parse(NewKey() + "," + bad); err == nil || !bytes.HasPrefix([]byte(err.Error()), []byte("key 2 ")) || bytes.Contains([]byte(err.Error()), []byte(bad)) {
			t.Errorf("%s gives %v", bad, err)
		}
	}
}
