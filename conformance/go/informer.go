package schedcheck

import (
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"

	"schedcheck/internal/host"
	"schedcheck/internal/kube"
)

// Informer returns an informer for any kind, for a factory that has to build its plugin around a
// lister or a cache of its own. The objects have the type of `sample`, and the informer need not be
// run. The search lets its event handlers lag behind the scheduler's. `handle` must be the one that
// the factory received.
func Informer(handle kube.Handle, kind string, sample runtime.Object) cache.SharedIndexInformer {
	if hosted, ok := handle.(*host.Handle); ok {
		return hosted.Informer(kind, sample)
	}
	return realInformer(handle, kind, sample)
}

// realInformer is for the real scheduler that confirms a finding. It has synced when it is returned.
func realInformer(handle kube.Handle, kind string, sample runtime.Object) cache.SharedIndexInformer {
	client := dynamic.NewForConfigOrDie(handle.KubeConfig())
	informer := dynamicinformer.NewDynamicSharedInformerFactory(client, 0).ForResource(resourceOf(handle, kind)).Informer()
	utilruntime.Must(informer.SetTransform(func(object any) (any, error) {
		plain, ok := object.(*unstructured.Unstructured)
		if !ok || reflect.TypeOf(sample) == reflect.TypeOf(plain) {
			return object, nil
		}
		typed := reflect.New(reflect.TypeOf(sample).Elem()).Interface()
		return typed, runtime.DefaultUnstructuredConverter.FromUnstructured(plain.Object, typed)
	}))
	go informer.Run(wait.NeverStop)
	cache.WaitForCacheSync(wait.NeverStop, informer.HasSynced)
	return informer
}

func resourceOf(handle kube.Handle, kind string) schema.GroupVersionResource {
	_, lists, err := handle.ClientSet().Discovery().ServerGroupsAndResources()
	for _, list := range lists {
		for _, one := range list.APIResources {
			if one.Kind == kind && !strings.Contains(one.Name, "/") {
				return schema.FromAPIVersionAndKind(list.GroupVersion, kind).GroupVersion().WithResource(one.Name)
			}
		}
	}
	panic(fmt.Sprintf("the API server has no kind %s (%v)", kind, err))
}
