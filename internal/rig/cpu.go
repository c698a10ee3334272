package rig

import (
	"fmt"
	"time"

	"github.com/prometheus/procfs"
)

// CPU returns the processor time that a process and its children, living or ended, have used. It needs Linux.
func CPU(pid int) (time.Duration, error) {
	processes, err := procfs.AllProcs()
	if err != nil {
		return 0, fmt.Errorf("read the processor time: %w", err)
	}
	var seconds float64
	for _, process := range processes {
		// A process that cannot be read has just ended.
		if stat, err := process.Stat(); err == nil && (stat.PID == pid || stat.PPID == pid) {
			stat.UTime, stat.STime = stat.UTime+uint(stat.CUTime), stat.STime+uint(stat.CSTime)
			seconds += stat.CPUTime()
		}
	}
	return time.Duration(seconds * float64(time.Second)), nil
}
