package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/uuid"
)

// Store keeps the sends whose outcome is not known yet. Save and Delete return only once the change would survive a power cut.
type Store interface {
	Save(ctx context.Context, send Send) error
	// Delete succeeds for a key that is not there.
	Delete(ctx context.Context, key uuid.UUID) error
	List(ctx context.Context) ([]Send, error)
}

// FileStore is a [Store] with one file for each send, which only its owner can read. Processes may share one.
type FileStore struct{ dir string }

const extension = ".send.json"

// NewFileStore makes the directory if it is missing.
func NewFileStore(dir string) (*FileStore, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return &FileStore{dir: dir}, makeDir(dir)
}

// makeDir is [os.MkdirAll] for directories that must outlast a power cut.
func makeDir(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	return errors.Join(makeDir(parent), os.MkdirAll(dir, 0o700), syncDir(parent))
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // It cannot flush a directory that is opened for reading.
	}
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (s *FileStore) path(key uuid.UUID) string { return filepath.Join(s.dir, key.String()+extension) }

// Save implements [Store]. The file gets its name only once it is whole and on disk.
func (s *FileStore) Save(_ context.Context, send Send) error {
	draft, err := os.CreateTemp(s.dir, "draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err := errors.Join(json.NewEncoder(draft).Encode(send), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return errors.Join(os.Rename(draft.Name(), s.path(send.Key)), syncDir(s.dir))
}

// Delete implements [Store].
func (s *FileStore) Delete(_ context.Context, key uuid.UUID) error {
	if err := os.Remove(s.path(key)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return syncDir(s.dir)
}

// List implements [Store]. A damaged file is named in the error, is left where it is, and hides no other.
func (s *FileStore) List(context.Context) ([]Send, error) {
	files, err := os.ReadDir(s.dir)
	failures := []error{err}
	var sends []Send
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), extension) {
			continue
		}
		var send Send
		path := filepath.Join(s.dir, file.Name())
		switch text, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist): // It was settled meanwhile.
		case err != nil:
			failures = append(failures, err)
		case json.Unmarshal(text, &send) != nil || s.path(send.Key) != path:
			failures = append(failures, fmt.Errorf("%s is damaged: it does not hold the send with the key in its name", path))
		default:
			sends = append(sends, send)
		}
	}
	return sends, errors.Join(failures...)
}
