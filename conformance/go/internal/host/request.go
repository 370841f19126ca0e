package host

import (
	"fmt"
	"slices"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/wire"
)

// A cluster is everything that a plugin can know at one moment.
type cluster struct {
	// nodes and pods make up the snapshot.
	nodes []*v1.Node
	pods  []*v1.Pod
	// listed has the objects in the informers' stores. stored has those in the API server, or is
	// nil if the listed ones stand in for them.
	listed, stored []fakeapi.Object
	// These two are for a new instance: the objects that its event handlers receive, and the pods
	// that this scheduler has assigned.
	heard     []fakeapi.Object
	scheduled []*v1.Pod
	// key is equal for equal clusters.
	key string
}

// A call is one call of an extension point, a hint, the event handlers or the next timer.
type call struct {
	At, Plugin, Node string
	Registration     int
	Pod, Old, New    int
	// Bound tells `end` that the binding has succeeded.
	Bound bool

	pod      *v1.Pod
	old, new fakeapi.Object
}

// A nodeStatus says why a scheduling attempt has rejected a node.
type nodeStatus struct{ Code, Plugin string }

// An askRequest is a decoded `ask`, with objects in place of their numbers. docs/adapters.md
// describes its keys.
type askRequest struct {
	what, plugin string
	// state is the number of the state to start from, or 0 for a new instance.
	state          int
	now            cluster
	subject        call
	added, removed []*v1.Pod
	statuses       map[string]nodeStatus
	calls          []call
	failingWrite   int
	failingBinding string
	afresh         bool
	// These are for an invariant: its name, and the API server's objects and the assumed pods.
	invariant        string
	api              []fakeapi.Object
	assumed, waiting []*v1.Pod
}

// lookUp returns the objects with these numbers. It sets `err` if one is unknown or is not a T.
func lookUp[T fakeapi.Object](h *Host, numbers []int, err *error) (objects []T) {
	for _, number := range numbers {
		if object, ok := h.objects[number].(T); ok {
			objects = append(objects, object)
		} else {
			*err = fmt.Errorf("object %d is unknown, or of the wrong kind", number)
		}
	}
	return objects
}

func (h *Host) read(request wire.Request) (req askRequest, err error) {
	var now struct{ Nodes, Pods, Listed, Stored, Heard, Scheduled []int }
	var added, removed, api, assumed, waiting []int
	err = request.Read(map[string]any{
		"ask": &req.what, "state": &req.state, "cluster": &now, "pod": &req.subject.Pod,
		"node": &req.subject.Node, "registration": &req.subject.Registration, "old": &req.subject.Old,
		"new": &req.subject.New, "added": &added, "removed": &removed, "statuses": &req.statuses,
		"calls": &req.calls, "failingWrite": &req.failingWrite, "failingBinding": &req.failingBinding,
		"afresh": &req.afresh, "name": &req.invariant, "api": &api, "assumed": &assumed, "waiting": &waiting,
	})
	req.now = cluster{
		lookUp[*v1.Node](h, now.Nodes, &err), lookUp[*v1.Pod](h, now.Pods, &err),
		lookUp[fakeapi.Object](h, now.Listed, &err), lookUp[fakeapi.Object](h, now.Stored, &err),
		lookUp[fakeapi.Object](h, now.Heard, &err), lookUp[*v1.Pod](h, now.Scheduled, &err),
		string(request["cluster"]),
	}
	req.added, req.removed = lookUp[*v1.Pod](h, added, &err), lookUp[*v1.Pod](h, removed, &err)
	req.assumed, req.waiting = lookUp[*v1.Pod](h, assumed, &err), lookUp[*v1.Pod](h, waiting, &err)
	req.api = lookUp[fakeapi.Object](h, api, &err)
	resolve := func(c *call) {
		c.pod, _ = h.objects[c.Pod].(*v1.Pod)
		c.old, c.new = h.objects[c.Old], h.objects[c.New]
	}
	for i := range req.calls {
		resolve(&req.calls[i])
	}
	if resolve(&req.subject); err == nil && req.what != "call" && req.what != "invariant" && req.subject.pod == nil {
		err = fmt.Errorf("the request %q has no pod", req.what)
	}
	return req, err
}

// addImpliedNamespaces lists a namespace for each pod of the request that lacks one.
func (req *askRequest) addImpliedNamespaces() {
	pods := slices.Concat(req.now.pods, req.added, []*v1.Pod{req.subject.pod})
	for _, object := range []fakeapi.Object{req.subject.old, req.subject.new} {
		if pod, ok := object.(*v1.Pod); ok {
			pods = append(pods, pod)
		}
	}
	for _, pod := range pods {
		if !slices.ContainsFunc(req.now.listed, func(object fakeapi.Object) bool {
			return fakeapi.KindOf(object) == "Namespace" && object.GetName() == pod.Namespace
		}) {
			req.now.listed = append(req.now.listed, &v1.Namespace{
				TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"},
				ObjectMeta: metav1.ObjectMeta{Name: pod.Namespace},
			})
		}
	}
}
