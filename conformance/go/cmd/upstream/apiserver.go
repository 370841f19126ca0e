package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/wire"
)

var namespaced = sets.New("Pod", "PersistentVolumeClaim", "PodDisruptionBudget", "Service",
	"ReplicationController", "ReplicaSet", "StatefulSet", "CSIStorageCapacity", "ResourceClaim",
	"ResourceClaimTemplate")

// A store is the in-memory API server of a case. It applies the case's changes and the scheduler's
// writes.
type store struct {
	*fakeapi.Server
	client kubernetes.Interface

	mutex   sync.Mutex
	version int
	// names has the protocol's name for every object that was ever created.
	names map[types.UID]string
}

func newStore() (s *store, err error) {
	s = &store{Server: &fakeapi.Server{}, names: map[types.UID]string{}}
	s.client, err = kubernetes.NewForConfig(s.Config())
	return s, err
}

// put stores the object under the key with a new resourceVersion, and returns it. If nothing has
// changed, it returns the old revision instead. Nil removes the key.
func (s *store) put(key string, object fakeapi.Object) fakeapi.Object {
	if stored := s.Get(key); equality.Semantic.DeepEqual(stored, object) {
		return stored
	}
	if object != nil {
		s.version++
		object.SetResourceVersion(strconv.Itoa(s.version))
	}
	s.Set(key, object)
	return object
}

func merged(object fakeapi.Object, patch []byte) (fakeapi.Object, error) {
	manifest, err := json.Marshal(object)
	if err == nil {
		manifest, err = jsonpatch.MergePatch(manifest, patch)
	}
	if err == nil {
		object, err = fakeapi.Decode(manifest)
	}
	if err != nil {
		return nil, err
	}
	return fakeapi.UnlessFinalized(object), nil
}

// apply performs a step of a case, and returns the object before and after it.
func (s *store) apply(step wire.Request) (before, after fakeapi.Object, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if step.Has("create") {
		if after, err = fakeapi.Decode(step["create"]); err != nil {
			return nil, nil, err
		}
		if namespaced.Has(fakeapi.KindOf(after)) && after.GetNamespace() == "" {
			after.SetNamespace("default")
		}
		// A UID that Decode has defaulted is replaced by a unique one. One that the case states is
		// kept, since an owner reference may use it.
		if fakeapi.HasDefaultUID(after) {
			after.SetUID(types.UID(fmt.Sprintf("uid-%09d", s.version)))
		}
		if pod, ok := after.(*v1.Pod); ok {
			s.copyTopologyLabels(pod)
		}
		s.names[after.GetUID()] = wire.PodName(after.GetNamespace(), after.GetName())
		return nil, s.put(fakeapi.Key(after), after), nil
	}
	reference := step.Text("patch") + step.Text("terminate") + step.Text("delete")
	kind, name := wire.ParseName(reference)
	if namespaced.Has(kind) && name.Namespace == "" {
		name.Namespace = "default"
	}
	key := kind + "/" + name.String()
	switch before = s.Get(key); {
	case step.Has("delete"):
		// An object with a finalizer is marked as deleted before the finalizer can be removed.
		if before != nil && kind != "Pod" && len(before.GetFinalizers()) > 0 {
			s.put(key, fakeapi.Terminated(before))
		}
		s.put(key, nil)
	case before == nil:
		err = fmt.Errorf("there is no such step, or no object %q", reference)
	case step.Has("terminate"):
		after = s.put(key, fakeapi.Terminated(before))
	default:
		if after, err = merged(before, step["merge"]); err == nil {
			after = s.put(key, after)
		}
	}
	return before, after, err
}

// write handles the scheduler's own requests.
func (s *store) write(write fakeapi.Write) (any, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	stored := s.Get(write.Key())
	after, err := write.Apply(stored)
	if err != nil {
		return nil, err
	}
	if write.Subresource == "binding" {
		s.copyTopologyLabels(after.(*v1.Pod))
	}
	if after = s.put(write.Key(), after); after == nil {
		return stored, nil
	}
	return after, nil
}

// copyTopologyLabels gives a pod the zone and the region of its node, if it has one, as the
// admission plugin PodTopologyLabels does.
func (s *store) copyTopologyLabels(pod *v1.Pod) {
	node := s.Get("Node//" + pod.Spec.NodeName)
	if node == nil {
		return
	}
	for _, key := range []string{v1.LabelTopologyZone, v1.LabelTopologyRegion} {
		if value, ok := node.GetLabels()[key]; ok {
			metav1.SetMetaDataLabel(&pod.ObjectMeta, key, value)
		}
	}
}
