// This file lets time pass for the plugins. The clock moves only in the call `timer`, and only as far
// as the next timer that does anything.

package host

import (
	"fmt"
	"slices"
	"time"

	"schedcheck/internal/bubble"
	"schedcheck/internal/fingerprint"
)

const (
	// A timer that has done nothing this many times is taken to do nothing in this cluster.
	maxIdleFirings = 8
	// maxFirings ends the wait for a slow timer beside a very quick one.
	maxFirings = 4000
	// A new instance gets this many steps of the clock, to fill its caches.
	maxStartingSteps = 3
)

// timers tracks where the pending timers come from. What a timer will do is hidden in a closure, so
// two are taken to be equal if equal calls have started them.
type timers struct {
	clock *bubble.Clock
	// origins describes the call that started each timer, or the timer before it. It is empty for
	// the plugins' own background work.
	origins map[bubble.Timer]string
}

func (t *timers) pending() []bubble.Timer { return t.clock.Timers(fingerprint.Horizon) }

// attribute gives the origin to the timers that are new.
func (t *timers) attribute(origin func() string) {
	earlier := t.origins
	t.origins = map[bubble.Timer]string{}
	for _, timer := range t.pending() {
		if known, ok := earlier[timer]; ok {
			t.origins[timer] = known
		} else {
			t.origins[timer] = origin()
		}
	}
}

// started describes the pending timers. Those that calls have started come with the time that they
// have left, unless `timeless` is set. The others are only counted, which shows whether the
// background work goes on.
func (t *timers) started(timeless bool) (all []string, background int) {
	for timer, origin := range t.origins {
		switch {
		case origin == "":
			background++
		case timeless:
			all = append(all, origin)
		default:
			all = append(all, fmt.Sprint(origin, " in ", time.Until(timer.When()).Round(time.Second)))
		}
	}
	slices.Sort(all)
	return slices.Compact(all), background
}

// finishStarting lets the plugins' background work run, as it would before the first pod comes.
func (in *instance) finishStarting() {
	in.timers.attribute(func() string { return "" })
	if len(in.timers.origins) == 0 {
		return
	}
	in.isStateful = true
	for range maxStartingSteps {
		if _, hasMoved := in.awaitTimer(false); !hasMoved {
			return
		}
	}
}

// awaitTimer moves the clock to the first timer that has an effect or changes the plugins' state. If
// there is none and `mayExpire` is set, it lets the times in that state expire. It returns how much
// time has passed, and false if nothing has come of it.
func (in *instance) awaitTimer(mayExpire bool) (time.Duration, bool) {
	in.calling = call{At: "timer"}
	begun, initial := time.Now(), in.timers.pending()
	before := fingerprint.Hasher{Timeless: true}
	sum, effects := in.fingerprint(&before), len(in.effects)
	mayExpire = mayExpire && before.Recent > 0
	for firings := 0; firings < maxFirings; firings++ {
		due := in.timers.pending()
		if len(due) == 0 || due[0].When().Sub(begun) > fingerprint.Horizon ||
			(!mayExpire && firings >= maxIdleFirings && time.Now().After(initial[len(initial)-1].When())) {
			break
		}
		origin := in.timers.origins[due[0]]
		time.Sleep(max(time.Until(due[0].When()), 1))
		in.settle()
		in.timers.attribute(func() string { return origin })
		if in.reads.Len() > 0 {
			in.noteInHistory("timer", in.view.key)
		}
		if len(in.effects) > effects || in.fingerprint(&fingerprint.Hasher{Timeless: true}) != sum {
			return time.Since(begun), true
		}
	}
	if !mayExpire {
		return 0, false
	}
	time.Sleep(max(fingerprint.Horizon-time.Since(begun), 0))
	in.settle()
	in.timers.attribute(func() string { return "" })
	after := fingerprint.Hasher{Timeless: true}
	in.fingerprint(&after)
	return fingerprint.Horizon, after.Recent < before.Recent
}
