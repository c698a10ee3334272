package embedded

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"runtime"
	"time"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

// downloadClient waits longer than the library's own, for slow connections.
var downloadClient = &http.Client{Timeout: 15 * time.Minute}

var downloads = map[int]embeddedpostgres.PostgresVersion{
	15: embeddedpostgres.V15,
	16: embeddedpostgres.V16,
	17: embeddedpostgres.V17,
	18: embeddedpostgres.V18,
}

// download fetches a checksummed build into a cache, unless it is there already.
func download(ctx context.Context, options Options, major int, owner account) (string, error) {
	version, ok := downloads[major]
	if !ok {
		return "", fmt.Errorf("only versions %d to %d are on offer", oldestMajor, newestMajor)
	}
	cache, err := owner.downloadCache()
	if err != nil {
		return "", err
	}
	request := embeddedpostgres.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH}
	build, err := embeddedpostgres.DownloadProvider{CacheDir: cache, Offline: true}.Acquire(ctx, request)
	if err != nil {
		_, _ = fmt.Fprintf(options.Progress, "Downloading PostgreSQL %d, once\n", major)
		if build, err = (embeddedpostgres.DownloadProvider{CacheDir: cache, Client: downloadClient}).Acquire(ctx, request); err != nil {
			return "", err
		}
	}
	defer func() { _ = build.Release() }()
	return filepath.Join(build.Dir, "bin"), owner.share(cache)
}
