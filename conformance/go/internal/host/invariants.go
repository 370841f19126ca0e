// This file calls the user's invariants.

package host

import (
	"errors"
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"schedcheck/internal/kube"
	"schedcheck/internal/wire"
)

// A Cluster is what an invariant sees of one state.
type Cluster struct {
	// Nodes, Pods and PendingPods are in the API server. Pods has those that are bound to a node that exists.
	Nodes             []*v1.Node
	Pods, PendingPods []*v1.Pod
	// AssumedPods are those pending pods for which the scheduler has chosen a node, with that node
	// in Spec.NodeName. WaitingPods are those of them that wait at Permit.
	AssumedPods, WaitingPods []*v1.Pod
	// Objects has the objects of all other kinds. A custom one is an *unstructured.Unstructured.
	Objects []runtime.Object
	// Plugin is the plugin as it is in this state. An invariant may read it, but not change it.
	Plugin kube.Plugin
}

// ErrNoPremise is what an invariant returns for a state about which it has nothing to say.
var ErrNoPremise = errors.New("the premise of the invariant is false")

// An Invariant is a rule of the user's, which returns an error for a state that breaks it.
type Invariant struct {
	Name     string              `json:"name"`
	WhenIdle bool                `json:"whenIdle"`
	Check    func(Cluster) error `json:"-"`
}

func (m *member) checkInvariant(req askRequest) (wire.Reply, error) {
	at := slices.IndexFunc(m.Invariants, func(one Invariant) bool { return one.Name == req.invariant })
	if at < 0 {
		return nil, fmt.Errorf("there is no invariant %q", req.invariant)
	}
	now := Cluster{AssumedPods: copies(req.assumed), WaitingPods: copies(req.waiting), Plugin: m.plugin}
	for _, object := range copies(req.api) {
		switch typed := any(object).(type) {
		case *v1.Node:
			now.Nodes = append(now.Nodes, typed)
		case *v1.Pod:
			if typed.Spec.NodeName == "" {
				now.PendingPods = append(now.PendingPods, typed)
			} else {
				now.Pods = append(now.Pods, typed)
			}
		default:
			now.Objects = append(now.Objects, object)
		}
	}
	err := m.Invariants[at].Check(now)
	if err == nil || errors.Is(err, ErrNoPremise) {
		return wire.Reply{"vacuous": err != nil}, nil
	}
	return wire.Reply{"violation": err.Error()}, nil
}
