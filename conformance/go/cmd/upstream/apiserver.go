package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/kubernetes"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/wire"
)

var namespaced = sets.New("Pod", "PersistentVolumeClaim", "PodDisruptionBudget", "Service",
	"ReplicationController", "ReplicaSet", "StatefulSet")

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

// put stores the object with a new resourceVersion, and returns it. If nothing has changed, it
// returns the old revision instead.
func (s *store) put(object fakeapi.Object) fakeapi.Object {
	if stored := s.Get(fakeapi.Key(object)); equality.Semantic.DeepEqual(stored, object) {
		return stored
	}
	s.version++
	object.SetResourceVersion(strconv.Itoa(s.version))
	s.Set(fakeapi.Key(object), object)
	return object
}

// terminate deletes a pod gracefully. It returns nil if the pod is removed at once.
func (s *store) terminate(pod *v1.Pod) fakeapi.Object {
	if pod.Spec.NodeName == "" && len(pod.Finalizers) == 0 {
		s.Set(fakeapi.Key(pod), nil)
		return nil
	}
	if pod = fakeapi.Copy(pod); pod.DeletionTimestamp == nil {
		pod.DeletionTimestamp = new(metav1.Now().Rfc3339Copy())
	}
	return s.put(pod)
}

func (s *store) patch(object fakeapi.Object, apply func(manifest []byte) ([]byte, error)) (fakeapi.Object, error) {
	manifest, err := json.Marshal(object)
	if err == nil {
		manifest, err = apply(manifest)
	}
	if err == nil {
		object, err = fakeapi.Decode(manifest)
	}
	if err != nil {
		return nil, err
	}
	return s.put(object), nil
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
		if after.GetUID() == types.UID(fakeapi.KindOf(after)+"//"+after.GetName()) || after.GetUID() == types.UID(fakeapi.Key(after)) {
			after.SetUID(types.UID(fmt.Sprintf("uid-%09d", s.version)))
		}
		if pod, ok := after.(*v1.Pod); ok {
			s.copyTopologyLabels(pod)
		}
		s.names[after.GetUID()] = wire.PodName(after.GetNamespace(), after.GetName())
		return nil, s.put(after), nil
	}
	reference := step.Text("patch") + step.Text("terminate") + step.Text("delete")
	kind, name := wire.ParseName(reference)
	if namespaced.Has(kind) && name.Namespace == "" {
		name.Namespace = "default"
	}
	key := kind + "/" + name.String()
	switch before = s.Get(key); {
	case step.Has("delete"):
		s.Set(key, nil)
	case before == nil:
		err = fmt.Errorf("there is no such step, or no object %q", reference)
	case step.Has("terminate"):
		after = s.terminate(before.(*v1.Pod))
	default:
		after, err = s.patch(before, func(manifest []byte) ([]byte, error) { return jsonpatch.MergePatch(manifest, step["merge"]) })
	}
	return before, after, err
}

// write handles the scheduler's bindings, status patches and evictions.
func (s *store) write(kind string, what *request.RequestInfo, body []byte) (any, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	pod, _ := s.Get(kind + "/" + what.Namespace + "/" + what.Name).(*v1.Pod)
	if pod == nil {
		return nil, apierrors.NewNotFound(v1.Resource(what.Resource), what.Name)
	}
	switch what.Verb {
	case "delete":
		s.terminate(pod)
		return pod, nil
	case "patch":
		return s.patch(pod, func(manifest []byte) ([]byte, error) { return strategicpatch.StrategicMergePatch(manifest, body, pod) })
	}
	var binding v1.Binding
	if err := json.Unmarshal(body, &binding); err != nil {
		return nil, err
	}
	if binding.UID != pod.UID || pod.Spec.NodeName != "" || pod.DeletionTimestamp != nil {
		return nil, apierrors.NewConflict(v1.Resource(what.Resource), what.Name, errors.New("it cannot be bound"))
	}
	pod = fakeapi.Copy(pod)
	pod.Spec.NodeName, pod.Status.NominatedNodeName = binding.Target.Name, ""
	s.copyTopologyLabels(pod)
	podutil.UpdatePodCondition(&pod.Status, &v1.PodCondition{Type: v1.PodScheduled, Status: v1.ConditionTrue})
	s.put(pod)
	return &binding, nil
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
