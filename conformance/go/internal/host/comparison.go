// This file adjusts how states are compared, for plugins whose fields say too much or too little. A
// counter or a random id would make every state a new one, and a closure's variable can make two
// states differ whose fields are equal.

package host

import (
	"fmt"
	"reflect"
	"slices"

	"schedcheck/internal/fingerprint"
)

const (
	// A field is a counter if it takes this many values in one run, each larger than the last.
	counterValues = 7
	// A check that needs an instance of its own runs for the first few cases of each sort, and then
	// for one in so many.
	alwaysVerified, verifiedPeriod = 24, 64
	maxProbes                      = 2
)

type comparison struct {
	ignored map[fingerprint.Field]bool
	// byHistory adds to a state the set of the calls that have led to it.
	byHistory bool
	// probes has a few `filter` requests for different pods, by which two states can be told apart.
	probes       []askRequest
	unverified   []merge
	sampleCounts map[string]int
}

// A merge is a state that was taken for a known one.
type merge struct{ reached, known *state }

func (g *group) isSampled(sort string) bool {
	g.sampleCounts[sort]++
	return g.sampleCounts[sort] <= alwaysVerified || g.sampleCounts[sort]%verifiedPeriod == 0
}

func (g *group) ignore(field fingerprint.Field, why string) {
	g.ignored[field] = true
	g.record(g.assumptions, fmt.Sprintf("states that differ only in %s are equal, since %s", field, why))
	g.generation++
}

// fieldsAlong returns the summaries of the fields in each state that leads to this one.
func (g *group) fieldsAlong(target *state) (all []map[fingerprint.Field]fingerprint.Summary, err error) {
	err = g.replay(target, func(in *instance) {
		all = append(all, map[fingerprint.Field]fingerprint.Summary{})
		in.fingerprint(&fingerprint.Hasher{Timeless: true, Fields: all[len(all)-1]})
	})
	return all, err
}

// ignoreCounters looks at some of the states that are deep enough to show one.
func (g *group) ignoreCounters(latest *state) error {
	if depth := len(latest.path()); depth < counterValues || (latest.number%16 != 0 && depth != latest.number) {
		return nil
	}
	along, err := g.fieldsAlong(latest)
	if err != nil {
		return err
	}
	for field := range along[len(along)-1] {
		var values []fingerprint.Summary
		for _, fields := range along {
			values = append(values, fields[field])
		}
		values = slices.Compact(values)
		grows := len(values) >= counterValues
		for i := 1; i < len(values); i++ {
			grows = grows && values[i].Size > values[i-1].Size
		}
		if field.IsOwn() && grows {
			g.ignore(field, "it only ever grows")
		}
	}
	return nil
}

// ignoreRandomFields is for a state that the same requests do not reach again.
func (g *group) ignoreRandomFields(target *state) error {
	first, err := g.fieldsAlong(target)
	if err != nil {
		return err
	}
	second, err := g.fieldsAlong(target)
	if err != nil {
		return err
	}
	before := g.generation
	for field, summary := range first[len(first)-1] {
		if field.IsOwn() && second[len(second)-1][field] != summary {
			g.ignore(field, "it is random")
		}
	}
	if g.generation == before {
		g.record(g.limitations, "the same calls do not always leave it in the same state; it may need a Reset or a StateOf hook")
	}
	return nil
}

func (g *group) noteProbe(req askRequest) {
	isOfPod := func(other askRequest) bool { return other.subject.pod.UID == req.subject.pod.UID }
	if len(g.probes) < maxProbes && len(req.now.nodes) > 0 && !slices.ContainsFunc(g.probes, isOfPod) {
		g.probes = append(g.probes, req)
	}
	g.verifyMerges()
}

func (g *group) noteMerge(reached, known *state) {
	if g.byHistory || reached.earlier == nil || !slices.ContainsFunc(g.plugins, func(one Plugin) bool { return one.StateOf == nil }) {
		return
	}
	last := reached.request.calls[len(reached.request.calls)-1]
	if g.isSampled(fmt.Sprint(last.At, last.old == nil, last.new == nil)) {
		g.unverified = append(g.unverified, merge{reached, known})
	}
	g.verifyMerges()
}

// verifyMerges asks the probes in both states of each merge. If the answers differ, the plugins have
// state that no fingerprint sees.
func (g *group) verifyMerges() {
	for len(g.probes) > 0 && len(g.unverified) > 0 && !g.byHistory {
		one := g.unverified[0]
		g.unverified = g.unverified[1:]
		if !reflect.DeepEqual(g.answersIn(one.reached, nil), g.answersIn(one.known, nil)) {
			g.byHistory = true
			g.record(g.assumptions, "states are equal if the same calls have led to them, in whatever order and number, since it keeps state outside its fields")
			g.generation++
		}
	}
}

// answersIn returns the status codes that the probes get, after `first` if that is given. A panic is
// not this function's to report.
func (g *group) answersIn(target *state, first func(*instance)) (codes []any) {
	if g.replay(target, nil) != nil {
		return nil
	}
	_ = g.do(func(in *instance) error {
		in.sum, in.startedIn = fingerprint.Sum{}, ""
		if first != nil {
			first(in)
		}
		for _, probe := range g.probes {
			in.show(probe.now)
			c := in.begin(probe.subject.pod)
			for _, m := range in.members {
				for _, node := range in.nodes() {
					codes = append(codes, c.filter(m, node).Code())
				}
			}
		}
		return nil
	})
	return codes
}
