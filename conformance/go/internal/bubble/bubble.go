// Package bubble runs code on a fake clock, in a bubble of testing/synctest that stays open between
// jobs. The clock stands still unless a job sleeps.
package bubble

import (
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// A Bubble runs one job at a time. A nil Bubble runs them on the caller's goroutine and clock.
type Bubble struct {
	jobs chan func()
	done chan error
}

// stopFinalizers blocks the runtime's goroutines for finalizers and cleanups, for good. They are in no
// bubble, so one that uses a bubble's channel or timer would end the process. Caches commonly do that
// to stop their background work.
var stopFinalizers = sync.OnceFunc(func() {
	block := func(**int) { select {} }
	runtime.SetFinalizer(new(*int), block)
	// The runtime has at most one goroutine for cleanups per four processors.
	for range max(1, runtime.NumCPU()/4) {
		runtime.AddCleanup(new(*int), block, nil)
		runtime.GC()
		Settle()
	}
})

// New opens a bubble. It must be called from outside any bubble.
func New(t *testing.T) *Bubble {
	stopFinalizers()
	b := &Bubble{jobs: make(chan func()), done: make(chan error)}
	go func() {
		defer close(b.done)
		// Test panics if all goroutines are blocked for good, and if some are left at its end.
		defer func() {
			if cause := recover(); cause != nil {
				b.done <- fmt.Errorf("%v", cause)
			}
		}()
		synctest.Test(t, func(*testing.T) {
			for job := range b.jobs {
				job()
				b.done <- nil
			}
		})
	}()
	return b
}

// Do runs the job, which must not panic. It returns an error if the job blocks for ever.
func (b *Bubble) Do(job func()) error {
	if b == nil {
		job()
		return nil
	}
	b.jobs <- job
	return <-b.done
}

// Close ends the bubble. Its goroutines that are blocked never run again.
func (b *Bubble) Close() {
	if b != nil {
		close(b.jobs)
		go func() { <-b.done }()
	}
}

// Settle gives up on a goroutine that never blocks after both this much time and this many yields.
// Time alone is not enough, since on a busy machine it can pass without the goroutine having run.
const (
	maxSettleTime = 100 * time.Millisecond
	minYields     = 20
)

// Settle waits until no other goroutine is runnable, which it can tell only if GOMAXPROCS is 1.
// Unlike synctest.Wait, it also returns if a goroutine is waiting for I/O.
func Settle() {
	runnable := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	for started, yields := realTime(), 0; yields < minYields || realTime()-started < maxSettleTime; yields++ {
		if metrics.Read(runnable); runnable[0].Value.Uint64() == 0 {
			return
		}
		runtime.Gosched()
	}
}

func realTime() time.Duration {
	var now syscall.Timeval
	_ = syscall.Gettimeofday(&now)
	return time.Duration(now.Nano())
}

// Main calls `run` with a testing.T, which a bubble needs, in a program that is not a test. `run`
// has to exit the process.
func Main(run func(*testing.T)) {
	always := func(_, _ string) (bool, error) { return true, nil }
	testing.Main(always, []testing.InternalTest{{Name: "Serve", F: run}}, nil, nil)
}
