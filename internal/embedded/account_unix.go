//go:build unix

package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// parentMode lets another user pass through the directories made here, but not list them.
const parentMode = 0o711

// rootCache replaces root's own cache directory, from which no other user could run a program.
var rootCache = "/var/cache/sendonce-postgres"

// account is the user that PostgreSQL runs as: the caller, or another user when the caller is root,
// whom PostgreSQL refuses.
type account struct {
	other *syscall.Credential // nil for the caller
}

func (a account) String() string {
	if a.other == nil {
		return "this user"
	}
	return fmt.Sprintf("user %d, who stands in for root,", a.other.Uid)
}

// adopt chooses the account for a cluster's files, and hands them over if they are still root's.
func adopt(files *os.Root) (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	info, err := files.Stat(".")
	if err != nil {
		return account{}, err
	}
	if stat := info.Sys().(*syscall.Stat_t); stat.Uid != 0 {
		return account{&syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}}, nil
	}
	a, err := unprivilegedAccount()
	if err != nil {
		return account{}, err
	}
	err = fs.WalkDir(files.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		return a.take(files, name)
	})
	if err != nil {
		return account{}, err
	}
	// The top goes last, so that an interrupted handover is done again.
	return a, a.take(files, ".")
}

func unprivilegedAccount() (account, error) {
	u, err := user.Lookup("postgres")
	if err != nil {
		u, err = user.Lookup("nobody")
	}
	if err != nil {
		return account{}, fmt.Errorf("PostgreSQL does not run as root, and there is no user postgres or nobody: %w", err)
	}
	uid, uidErr := strconv.Atoi(u.Uid)
	gid, gidErr := strconv.Atoi(u.Gid)
	return account{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, errors.Join(uidErr, gidErr)
}

func (a account) take(files *os.Root, name string) error {
	if a.other == nil {
		return nil
	}
	return files.Lchown(name, int(a.other.Uid), int(a.other.Gid))
}

// command prepares a program to run as the account. It gets its own process group, so that
// Ctrl-C reaches only this process, which stops the database last.
func (a account) command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: a.other}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// downloadCache returns where downloads go; empty means the library's place in the user's cache.
func (a account) downloadCache() (string, error) {
	if a.other == nil {
		return "", nil
	}
	return rootCache, os.MkdirAll(rootCache, parentMode)
}

// share lets the account run what root has downloaded.
func (a account) share(cache string) error {
	if a.other == nil {
		return nil
	}
	files, err := os.OpenRoot(cache)
	if err != nil {
		return err
	}
	defer files.Close()
	return fs.WalkDir(files.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return files.Chmod(name, 0o755)
	})
}

// inheritedFiles become descriptors 3 and 4 of every process that works on the cluster.
// With the second, the lock lasts until the last of them has gone.
func (c *cluster) inheritedFiles() []*os.File { return []*os.File{c.dir, c.lock} }

// ownerPath names a file in the cluster for a program that runs as its owner. On Linux another user
// gets there through the inherited descriptor, and so needs no rights to the directories above.
func (c *cluster) ownerPath(name string) string {
	if c.owner.other != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3/" + name
	}
	return filepath.Join(c.files.Name(), name)
}
