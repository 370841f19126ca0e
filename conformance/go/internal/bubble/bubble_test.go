package bubble

import (
	"runtime"
	"slices"
	"testing"
	"time"
)

func TestAClockListsTheTimersThatSomethingWaitsFor(t *testing.T) {
	b := New(t)
	defer b.Close()
	var left []time.Duration
	var clockErr error
	err := b.Do(func() {
		clock, err := NewClock()
		if clockErr = err; err != nil {
			return
		}
		time.AfterFunc(3*time.Second, func() {})
		time.AfterFunc(time.Hour, func() {})
		time.AfterFunc(time.Second, func() {}).Stop()
		go time.Sleep(2 * time.Second)
		go func() { <-time.After(5 * time.Second) }()
		time.Sleep(time.Second)
		for _, timer := range clock.Timers(time.Minute) {
			left = append(left, time.Until(timer.When())/time.Second)
		}
	})
	if err != nil || clockErr != nil || !slices.Equal(left, []time.Duration{1, 2, 4}) {
		t.Error(left, err, clockErr)
	}
}

func TestAFinalizerThatUsesAChannelOfTheBubbleDoesNotEndTheProcess(t *testing.T) {
	b := New(t)
	defer b.Close()
	err := b.Do(func() {
		stop := make(chan bool, 2)
		runtime.SetFinalizer(new(*int), func(**int) { stop <- true })
		runtime.AddCleanup(new(*int), func(stop chan bool) { stop <- true }, stop)
	})
	if err != nil {
		t.Error(err)
	}
	runtime.GC()
	time.Sleep(10 * time.Millisecond)
}

func TestAJobThatBlocksForEverIsAnError(t *testing.T) {
	if New(t).Do(func() { <-make(chan bool) }) == nil {
		t.Error("no error")
	}
}
