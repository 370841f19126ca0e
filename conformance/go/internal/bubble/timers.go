package bubble

import (
	"errors"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// Go has no API that lists pending timers, and yet they are part of a plugin's state. These types
// mirror the first fields of timeTimer, timer and timers in runtime/time.go. NewClock checks that
// they still match.
type (
	timeTimer struct {
		_ unsafe.Pointer
		_ bool
		runtimeTimer
	}
	runtimeTimer struct {
		_              uintptr
		_, _           uint8
		isChan, isFake bool
		blocked, _     uint32
		when, period   int64
		_              uintptr
		argument       any
		_              uintptr
		owner          *timerHeap
	}
	timerHeap struct {
		_       uintptr
		entries []struct {
			timer *runtimeTimer
			_     int64
		}
	}
)

// A Clock lists the timers of one bubble.
type Clock struct{ heap *timerHeap }

// A Timer is a pending call of time.AfterFunc, or a timer, ticker or sleep that a goroutine waits
// for. It is comparable, and differs from what it was before a Reset.
type Timer struct {
	address *runtimeTimer
	when    int64
}

// When returns the time at which the timer fires.
func (t Timer) When() time.Time { return time.Unix(0, t.when) }

// NewClock returns the clock of the caller's bubble.
func NewClock() (*Clock, error) {
	sample := time.AfterFunc(time.Hour, func() {})
	defer sample.Stop()
	inner := &(*timeTimer)(unsafe.Pointer(sample)).runtimeTimer
	if !inner.isFake || inner.when != time.Now().Add(time.Hour).UnixNano() || inner.period != 0 ||
		reflect.TypeOf(inner.argument) != reflect.TypeFor[func()]() || inner.owner == nil {
		return nil, errors.New("the timers of this version of Go cannot be listed")
	}
	return &Clock{inner.owner}, nil
}

// Timers returns the timers that fire within the given time, the earliest first.
func (c *Clock) Timers(within time.Duration) (timers []Timer) {
	last := time.Now().Add(within).UnixNano()
	for _, entry := range c.heap.entries {
		if one := entry.timer; one.when > 0 && one.when <= last && (!one.isChan || one.blocked > 0) {
			timers = append(timers, Timer{one, one.when})
		}
	}
	slices.SortFunc(timers, func(a, b Timer) int { return a.When().Compare(b.When()) })
	return timers
}
