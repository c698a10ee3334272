//go:build unix

package main

import (
	"os"
	"syscall"
)

var freezeSignal, thawSignal os.Signal = syscall.SIGSTOP, syscall.SIGCONT

// leadProcessGroup has the system wake and hang up this process if the drill dies while it is frozen.
func leadProcessGroup() { _ = syscall.Setpgid(0, 0) }
