//go:build unix

package embedded

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	library = "github.com/fergusstrange/embedded-postgres/v2"
	// realBinVariable tells the second run of TestDownload where a real PostgreSQL is.
	realBinVariable = "SENDONCE_TEST_DOWNLOAD_REAL_BIN"
	// brokenMajor's archive has the right checksum, and programs that cannot run.
	brokenMajor = 17
)

// The library has the checksums of the real archives compiled in, so no stand-in could pass them.
// This test therefore runs itself again, built with a copy of the library that lists our own archives.
func TestDownload(t *testing.T) {
	realBin := os.Getenv(realBinVariable)
	if realBin == "" {
		rerunWithOurChecksums(t)
		return
	}

	t.Run("a good archive starts a server and is fetched once", func(t *testing.T) {
		host := newDownloadHost(t, realBin)
		for run, announced := range []bool{true, false} {
			var progress strings.Builder
			server, err := Start(t.Context(), Options{Dir: t.TempDir(), Progress: &progress})
			check(t, err)
			check(t, server.Stop())
			if host.requests != 1 || strings.Contains(progress.String(), "Downloading") != announced {
				t.Errorf("run %d: %d requests so far, and it said %q", run+1, host.requests, progress.String())
			}
		}
	})

	for name, test := range map[string]struct {
		spoil func(archive []byte) []byte
		want  string
	}{
		// Bytes 4 to 7 of a gzip file are its time, so this archive would still unpack.
		"a wrong checksum":   {spoil: func(archive []byte) []byte { archive[4]++; return archive }, want: "SHA-256 mismatch"},
		"a cut-off transfer": {spoil: func(archive []byte) []byte { return archive[:len(archive)/2] }, want: "unexpected EOF"},
	} {
		t.Run(name+" is refused and not cached", func(t *testing.T) {
			host := newDownloadHost(t, realBin)
			host.spoil = test.spoil
			_, err := findBinaries(t.Context(), Options{Progress: io.Discard}, anyMajor, account{})
			wantAdvice(t, err, test.want)

			host.spoil = nil
			_, err = findBinaries(t.Context(), Options{Progress: io.Discard}, anyMajor, account{})
			if err != nil || host.requests != 2 {
				t.Errorf("the next run: %v after %d requests in all", err, host.requests)
			}
		})
	}

	t.Run("programs that cannot run say why", func(t *testing.T) {
		newDownloadHost(t, realBin)
		_, err := findBinaries(t.Context(), Options{Progress: io.Discard}, brokenMajor, account{})
		wantAdvice(t, err, "libxml2.so.2 is missing")
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantAdvice(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), binVariable) {
		t.Errorf("got %v; want %q, and advice", err, cause)
	}
}

// archiveOf packs scripts that run the real programs, laid out as the named release is.
func archiveOf(t *testing.T, name, realBin string) []byte {
	files := fstest.MapFS{}
	for _, program := range []string{"postgres", "initdb", "pg_ctl", "psql", "createdb"} {
		script := fmt.Sprintf(`exec %q "$@"`, filepath.Join(realBin, program))
		if strings.Contains(name, string(downloads[brokenMajor])) {
			script = "echo libxml2.so.2 is missing >&2; exit 127"
		}
		files[strings.TrimSuffix(name, ".tar.gz")+"/bin/"+program] = &fstest.MapFile{Data: []byte("#!/bin/sh\n" + script + "\n"), Mode: 0o700}
	}
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	packed := tar.NewWriter(zipped)
	check(t, packed.AddFS(files))
	check(t, packed.Close())
	check(t, zipped.Close())
	return archive.Bytes()
}

// downloadHost stands in, on loopback, for the host of the archives.
type downloadHost struct {
	requests int
	spoil    func(archive []byte) []byte
}

// newDownloadHost makes a machine with no PostgreSQL and an empty cache, whose downloads all go to the stand-in.
func newDownloadHost(t *testing.T, realBin string) *downloadHost {
	pretendInstalled(t)
	// Under root, another user runs what is cached, and cannot enter a test's own directory.
	cache, err := os.MkdirTemp("", "sendonce-download-")
	check(t, err)
	realCache := rootCache
	rootCache = cache
	t.Cleanup(func() { rootCache = realCache; check(t, os.RemoveAll(cache)) })

	host := &downloadHost{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host.requests++
		archive := archiveOf(t, path.Base(r.URL.Path), realBin)
		w.Header().Set("Content-Length", strconv.Itoa(len(archive)))
		if host.spoil != nil {
			archive = host.spoil(archive)
		}
		_, _ = w.Write(archive)
	}))
	t.Cleanup(server.Close)
	downloadClient = &http.Client{Transport: &http.Transport{
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
		},
	}}
	return host
}

func rerunWithOurChecksums(t *testing.T) {
	realBin, err := findBinaries(t.Context(), Options{Progress: io.Discard}, anyMajor, account{})
	check(t, err)
	goTool := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "go", args...)
		command.Env = append(os.Environ(), realBinVariable+"="+realBin)
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, output)
		}
		return strings.TrimSpace(string(output))
	}

	dir := t.TempDir()
	libraryCopy, modFile := filepath.Join(dir, "library"), filepath.Join(dir, "go.mod")
	check(t, os.CopyFS(libraryCopy, os.DirFS(goTool("list", "-m", "-f", "{{.Dir}}", library))))
	manifest := filepath.Join(libraryCopy, "internal", "binaries", "manifest.json")
	text, err := os.ReadFile(manifest)
	check(t, err)
	var archives map[string]map[string]string
	check(t, json.Unmarshal(text, &archives))
	for name := range archives {
		archives[name] = map[string]string{"url": "http://127.0.0.1/" + name, "sha256": fmt.Sprintf("%x", sha256.Sum256(archiveOf(t, name, realBin)))}
	}
	text, err = json.Marshal(archives)
	check(t, err)
	check(t, os.WriteFile(manifest, text, 0o600))

	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join("..", "..", name))
		check(t, err)
		check(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	goTool("mod", "edit", "-replace", library+"="+libraryCopy, modFile)
	t.Log(goTool("test", "-modfile", modFile, "-count=1", "-v", "-run", "^"+t.Name()+"$", "."))
}
