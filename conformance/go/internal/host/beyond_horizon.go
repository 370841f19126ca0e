// This file looks for answers that change with more time than the search lets pass. A verdict on such
// a plugin would say nothing about a scheduler that runs for long, so each case is a limitation.

package host

import (
	"fmt"
	"reflect"
	"time"

	"schedcheck/internal/bubble"
	"schedcheck/internal/fingerprint"
	"schedcheck/internal/wire"
)

const (
	// slowestTimer is the longest timer that is tried.
	slowestTimer = 25 * time.Hour
	// farFuture is after any deadline that an object has.
	farFuture = 200 * 365 * 24 * time.Hour
	// dateRepeats tells a plugin that reads the date from one that answers at random.
	dateRepeats = 16
)

// slow returns the timers that fire after the horizon.
func (t *timers) slow() []bubble.Timer {
	return t.clock.Timers(slowestTimer)[len(t.pending()):]
}

// sleepUntil fires the timers up to that time, but at most maxFirings of them.
func (in *instance) sleepUntil(end time.Time) {
	in.calling = call{At: "timer"}
	for firings := 0; firings < maxFirings && time.Now().Before(end); firings++ {
		next := end
		if due := in.timers.clock.Timers(time.Until(end)); len(due) > 0 {
			next = due[0].When()
		}
		time.Sleep(max(time.Until(next), 1))
		in.settle()
	}
}

// checkSlowTimers compares the probes' answers just before the state's slow timers fire, and after.
// Most such timers only tidy up, which changes no answer.
func (g *group) checkSlowTimers(target *state) {
	if len(g.probes) == 0 || !g.isSampled("slow timers") {
		return
	}
	before := g.answersIn(target, func(in *instance) { in.sleepUntil(time.Now().Add(fingerprint.Horizon)) })
	after := g.answersIn(target, func(in *instance) {
		if slow := in.timers.slow(); len(slow) > 0 {
			in.sleepUntil(slow[len(slow)-1].When())
		}
	})
	if !reflect.DeepEqual(before, after) {
		g.record(g.limitations, "a timer of more than five minutes changes its answers; give it a shorter one in the test")
	}
}

// checkDate asks two new instances the same, with the clocks before and after every date in the
// objects.
func (g *group) checkDate(req askRequest, reply wire.Reply) {
	if req.state > 0 || !g.isSampled(fmt.Sprint("date", codesOf(reply))) {
		return
	}
	codesAfter := func(delay time.Duration) (codes map[string]any) {
		if g.beginAfter(delay, req.now) == nil {
			_ = g.do(func(in *instance) error {
				reply, err := in.answer(req)
				codes = codesOf(reply)
				return err
			})
		}
		g.discard()
		return codes
	}
	early := codesOf(reply)
	for range dateRepeats {
		late := codesAfter(farFuture)
		if late == nil || reflect.DeepEqual(late, early) || !reflect.DeepEqual(codesAfter(0), early) {
			return
		}
	}
	g.record(g.limitations, "its answers depend on the date, and no event tells a scheduler that a deadline in an object has passed")
}

// codesOf returns the status codes in the reply to `filter` or `preEnqueue`, by point or node.
func codesOf(reply wire.Reply) map[string]any {
	codes := map[string]any{}
	for key, value := range reply {
		if inner, ok := value.(wire.Reply); ok && key == "filter" {
			codes[key] = codesOf(inner)
		} else if ok {
			codes[key] = inner["code"]
		}
	}
	return codes
}
