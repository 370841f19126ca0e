// Package fakeapi is an in-memory API server. Real client-go clients reach it through their HTTP
// transport, without a socket.
package fakeapi

import (
	"fmt"
	"strings"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"
	resourcedefaults "k8s.io/kubernetes/pkg/apis/resource/v1"
	storagedefaults "k8s.io/kubernetes/pkg/apis/storage/v1"
)

// An Object has its Go type if its kind is built in, and is unstructured otherwise.
type Object interface {
	runtime.Object
	metav1.Object
}

// A Kind describes a kind that the server serves.
type Kind struct {
	Kind       string
	APIVersion string
	// Plural is guessed if it is empty.
	Plural     string
	Namespaced bool
}

// Resource returns the group, version and resource in the kind's URL.
func (k Kind) Resource() schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(k.APIVersion, k.Kind))
	if k.Plural != "" {
		resource.Resource = k.Plural
	}
	return resource
}

// builtIn is a private scheme of the built-in kinds, because users may add their own types to
// client-go's.
var builtIn = sync.OnceValue(func() *runtime.Scheme {
	all := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(all))
	utilruntime.Must(coredefaults.RegisterDefaults(all))
	utilruntime.Must(resourcedefaults.RegisterDefaults(all))
	utilruntime.Must(storagedefaults.RegisterDefaults(all))
	return all
})

var builtInKinds = sync.OnceValue(func() map[schema.GroupVersionResource]Kind {
	kinds := map[schema.GroupVersionResource]Kind{}
	for list := range builtIn().AllKnownTypes() {
		if name, ok := strings.CutSuffix(list.Kind, "List"); ok {
			kind := Kind{Kind: name, APIVersion: list.GroupVersion().String()}
			kinds[kind.Resource()] = kind
		}
	}
	return kinds
})

// Decode parses a manifest, and fills in the defaults and the metadata that an API server would.
func Decode(manifest []byte) (Object, error) {
	var header metav1.TypeMeta
	if err := json.Unmarshal(manifest, &header); err != nil {
		return nil, err
	}
	var object Object = &unstructured.Unstructured{}
	if typed, err := builtIn().New(header.GroupVersionKind()); err == nil {
		object = typed.(Object)
	}
	if err := json.Unmarshal(manifest, object); err != nil {
		return nil, fmt.Errorf("an API server would refuse %s: %w", manifest, err)
	}
	builtIn().Default(object)
	if object.GetUID() == "" {
		object.SetUID(types.UID(Key(object)))
	}
	if created := object.GetCreationTimestamp(); created.IsZero() {
		object.SetCreationTimestamp(metav1.NewTime(time.Unix(0, 0)))
	}
	object.SetGeneration(max(1, object.GetGeneration()))
	if pod, ok := object.(*v1.Pod); ok && pod.Status.Phase == "" {
		pod.Status.Phase = v1.PodPending
	}
	return object, nil
}

// HasDefaultUID reports whether Decode has made up the object's UID, perhaps before the object got
// its namespace.
func HasDefaultUID(object Object) bool {
	uid := string(object.GetUID())
	return uid == Key(object) || uid == KindOf(object)+"//"+object.GetName()
}

// KindOf returns the name of the object's kind.
func KindOf(object Object) string {
	return object.GetObjectKind().GroupVersionKind().Kind
}

// KindOfType returns the name of the kind of a built-in Go type.
func KindOfType(sample runtime.Object) (string, bool) {
	kinds, _, err := builtIn().ObjectKinds(sample)
	if err != nil {
		return "", false
	}
	return kinds[0].Kind, true
}

// Key returns "Kind/namespace/name", under which the server stores the object.
func Key(object Object) string {
	return KindOf(object) + "/" + object.GetNamespace() + "/" + object.GetName()
}

// Copy returns a deep copy with the same static type.
func Copy[T Object](object T) T {
	return object.DeepCopyObject().(T)
}

// Content returns a copy of the object as plain JSON values.
func Content(object Object) map[string]any {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(Copy(object))
	utilruntime.Must(err)
	return content
}
