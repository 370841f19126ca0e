package schedcheck

import (
	"slices"

	"schedcheck/internal/host"
)

// A Cluster is what an invariant sees of one state: the API server's objects, the pods that the
// scheduler has assumed, and the plugin itself.
type Cluster = host.Cluster

// ErrNoPremise is what an invariant returns for a state about which it has nothing to say, such as
// one in which no member of a gang is bound. If it returns that in every state, the check is
// inconclusive.
var ErrNoPremise = host.ErrNoPremise

// Always adds an invariant that has to hold in every state. `check` returns an error that says what
// is wrong, or nil, or [ErrNoPremise].
func Always(name string, check func(Cluster) error) Option {
	return invariant(host.Invariant{Name: name, Check: check})
}

// WhenIdle is like [Always], for the states in which the scheduler has nothing left to do.
func WhenIdle(name string, check func(Cluster) error) Option {
	return invariant(host.Invariant{Name: name, WhenIdle: true, Check: check})
}

func invariant(one host.Invariant) Option {
	return func(s *settings) {
		own := &s.plugins[s.hooked].Invariants
		if slices.ContainsFunc(*own, func(other host.Invariant) bool { return other.Name == one.Name }) {
			panic("schedcheck: a second invariant named " + one.Name)
		}
		*own = append(*own, one)
	}
}
