// This file makes the calls of a `call` request, whose effects and resulting state count.

package host

import (
	"fmt"
	"math"

	"schedcheck/internal/fingerprint"
	"schedcheck/internal/wire"
)

// run makes the calls of the request, and returns the reply without the number of the new state.
func (in *instance) run(req askRequest) (reply wire.Reply, err error) {
	in.takeOutcome()
	in.failingWrite, in.failingBinding = req.failingWrite, req.failingBinding
	in.show(req.now)
	reply = wire.Reply{}
	var attempt *cycle
	for _, one := range req.calls {
		switch m := in.member(one.Plugin); one.At {
		case "preEnqueue":
			in.preEnqueue(m, one.pod)
		case "hint":
			in.calling = call{At: "a hint", Plugin: m.Name}
			_, err = m.hint(one)
		case "handler", "tombstone":
			in.calling = call{At: "an event handler"}
			in.deliver(one.old, one.new, one.At == "tombstone")
		case "timer":
			if passed, hasMoved := in.awaitTimer(true); hasMoved {
				reply["seconds"] = max(1, math.Ceil(passed.Seconds()))
			}
			continue
		case "preFilter", "filter", "postFilter", "reserve", "permit", "admitted":
			if attempt == nil {
				attempt = in.newCycle(one.pod)
			}
			attempt.runInSchedulingCycle(m, one, req.statuses)
		default:
			err = in.runInBindingCycle(m, one, reply)
		}
		if err != nil {
			return nil, err
		}
		in.noteInHistory(one.At, one.describe())
	}
	in.settle()
	in.timers.attribute(func() string { return req.calls[len(req.calls)-1].describe() })
	return reply, nil
}

// describe is equal for calls that differ at most in the status of their pod.
func (c call) describe() string {
	text := fmt.Sprint(c.At, c.Plugin, c.Node, c.Old, c.New)
	if c.pod != nil {
		text += fmt.Sprintf("%x", new(fingerprint.Hasher).Of(c.pod.UID, c.pod.Labels, c.pod.Annotations, &c.pod.Spec))
	}
	return text
}

func (c *cycle) runInSchedulingCycle(m *member, one call, statuses map[string]nodeStatus) {
	switch one.At {
	case "preFilter":
		c.preFilter(m)
	case "filter":
		c.filterByName(m, one.Node)
	case "postFilter":
		c.postFilter(m, statuses)
	case "reserve":
		c.assume(one.Node)
		c.reserve(m)
	case "permit":
		c.assume(one.Node)
		c.permit(m)
	default:
		c.assume(one.Node)
		c.admitted()
	}
}

// runInBindingCycle gives the pod an empty cycle if no plugin of the group has seen it since it was
// assumed, as when another plugin's Reserve has refused it first.
func (in *instance) runInBindingCycle(m *member, one call, reply wire.Reply) error {
	if one.pod == nil {
		return fmt.Errorf("the call %q has no pod", one.At)
	}
	if in.cycles[one.pod.UID] == nil {
		in.newCycle(one.pod).assume(one.Node)
	}
	switch c := in.cycles[one.pod.UID]; one.At {
	case "preBindPreFlight":
		reply["status"] = encodeStatus(c.preBindPreFlight(m))
	case "preBind":
		reply["status"] = encodeStatus(c.preBind(m))
	case "bind":
		reply["status"] = encodeStatus(c.bind(m))
	case "postBind":
		c.postBind(m)
	case "unreserve":
		c.unreserve(m)
	case "end":
		c.end(one.Bound)
	default:
		return fmt.Errorf("there is no call %q", one.At)
	}
	return nil
}
