// This file follows the plugins' state. The search jumps between states in any order, which no
// plugin can do. So each state has a number and the requests that first led to it, and the host
// returns to it by making those requests of a new instance. Two states are one if they have the same
// fingerprint.

package host

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/fingerprint"
	"schedcheck/internal/wire"
)

// maxReplays is how often the host tries to reach a state again. A plugin that takes the first item
// of a map may need several tries.
const maxReplays = 30

// A state is what a request has made of an earlier state or, if there is none, a new instance in
// that request's cluster.
type state struct {
	number  int
	sum     fingerprint.Sum
	earlier *state
	request askRequest
	// mayChangeInTime is false if it has no timer and no recent time.
	mayChangeInTime bool
}

// path returns the states that lead to this one, with itself last.
func (s *state) path() []*state {
	if s == nil {
		return nil
	}
	return append(s.earlier.path(), s)
}

// A stateTable has the states of a group, and says how they are compared.
type stateTable struct {
	states []*state
	bySum  map[fingerprint.Sum]*state
	// isStateful is false as long as the plugins are known to answer from the cluster alone.
	isStateful bool
	// generation counts the changes to how states are compared. Each makes the search start again.
	generation int
	comparison
}

func newStateTable(plugins []Plugin) stateTable {
	table := stateTable{bySum: map[fingerprint.Sum]*state{}, generation: 1}
	table.ignored, table.sampleCounts = map[fingerprint.Field]bool{}, map[string]int{}
	// A plugin that needs a Reset hook has state outside its own fields.
	table.byHistory = slices.ContainsFunc(plugins, func(one Plugin) bool { return one.Reset != nil && one.StateOf == nil })
	table.isStateful = table.byHistory
	return table
}

func (g *group) forgetStates() {
	g.discard()
	g.states, g.unverified, g.probes = nil, nil, nil
	clear(g.bySum)
	clear(g.sampleCounts)
}

// noteInHistory records a call, if states are compared by their history. Of the cluster in which a
// timer has fired, only the latest counts.
func (in *instance) noteInHistory(at, text string) {
	if !in.byHistory {
		return
	}
	if at == "timer" {
		maps.DeleteFunc(in.history, func(entry string, _ sets.Empty) bool { return entry[0] == '@' })
		text = "@" + text
	}
	in.history.Insert(text)
}

// fingerprint sums up the plugins, and what the scheduler keeps for them. `hasher` may be nil.
func (in *instance) fingerprint(hasher *fingerprint.Hasher) fingerprint.Sum {
	if hasher == nil {
		hasher = &fingerprint.Hasher{}
	}
	hasher.Ignored = in.ignored
	var plugins []any
	for _, one := range in.members {
		if one.StateOf != nil {
			plugins = append(plugins, one.StateOf(one.plugin))
		} else {
			plugins = append(plugins, one.plugin)
		}
	}
	cycles := map[types.UID][]any{}
	for uid, c := range in.cycles {
		cycles[uid] = []any{c.state, c.assumed.Namespace, c.assumed.Name, c.assumed.Labels, c.assumed.Annotations, &c.assumed.Spec}
	}
	for _, one := range in.waitingPods() {
		cycles[one.pod.UID] = append(cycles[one.pod.UID], one.GetPendingPlugins())
	}
	// An informer of the plugins' own has the objects that it has been given.
	var received []string
	for _, object := range in.server.All() {
		if in.byHistory || in.streams.Has(fakeapi.KindOf(object)) {
			received = append(received, object.GetResourceVersion())
		}
	}
	started, background := in.timers.started(hasher.Timeless)
	sum := hasher.Of(plugins, cycles, received, started, background, in.history)
	if hasher.TooLarge {
		in.record(in.limitations, "its state is too large to compare; give a StateOf hook")
	}
	return sum
}

// replay makes a new instance go through the requests that lead to the state. It calls `visit`, if
// that is given, after each.
func (g *group) replay(target *state, visit func(*instance)) error {
	path := target.path()
	if err := g.begin(path[0].request.now); err != nil {
		return err
	}
	return g.do(func(in *instance) (err error) {
		for i := 0; i < len(path) && err == nil; i++ {
			if i > 0 {
				_, err = in.run(path[i].request)
			}
			if visit != nil {
				visit(in)
			}
		}
		if len(path) > 1 {
			in.sum, in.startedIn = in.fingerprint(nil), ""
		}
		return err
	})
}

