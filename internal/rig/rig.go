// Package rig runs the real sendonce binary from outside, as an operator would,
// for the benchmark and the failure drills.
package rig

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const mainPackage = "github.com/sendonce/sendonce/cmd/sendonce"

// Build compiles the binary into dir and returns its path. The working directory must be in the module.
func Build(ctx context.Context, dir string) (string, error) {
	if _, err := output(exec.CommandContext(ctx, "go", "build", "-o", dir+string(filepath.Separator), mainPackage)); err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(dir, "sendonce"))
}

// Rig is one installation: a binary and its database.
type Rig struct {
	Binary      string
	DatabaseURL string
	// DataKey, if it is set, is given to every command.
	DataKey string
}

// Settings are environment variables by their full names, such as SENDONCE_WORKERS.
type Settings map[string]string

// Migrate brings the schema up to date.
func (r Rig) Migrate(ctx context.Context) error {
	_, err := r.Run(ctx, "migrate")
	return err
}

// Distribute spreads the customers over shards: on a Citus cluster, or for a test within one plain PostgreSQL.
func (r Rig) Distribute(ctx context.Context, shards int, onCitus bool) error {
	_, err := r.Run(ctx, DistributeArgs(shards, onCitus)...)
	return err
}

// DistributeArgs is the command line of [Rig.Distribute].
func DistributeArgs(shards int, onCitus bool) []string {
	return []string{"distribute", fmt.Sprint("--shards=", shards), fmt.Sprint("--without-citus=", !onCitus)}
}

// CreateKey returns the secret of a new API key.
func (r Rig) CreateKey(ctx context.Context, name string, scopes ...string) (string, error) {
	secret, err := r.Run(ctx, "keys", "create", "--name", name, "--scope", strings.Join(scopes, ","))
	return strings.TrimSpace(secret), err
}

// Verify checks the books. Its error names each break.
func (r Rig) Verify(ctx context.Context) error {
	_, err := r.Run(ctx, "verify")
	return err
}

// Run runs a subcommand to its end and returns its standard output.
func (r Rig) Run(ctx context.Context, args ...string) (string, error) {
	return output(r.command(ctx, nil, args...))
}

// command leaves out the caller's own SENDONCE_* variables, which could name a real provider.
func (r Rig) command(ctx context.Context, settings Settings, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.Binary, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SENDONCE_") })
	cmd.Env = append(cmd.Env, "SENDONCE_DATABASE_URL="+r.DatabaseURL)
	if r.DataKey != "" {
		cmd.Env = append(cmd.Env, "SENDONCE_DATA_KEY="+r.DataKey)
	}
	for name, value := range settings {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s%s", filepath.Base(cmd.Path), cmd.Args[1], err, &stdout, &stderr)
	}
	return stdout.String(), nil
}
