package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

// A step of a case takes milliseconds. The limit is on CPU time, so a busy machine cannot reach it.
const maxCPUPerStep = 3 * time.Second

// A watchdog ends the process if the scheduler is in an endless loop, and prints where that is.
type watchdog struct {
	// limit is the process's CPU time at which the current step is given up, or 0 between steps.
	limit atomic.Int64
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano())
}

func (w *watchdog) arm()    { w.limit.Store(int64(cpuTime() + maxCPUPerStep)) }
func (w *watchdog) disarm() { w.limit.Store(0) }

// watch has to run outside the synctest bubble, whose clock stands still during such a loop.
func (w *watchdog) watch() {
	for range time.Tick(maxCPUPerStep / 10) {
		if now, limit := cpuTime(), w.limit.Load(); limit != 0 && int64(now) > limit {
			stacks := make([]byte, 1<<22)
			stacks = stacks[:runtime.Stack(stacks, true)]
			fmt.Fprintf(os.Stderr, "fatal error: a step has not ended after %v of CPU time\n\n", maxCPUPerStep)
			for _, stack := range regexp.MustCompile(`(?m)^goroutine \d+ \[runnable.*\n(.+\n)*`).FindAll(stacks, -1) {
				fmt.Fprintf(os.Stderr, "%s\n", stack)
			}
			os.Exit(2)
		}
	}
}