// restore brings the current instance to the state, or replaces it by one that is in it.
func (g *group) restore(target *state) error {
	for tries := 0; g.current == nil || g.current.sum != target.sum; tries++ {
		if tries == maxReplays {
			return g.ignoreRandomFields(target)
		}
		if err := g.replay(target, nil); err != nil {
			return err
		}
	}
	return nil
}

// prepare gets an instance ready for the request, and returns the state that it is in. That is nil
// for a new instance.
func (g *group) prepare(req askRequest) (*state, error) {
	if req.afresh || g.t == nil {
		g.discard()
	}
	if req.state < 0 || req.state > len(g.states) {
		return nil, fmt.Errorf("there is no state %d", req.state)
	}
	if req.state > 0 {
		return g.states[req.state-1], g.restore(g.states[req.state-1])
	}
	if g.current != nil && g.current.startedIn == req.now.key && req.now.key != "" {
		return nil, nil
	}
	return nil, g.begin(req.now)
}

// query answers a request whose effects do not count. The reply says whether it had any.
func (g *group) query(req askRequest) (reply wire.Reply, err error) {
	if _, err = g.prepare(req); err != nil {
		return nil, err
	}
	err = g.do(func(in *instance) (err error) {
		if reply, err = in.answer(req); err != nil {
			return err
		}
		// Settling makes a goroutine that is about to panic do so during this request.
		if in.settle(); in.bubble == nil {
			return nil
		}
		in.timers.attribute(func() string { return "a query" })
		done := in.takeOutcome()
		if req.state > 0 {
			reply["unread"] = done.unread()
		}
		if sum := in.fingerprint(nil); sum != in.sum || len(done.effects) > 0 || in.byHistory {
			in.sum, in.startedIn = fingerprint.Sum{}, ""
			in.isStateful, reply["changes"] = true, true
		}
		return nil
	})
	if err == nil && req.what == "filter" && g.t != nil {
		g.noteProbe(req)
	}
	if err == nil && (req.what == "filter" || req.what == "preEnqueue") && g.t != nil {
		g.checkDate(req, reply)
	}
	return reply, err
}

// advance answers a `call` request.
func (g *group) advance(req askRequest) (reply wire.Reply, err error) {
	isTimer := len(req.calls) == 1 && req.calls[0].At == "timer"
	if isTimer && req.state > 0 && req.state <= len(g.states) && !g.states[req.state-1].mayChangeInTime {
		return wire.Reply{"state": req.state, "unread": outcome{}.unread()}, nil
	}
	from, err := g.prepare(req)
	if err != nil {
		return nil, err
	}
	next := &state{number: len(g.states) + 1, earlier: from, request: req}
	hasSlowTimer := false
	err = g.do(func(in *instance) (err error) {
		if reply = (wire.Reply{}); from != nil {
			if reply, err = in.run(req); err != nil {
				return err
			}
		}
		done, hasher := in.takeOutcome(), fingerprint.Hasher{}
		in.sum, in.startedIn = in.fingerprint(&hasher), ""
		next.sum, next.mayChangeInTime = in.sum, hasher.Recent > 0 || len(in.timers.origins) > 0
		hasSlowTimer = len(in.timers.slow()) > 0
		reply["effects"], reply["writes"] = done.effects, done.writes
		if from != nil {
			reply["unread"] = done.unread()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if isTimer && reply["seconds"] == nil {
		reply["state"] = req.state
		return reply, nil
	}
	if known := g.bySum[next.sum]; known != nil {
		reply["state"] = known.number
		g.noteMerge(next, known)
		return reply, nil
	}
	g.states, g.bySum[next.sum] = append(g.states, next), next
	reply["state"] = next.number
	if hasSlowTimer {
		g.checkSlowTimers(next)
	}
	return reply, g.ignoreCounters(next)
}
