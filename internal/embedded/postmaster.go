package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// shutdown is one of PostgreSQL's ways to stop, by the name of the signal that asks for it.
type shutdown string

const (
	fastShutdown      shutdown = "INT"
	immediateShutdown shutdown = "QUIT"
)

const (
	// stopPatience is how long the last checkpoint may take before the server stops without it.
	stopPatience = time.Minute
	logTailLines = 8
)

var errPortTaken = errors.New("the port is taken or reserved")

// postmaster is PostgreSQL's main process.
type postmaster struct {
	cluster *cluster
	binDir  string
	process *os.Process
	exited  chan struct{}
	exitErr error // set before exited is closed
}

func startPostmaster(ctx context.Context, c *cluster, binDir string, args, env []string) (*postmaster, error) {
	if err := c.clearStalePID(); err != nil {
		return nil, err
	}
	log, err := c.create(logFile)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := c.command(context.WithoutCancel(ctx), binDir, "postgres", args...)
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdout, cmd.Stderr = log, log
	wait, err := c.startTethered(cmd)
	if err != nil {
		return nil, fmt.Errorf("start PostgreSQL: %w", err)
	}
	p := &postmaster{cluster: c, binDir: binDir, process: cmd.Process, exited: make(chan struct{})}
	go func() {
		p.exitErr = wait()
		close(p.exited)
	}()

	for !p.ready() {
		select {
		case <-p.exited:
			return nil, p.failure("did not start")
		case <-ctx.Done():
			return nil, errors.Join(fmt.Errorf("start PostgreSQL: %w", ctx.Err()), p.stop(immediateShutdown))
		case <-time.After(pollInterval):
		}
	}
	return p, nil
}

// ready reads the status that PostgreSQL publishes. Connecting instead might reach another program on the port.
func (p *postmaster) ready() bool {
	pid, status := p.cluster.published()
	return pid == strconv.Itoa(p.process.Pid) && status == "ready"
}

// published returns the process id and status in PostgreSQL's pid file, as far as they are written.
func (c *cluster) published() (pid, status string) {
	const statusLine = 7
	text, _ := c.files.ReadFile(pidFile)
	lines := strings.Split(string(text), "\n")
	if len(lines) > statusLine {
		status = strings.TrimSpace(lines[statusLine])
	}
	return strings.TrimSpace(lines[0]), status
}

func (p *postmaster) stop(mode shutdown) error {
	if err := p.signal(mode); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return fmt.Errorf("stop PostgreSQL: %w", err)
	}
	select {
	case <-p.exited:
	case <-time.After(stopPatience):
		_ = p.process.Kill()
		<-p.exited
	}
	if mode == fastShutdown && p.exitErr != nil {
		return p.failure("did not stop cleanly")
	}
	return nil
}

// failure explains an exit with the end of the server's log.
func (p *postmaster) failure(what string) error {
	text, _ := p.cluster.files.ReadFile(logFile)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	tail := strings.Join(lines[max(0, len(lines)-logTailLines):], "\n")
	// PostgreSQL has one exit code for every failure, so only its log tells this one apart.
	if strings.Contains(tail, "could not create any TCP/IP sockets") {
		return errPortTaken
	}
	return errors.Join(fmt.Errorf("PostgreSQL in %s %s:\n%s", p.cluster.files.Name(), what, tail), p.exitErr)
}
