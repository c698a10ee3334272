package rig

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"time"
)

const (
	listenVariable = "SENDONCE_LISTEN"

	// patience bounds both the wait for readiness and an orderly stop.
	patience     = time.Minute
	pollInterval = 10 * time.Millisecond
	logTailBytes = 2048
)

// Service is a running `sendonce serve`.
type Service struct {
	// Address is the API's host and port.
	Address string

	logPath string
	process *os.Process
	exited  chan struct{}
	exitErr error // set before exited is closed
}

// Serve starts the service and waits until it is ready. Its output is appended to logPath. It listens on
// a free loopback port unless settings hold SENDONCE_LISTEN, and is killed when ctx ends.
func (r Rig) Serve(ctx context.Context, logPath string, settings Settings) (*Service, error) {
	address, err := FreeAddress(ctx)
	if err != nil {
		return nil, err
	}
	all := Settings{listenVariable: address}
	maps.Copy(all, settings)
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := r.command(ctx, all, "serve")
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start sendonce serve: %w", err)
	}
	s := &Service{Address: all[listenVariable], logPath: logPath, process: cmd.Process, exited: make(chan struct{})}
	go func() {
		s.exitErr = cmd.Wait()
		close(s.exited)
	}()
	if err := s.AwaitReady(ctx); err != nil {
		s.Kill()
		return nil, err
	}
	return s, nil
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// URL returns the API's base URL.
func (s *Service) URL() string { return "http://" + s.Address }

// PID returns the process id.
func (s *Service) PID() int { return s.process.Pid }

// AwaitReady waits until /readyz answers 200.
func (s *Service) AwaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !s.ready(ctx) {
		select {
		case <-s.exited:
			return s.failure("exited before it was ready", s.exitErr)
		case <-ctx.Done():
			return s.failure("did not become ready", ctx.Err())
		case <-time.After(pollInterval):
		}
	}
	return nil
}

func (s *Service) ready(ctx context.Context) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL()+"/readyz", nil)
	if err != nil {
		return false
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// Signal sends a signal and does not wait.
func (s *Service) Signal(signal os.Signal) error { return s.process.Signal(signal) }

// Stop sends SIGTERM and waits. Anything but an orderly exit is an error.
func (s *Service) Stop() error {
	if err := s.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
		s.Kill()
		return fmt.Errorf("stop sendonce serve: %w", err)
	}
	overdue := time.AfterFunc(patience, s.Kill)
	defer overdue.Stop()
	return s.Wait()
}

// Kill ends the process with no warning, if it is still running, and waits until it has gone.
func (s *Service) Kill() {
	_ = s.process.Kill()
	<-s.exited
}

// Wait waits for the process to exit. Anything but exit code 0 is an error.
func (s *Service) Wait() error {
	<-s.exited
	if s.exitErr != nil {
		return s.failure("failed", s.exitErr)
	}
	return nil
}

// RSS returns the bytes of resident memory now. It needs Linux.
func (s *Service) RSS() (int64, error) { return s.memory("VmRSS:") }

// PeakRSS returns the most bytes that have been resident at once. It needs Linux.
func (s *Service) PeakRSS() (int64, error) { return s.memory("VmHWM:") }

func (s *Service) memory(field string) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID()))
	if err != nil {
		return 0, fmt.Errorf("read the service's memory: %w", err)
	}
	_, value, _ := strings.Cut(string(status), field)
	var kibibytes int64
	if _, err := fmt.Sscan(value, &kibibytes); err != nil {
		return 0, fmt.Errorf("read the service's memory: %w", err)
	}
	return kibibytes << 10, nil
}

// failure explains what went wrong with the end of the log.
func (s *Service) failure(what string, cause error) error {
	var tail []byte
	if log, err := os.Open(s.logPath); err == nil {
		defer log.Close()
		_, _ = log.Seek(-logTailBytes, io.SeekEnd) // A shorter log is read from its start.
		tail, _ = io.ReadAll(log)
	}
	return errors.Join(cause, fmt.Errorf("sendonce serve %s; its log ends:\n%s", what, tail))
}
