package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Everything lives in one subdirectory of Options.Dir, so no directory of the user's changes owner or mode.
const (
	clusterDir   = "embedded-postgres"
	dataDir      = "data"
	stagingDir   = "data.new"
	lockFile     = "lock"
	logFile      = "server.log"
	passwordFile = "password"
	pidFile      = "data/postmaster.pid"
)

const (
	// lockPatience lets the server of a killed process finish exiting.
	lockPatience = 3 * time.Second
	pollInterval = 10 * time.Millisecond
)

// ErrInUse means that another server is running on the directory.
var ErrInUse = errors.New("in use by another running PostgreSQL")

// cluster is a server's directory, locked for this process.
type cluster struct {
	// files cannot be led outside by a link, which matters when root works in another user's directory.
	files *os.Root
	dir   *os.File
	lock  *os.File
	owner account
}

func openCluster(ctx context.Context, parent string) (*cluster, error) {
	c := &cluster{}
	err := c.open(ctx, parent)
	if err == nil {
		return c, nil
	}
	c.close()
	if errors.Is(err, ErrInUse) {
		return nil, fmt.Errorf("%s is %w: stop that one, or choose another directory", parent, err)
	}
	return nil, fmt.Errorf("cannot keep PostgreSQL's data in %s: %w", parent, err)
}

func (c *cluster) open(ctx context.Context, parent string) error {
	path, err := filepath.Abs(filepath.Join(parent, clusterDir))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(path, parentMode); err != nil {
		return err
	}
	if c.files, err = os.OpenRoot(path); err != nil {
		return err
	}
	if c.dir, err = c.files.Open("."); err != nil {
		return err
	}
	if err := c.files.Chmod(".", 0o700); err != nil {
		return err
	}
	if c.lock, err = c.files.OpenFile(lockFile, os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return err
	}
	if err := c.awaitLock(ctx); err != nil {
		return err
	}
	c.owner, err = adopt(c.files)
	return err
}

func (c *cluster) awaitLock(ctx context.Context) error {
	deadline := time.Now().Add(lockPatience)
	for {
		if err := tryLock(c.lock); !errors.Is(err, ErrInUse) || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func (c *cluster) close() {
	_ = c.lock.Close()
	_ = c.dir.Close()
	if c.files != nil {
		_ = c.files.Close()
	}
}

// majorVersion returns the PostgreSQL version that wrote the data, or anyMajor if there is no data.
func (c *cluster) majorVersion() (int, error) {
	if _, err := c.files.Stat(dataDir); errors.Is(err, fs.ErrNotExist) {
		return anyMajor, nil
	}
	text, err := c.files.ReadFile(dataDir + "/PG_VERSION")
	if err != nil {
		return 0, fmt.Errorf("the data in %s is damaged: %w", c.files.Name(), err)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major <= 0 {
		return 0, fmt.Errorf("the data in %s is damaged: PG_VERSION holds %.20q", c.files.Name(), text)
	}
	return major, nil
}

func (c *cluster) password() (string, error) {
	text, err := c.files.ReadFile(passwordFile)
	if err != nil {
		return "", fmt.Errorf("read PostgreSQL's password in %s: %w", c.files.Name(), err)
	}
	return strings.TrimSpace(string(text)), nil
}

func (c *cluster) initialize(ctx context.Context, binDir, password string) error {
	return c.populate(password, c.command(ctx, binDir, "initdb",
		"--pgdata", c.ownerPath(stagingDir),
		"--username", superuser, "--pwfile", c.ownerPath(passwordFile), "--auth", "scram-sha-256",
		"--encoding", "UTF8", "--locale", "C", "--no-instructions"))
}

// populate runs a program that fills the staging directory, then moves that into place,
// so that an interrupted first start is never mistaken for a database.
func (c *cluster) populate(password string, fill *exec.Cmd) error {
	if err := c.files.RemoveAll(stagingDir); err != nil {
		return err
	}
	file, err := c.create(passwordFile)
	if err != nil {
		return err
	}
	_, err = file.WriteString(password + "\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if output, err := fill.CombinedOutput(); err != nil {
		return fmt.Errorf("%s in %s: %w\n%s", filepath.Base(fill.Path), c.files.Name(), err, output)
	}
	return c.files.Rename(stagingDir, dataDir)
}

// create makes an empty file that belongs to the cluster's owner.
func (c *cluster) create(name string) (*os.File, error) {
	file, err := c.files.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	if err := c.owner.take(c.files, name); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// command prepares a program that works on the cluster's files. Name them to it with ownerPath.
func (c *cluster) command(ctx context.Context, binDir, program string, args ...string) *exec.Cmd {
	cmd := c.owner.command(ctx, filepath.Join(binDir, program), args...)
	cmd.Env = environment()
	cmd.ExtraFiles = c.inheritedFiles()
	return cmd
}

// environment leaves out the PG variables, which describe the user's own servers and not this one.
func environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PG") })
	return append(env, "LC_ALL=C")
}
