package fakeapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apiserver/pkg/endpoints/request"
	podutil "k8s.io/kubernetes/pkg/api/v1/pod"
)

// A Write is any request but a GET.
type Write struct {
	*request.RequestInfo
	// Kind is empty if the server does not have the resource.
	Kind        string
	ContentType string
	Body        []byte
}

// Key returns the key of the object that the request is about.
func (w Write) Key() string {
	name := w.Name
	if name == "" {
		var created metav1.PartialObjectMetadata
		_ = json.Unmarshal(w.Body, &created)
		name = nameOfNew(&created)
	}
	if w.Kind == "Namespace" {
		return w.Kind + "//" + name
	}
	return w.Kind + "/" + w.Namespace + "/" + name
}

// nameOfNew completes a generateName, always in the same way.
func nameOfNew(object metav1.Object) string {
	return cmp.Or(object.GetName(), object.GetGenerateName()+"xxxxx")
}

func (w Write) resource() schema.GroupResource {
	return schema.GroupResource{Group: w.APIGroup, Resource: w.Resource}
}

func (w Write) conflict(cause string) error {
	return apierrors.NewConflict(w.resource(), w.Name, errors.New(cause))
}

// Apply returns what the request makes of the stored object, with its old resourceVersion. Either
// object is nil if it does not exist. Nothing is validated but the UID and the resourceVersion.
func (w Write) Apply(stored Object) (Object, error) {
	switch {
	case w.Verb == "create" && w.Subresource == "":
		return w.create(stored)
	case stored == nil:
		return nil, apierrors.NewNotFound(w.resource(), w.Name)
	case w.Verb == "delete" || w.Subresource == "eviction":
		return Terminated(stored), nil
	case w.Subresource == "binding":
		return w.bind(stored.(*v1.Pod))
	}
	manifest, err := w.updatedManifest(stored)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	updated, err := Decode(manifest)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if version := updated.GetResourceVersion(); version != "" && version != stored.GetResourceVersion() {
		return nil, w.conflict("the object has been modified")
	}
	if uid := updated.GetUID(); uid != stored.GetUID() && !HasDefaultUID(updated) {
		return nil, w.conflict("the UID differs")
	}
	return w.withinSubresource(stored, updated)
}

func (w Write) create(stored Object) (Object, error) {
	if stored != nil {
		return nil, apierrors.NewAlreadyExists(w.resource(), stored.GetName())
	}
	created, err := Decode(w.Body)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if w.Kind != "Namespace" {
		created.SetNamespace(w.Namespace)
	}
	created.SetName(nameOfNew(created))
	created.SetUID(types.UID(Key(created)))
	return created, nil
}

func (w Write) bind(pod *v1.Pod) (Object, error) {
	var binding v1.Binding
	if err := json.Unmarshal(w.Body, &binding); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if (binding.UID != "" && binding.UID != pod.UID) || pod.Spec.NodeName != "" || pod.DeletionTimestamp != nil {
		return nil, w.conflict("it cannot be bound")
	}
	pod = Copy(pod)
	pod.Spec.NodeName, pod.Status.NominatedNodeName = binding.Target.Name, ""
	for key, value := range binding.Annotations {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, key, value)
	}
	podutil.UpdatePodCondition(&pod.Status, &v1.PodCondition{Type: v1.PodScheduled, Status: v1.ConditionTrue})
	return pod, nil
}

// updatedManifest treats a server-side apply as a patch, so it never removes a field.
func (w Write) updatedManifest(stored Object) ([]byte, error) {
	if w.Verb == "update" {
		return w.Body, nil
	}
	manifest, err := json.Marshal(stored)
	if err != nil {
		return nil, err
	}
	_, isCustom := stored.(*unstructured.Unstructured)
	switch patchType := types.PatchType(w.ContentType); {
	case w.Verb != "patch":
		return nil, fmt.Errorf("the verb %s is not supported", w.Verb)
	case patchType == types.JSONPatchType:
		patch, err := jsonpatch.DecodePatch(w.Body)
		if err != nil {
			return nil, err
		}
		return patch.Apply(manifest)
	case patchType == types.StrategicMergePatchType && isCustom:
		return nil, errors.New("a custom resource takes no strategic merge patch")
	case patchType == types.MergePatchType || isCustom:
		return jsonpatch.MergePatch(manifest, w.Body)
	}
	return strategicpatch.StrategicMergePatch(manifest, w.Body, stored)
}

// withinSubresource drops the parts of an update that its endpoint ignores. A custom kind need not
// have a status subresource, so its main endpoint writes the status too.
func (w Write) withinSubresource(stored, updated Object) (Object, error) {
	before, after := Content(stored), Content(updated)
	_, isCustom := stored.(*unstructured.Unstructured)
	kept := "status"
	if w.Subresource == "status" {
		kept = "spec"
	}
	if kept == "spec" || !isCustom {
		if after[kept] = before[kept]; before[kept] == nil {
			delete(after, kept)
		}
	}
	manifest, err := json.Marshal(after)
	if err == nil {
		updated, err = Decode(manifest)
	}
	if err != nil {
		return nil, err
	}
	updated.SetUID(stored.GetUID())
	updated.SetResourceVersion(stored.GetResourceVersion())
	updated.SetCreationTimestamp(stored.GetCreationTimestamp())
	updated.SetDeletionTimestamp(stored.GetDeletionTimestamp())
	return UnlessFinalized(updated), nil
}

// Terminated returns the object after a graceful deletion, or nil if it is removed at once.
func Terminated(object Object) Object {
	if object = Copy(object); object.GetDeletionTimestamp() == nil {
		object.SetDeletionTimestamp(new(metav1.Unix(0, 0)))
	}
	return UnlessFinalized(object)
}

// UnlessFinalized returns nil for an object that is being deleted and that nothing holds back.
func UnlessFinalized(object Object) Object {
	pod, isPod := object.(*v1.Pod)
	if object.GetDeletionTimestamp() == nil || len(object.GetFinalizers()) > 0 || (isPod && pod.Spec.NodeName != "") {
		return object
	}
	return nil
}
