package embedded

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const (
	binVariable = "SENDONCE_POSTGRES_BIN"

	anyMajor    = 0
	oldestMajor = 15
	newestMajor = 18
)

// installPlaces are where Debian, Red Hat, Homebrew and the Windows installer put PostgreSQL, off the PATH.
var installPlaces = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	`C:\Program Files\PostgreSQL\*\bin`,
}

// findBinaries returns a directory of programs that owner can run on data of the given major version.
func findBinaries(ctx context.Context, options Options, major int, owner account) (string, error) {
	if dir := cmp.Or(options.BinDir, os.Getenv(binVariable)); dir != "" {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return "", err
		}
		if err := checkBinaries(ctx, dir, major, owner); err != nil {
			return "", fmt.Errorf("set %s to the bin directory of a PostgreSQL that fits, or unset it: %w", binVariable, err)
		}
		return dir, nil
	}
	for _, dir := range installed() {
		if checkBinaries(ctx, dir, major, owner) == nil {
			return dir, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	wanted := cmp.Or(major, newestMajor)
	dir, err := download(ctx, options, wanted, owner)
	if err == nil {
		err = checkBinaries(ctx, dir, major, owner)
	}
	if err != nil {
		return "", fmt.Errorf("PostgreSQL %d is not installed and its download failed; try again, install it, or set %s to its bin directory: %w",
			wanted, binVariable, err)
	}
	return dir, nil
}

// installed lists the PostgreSQL on the PATH, then the others from newest to oldest.
func installed() []string {
	var dirs []string
	if path, err := exec.LookPath("postgres"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	for _, pattern := range installPlaces {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	return dirs
}

func checkBinaries(ctx context.Context, dir string, dataMajor int, owner account) error {
	output, err := owner.command(ctx, filepath.Join(dir, "postgres"), "--version").Output()
	if exit, ran := errors.AsType[*exec.ExitError](err); ran {
		// What it printed names the cause, which is usually a missing system library.
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(exit.Stderr))
	}
	if err != nil {
		return fmt.Errorf("%s cannot run PostgreSQL from %s: %w", owner, dir, err)
	}
	var major int
	if _, err := fmt.Sscanf(string(output), "postgres (PostgreSQL) %d", &major); err != nil {
		return fmt.Errorf("the postgres in %s reports the unknown version %.60q", dir, output)
	}
	switch {
	case dataMajor != anyMajor && major != dataMajor:
		return fmt.Errorf("the data was written by PostgreSQL %d, but %s holds PostgreSQL %d", dataMajor, dir, major)
	case major < oldestMajor:
		return fmt.Errorf("%s holds PostgreSQL %d, but %d or later is needed", dir, major, oldestMajor)
	}
	return nil
}
