// Package embedded runs a private PostgreSQL server as a child process, for trying Sendonce,
// testing it and rehearsing failures. The server listens on loopback, asks for a random
// password and keeps its data between runs.
package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/jackc/pgx/v5"
)

const (
	host      = "127.0.0.1"
	superuser = "postgres"

	// portAttempts bounds the retries when another program takes a free port before PostgreSQL does.
	portAttempts = 3
)

// Options say where and how a server runs. Only Dir is required.
type Options struct {
	// Dir keeps the data between runs. It is made if missing, and only one subdirectory is used.
	Dir string
	// BinDir holds postgres and initdb. The default is SENDONCE_POSTGRES_BIN, then an
	// installed PostgreSQL, then a download.
	BinDir string
	// Port defaults to a free one.
	Port int
	// Settings are PostgreSQL parameters. Those that say where it listens are ignored.
	Settings map[string]string
	// Progress receives a line before each slow step.
	Progress io.Writer

	// sharedPassword is the superuser's on every node of a [Citus] cluster. A lone server makes up its own.
	sharedPassword string
}

// Server is a PostgreSQL server that this process started. Its methods are safe for concurrent use.
type Server struct {
	options  Options
	password string

	mu      sync.Mutex
	running *postmaster // nil while stopped
}

// Start starts a server on the data in options.Dir, which it first creates if there is none, and
// returns once the server accepts connections. Cancelling ctx later does not stop the server.
func Start(ctx context.Context, options Options) (*Server, error) {
	if options.Dir == "" {
		return nil, errors.New("no directory was given for PostgreSQL's data")
	}
	if options.Port < 0 || options.Port > 65535 {
		return nil, fmt.Errorf("PostgreSQL's port must be 1 to 65535, not %d", options.Port)
	}
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	c, err := openCluster(ctx, options.Dir)
	if err != nil {
		return nil, err
	}
	s := &Server{options: options}
	if err := s.start(ctx, c); err != nil {
		c.close()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, c *cluster) (err error) {
	major, err := c.majorVersion()
	if err != nil {
		return err
	}
	if s.options.BinDir, err = findBinaries(ctx, s.options, major, c.owner); err != nil {
		return err
	}
	if major == anyMajor {
		_, _ = fmt.Fprintf(s.options.Progress, "Creating a PostgreSQL database in %s\n", s.options.Dir)
		if err := c.initialize(ctx, s.options.BinDir, cmp.Or(s.options.sharedPassword, rand.Text())); err != nil {
			return err
		}
	}
	if s.password, err = c.password(); err != nil {
		return err
	}
	if s.options.Port != 0 {
		return s.launch(ctx, c)
	}
	for range portAttempts {
		if s.options.Port, err = freePort(ctx); err != nil {
			return err
		}
		if err = s.launch(ctx, c); !errors.Is(err, errPortTaken) {
			break
		}
	}
	return err
}

func (s *Server) launch(ctx context.Context, c *cluster) (err error) {
	settings := s.options.Settings
	args := []string{"-D", c.ownerPath(dataDir)}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		args = append(args, "-c", name+"="+settings[name])
	}
	// These come last, so that no setting overrides them.
	args = append(args, "-h", host, "-p", strconv.Itoa(s.Port()), "-c", "unix_socket_directories=")
	var env []string
	if s.options.sharedPassword != "" {
		env = append(env, "PGPASSWORD="+s.options.sharedPassword) // For its connections to the other nodes.
	}
	s.running, err = startPostmaster(ctx, c, s.BinDir(), args, env)
	if errors.Is(err, errPortTaken) {
		return fmt.Errorf("PostgreSQL cannot listen on port %d: %w", s.Port(), err)
	}
	return err
}

// URL returns the superuser's connection string, with its password, for the database "postgres".
func (s *Server) URL() string { return s.DatabaseURL("postgres") }

// DatabaseURL is like URL for another database on the server.
func (s *Server) DatabaseURL(name string) string {
	u := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(superuser, s.password),
		Host:     net.JoinHostPort(host, strconv.Itoa(s.Port())),
		Path:     "/" + name,
		RawQuery: "sslmode=disable",
	}
	return u.String()
}

// Port returns the loopback port that the server listens on.
func (s *Server) Port() int { return s.options.Port }

// PID returns the id of the server's main process, or zero while it is stopped.
func (s *Server) PID() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running == nil {
		return 0
	}
	return s.running.process.Pid
}

// Exec runs statements in a database, one after another on one connection.
func (s *Server) Exec(ctx context.Context, database string, statements ...string) error {
	conn, err := pgx.Connect(ctx, s.DatabaseURL(database))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%.80s: %w", statement, err)
		}
	}
	return nil
}

// BinDir returns the directory of the server's programs.
func (s *Server) BinDir() string { return s.options.BinDir }

// Command prepares a client program such as pg_dump, psql or pgbench, set to connect to the server.
// It runs as the caller, so it can use the caller's files. For pg_basebackup, see Backup.
func (s *Server) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.BinDir(), program), args...)
	cmd.Env = append(environment(), s.clientEnvironment()...)
	return cmd
}

func (s *Server) clientEnvironment() []string {
	return []string{"PGHOST=" + host, "PGPORT=" + strconv.Itoa(s.Port()), "PGUSER=" + superuser, "PGPASSWORD=" + s.password}
}

// Stop ends open sessions, writes a checkpoint and waits for the server to exit.
// It does nothing if the server has been stopped already.
func (s *Server) Stop() error { return s.halt(fastShutdown) }

// Crash ends the server at once with no checkpoint, so that its next start recovers from the log.
func (s *Server) Crash() error { return s.halt(immediateShutdown) }

// Restart stops the server if it is running, and starts it again at the same URL.
func (s *Server) Restart(ctx context.Context) error {
	if err := s.Stop(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running != nil {
		return nil // A concurrent Restart got here first.
	}
	c, err := openCluster(ctx, s.options.Dir)
	if err != nil {
		return err
	}
	if err := s.launch(ctx, c); err != nil {
		c.close()
		return err
	}
	return nil
}

func (s *Server) halt(mode shutdown) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.running
	if p == nil {
		return nil
	}
	s.running = nil
	defer p.cluster.close()
	return p.stop(mode)
}

func freePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return 0, fmt.Errorf("find a port for PostgreSQL: %w", err)
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
