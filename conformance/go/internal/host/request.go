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
	// listed has the objects in the informers' stores, and delivered has those that the plugin's
	// own event handlers have received.
	listed, delivered []fakeapi.Object
	// scheduled has the pods that have passed Reserve and Permit.
	scheduled []*v1.Pod
}

// An askRequest is a decoded `ask`, with objects in place of their numbers. docs/adapters.md
// describes its keys.
type askRequest struct {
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
	var now clusterNumbers
	var earlier *clusterNumbers
	var pod, old, new int
	var added, removed []int
	err = request.Read(map[string]any{
		"ask": &req.what, "pod": &pod, "cluster": &now, "earlier": &earlier, "node": &req.node,
		"added": &added, "removed": &removed, "registration": &req.registration,
		"old": &old, "new": &new, "afresh": &req.afresh,
	})
	resolve := func(c clusterNumbers) cluster {
		return cluster{
			lookUp[*v1.Node](h, c.Nodes, &err), lookUp[*v1.Pod](h, c.Pods, &err),
			lookUp[fakeapi.Object](h, c.Listed, &err), lookUp[fakeapi.Object](h, c.Heard, &err),
			lookUp[*v1.Pod](h, c.Scheduled, &err),
		}
	}
	req.now = resolve(now)
	if earlier != nil {
		before := resolve(*earlier)
		req.earlier = &before
	}
	req.added, req.removed = lookUp[*v1.Pod](h, added, &err), lookUp[*v1.Pod](h, removed, &err)
	req.old, req.new = h.objects[old], h.objects[new]
	if pods := lookUp[*v1.Pod](h, []int{pod}, &err); err == nil {
		req.pod = fakeapi.Copy(pods[0])
	}
	return req, err
}

// addImpliedNamespaces lists a namespace for each pod of the request that lacks one.
func (req *askRequest) addImpliedNamespaces() {
	pods := slices.Concat(req.now.pods, req.added, []*v1.Pod{req.pod})
	for _, object := range []fakeapi.Object{req.old, req.new} {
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
