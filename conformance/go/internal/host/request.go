package host

import (
	"fmt"

	v1 "k8s.io/api/core/v1"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/wire"
)

// A cluster is what a plugin can know at one moment.
type cluster struct {
	// The snapshot.
	nodes []*v1.Node
	pods  []*v1.Pod
	// What the informers hold, and what the plugin's own handlers have heard of.
	listed, heard []fakeapi.Object
	// The pods that went through Reserve and Permit.
	scheduled []*v1.Pod
}

// A question is an `ask`, with objects in the place of their numbers.
type question struct {
	what           string
	pod            *v1.Pod
	now            cluster
	earlier        *cluster
	node           string
	added, removed []*v1.Pod
	registration   int
	old, new       fakeapi.Object
	afresh         bool
}

type clusterNumbers struct{ Nodes, Pods, Listed, Heard, Scheduled []int }

// lookUp panics in no case: a number that was never given ends up in `err`.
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

func (h *Host) read(request wire.Request) (q question, err error) {
	var now clusterNumbers
	var earlier *clusterNumbers
	var pod, old, new int
	var added, removed []int
	err = request.Read(map[string]any{
		"ask": &q.what, "pod": &pod, "cluster": &now, "earlier": &earlier, "node": &q.node,
		"added": &added, "removed": &removed, "registration": &q.registration,
		"old": &old, "new": &new, "afresh": &q.afresh,
	})
	resolve := func(c clusterNumbers) cluster {
		return cluster{
			lookUp[*v1.Node](h, c.Nodes, &err), lookUp[*v1.Pod](h, c.Pods, &err),
			lookUp[fakeapi.Object](h, c.Listed, &err), lookUp[fakeapi.Object](h, c.Heard, &err),
			lookUp[*v1.Pod](h, c.Scheduled, &err),
		}
	}
	q.now = resolve(now)
	if earlier != nil {
		before := resolve(*earlier)
		q.earlier = &before
	}
	q.added, q.removed = lookUp[*v1.Pod](h, added, &err), lookUp[*v1.Pod](h, removed, &err)
	q.old, q.new = h.objects[old], h.objects[new]
	if pods := lookUp[*v1.Pod](h, []int{pod}, &err); err == nil {
		q.pod = fakeapi.Copy(pods[0])
	}
	return q, err
}
