package host

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/informers/apps"
	"k8s.io/client-go/informers/batch"
	"k8s.io/client-go/informers/core"
	"k8s.io/client-go/informers/internalinterfaces"
	"k8s.io/client-go/informers/policy"
	"k8s.io/client-go/informers/resource"
	"k8s.io/client-go/informers/scheduling"
	"k8s.io/client-go/informers/storage"
	"k8s.io/client-go/tools/cache"
	cachetesting "k8s.io/client-go/tools/cache/testing"

	"schedcheck/internal/fakeapi"
)

// A factory hands out stub informers that never run. The host fills their indexers and calls their
// handlers itself, so it controls exactly when a plugin sees an object. Informers of the API groups
// that are not overridden here are real.
type factory struct {
	informers.SharedInformerFactory
	instance *instance

	mutex sync.Mutex
	stubs []*informer
}

func newFactory(in *instance) *factory {
	return &factory{SharedInformerFactory: informers.NewSharedInformerFactory(in.client, 0), instance: in}
}

func (f *factory) Apps() apps.Interface             { return apps.New(f, "", nil) }
func (f *factory) Batch() batch.Interface           { return batch.New(f, "", nil) }
func (f *factory) Core() core.Interface             { return core.New(f, "", nil) }
func (f *factory) Policy() policy.Interface         { return policy.New(f, "", nil) }
func (f *factory) Resource() resource.Interface     { return resource.New(f, "", nil) }
func (f *factory) Scheduling() scheduling.Interface { return scheduling.New(f, "", nil) }
func (f *factory) Storage() storage.Interface       { return storage.New(f, "", nil) }

func (f *factory) InformerFor(sample runtime.Object, build internalinterfaces.NewInformerFunc) cache.SharedIndexInformer {
	if kind, ok := fakeapi.KindOfType(sample); ok {
		return f.stub(kind, sample)
	}
	return f.SharedInformerFactory.InformerFor(sample, build)
}

// Informer returns a stub informer for any kind. Its objects are converted to the type of `sample`.
func (h *Handle) Informer(kind string, sample runtime.Object) cache.SharedIndexInformer {
	if !h.instance.knows(kind) {
		h.instance.record(h.instance.limitations, "it reads "+kind+", for which there is no CRD and no sample")
	}
	return h.instance.factory.stub(kind, sample)
}

func (f *factory) stub(kind string, sample runtime.Object) *informer {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, stub := range f.stubs {
		if stub.kind == kind && stub.goType == reflect.TypeOf(sample) {
			return stub
		}
	}
	indexers := cache.Indexers{}
	// The scheduler's pod informer has no namespace index, and a plugin that adds one would get an
	// error if it existed.
	if kind != "Pod" {
		indexers[cache.NamespaceIndex] = cache.MetaNamespaceIndexFunc
	}
	stub := &informer{
		synced:    alreadySynced(),
		unstarted: unstarted{cache.NewSharedIndexInformer(&cache.ListWatch{}, sample, 0, indexers)},
		factory:   f, kind: kind, goType: reflect.TypeOf(sample),
	}
	f.stubs = append(f.stubs, stub)
	return stub
}

// notify calls the plugin's event handlers. `old` is nil for an Add, and `new` for a Delete.
// A tombstone is how a deletion arrives that the informer has learned of from a relist.
func (f *factory) notify(old, new fakeapi.Object, asTombstone bool) {
	subject := new
	if new == nil {
		subject = old
	}
	var calls []func()
	f.mutex.Lock()
	for _, stub := range f.stubs {
		if stub.kind != fakeapi.KindOf(subject) {
			continue
		}
		for _, handler := range stub.handlers {
			calls = append(calls, func() {
				switch {
				case old == nil:
					handler.OnAdd(stub.convert(new), false)
				case new == nil && asTombstone:
					handler.OnDelete(cache.DeletedFinalStateUnknown{Key: cache.MetaObjectToName(old).String(), Obj: stub.convert(old)})
				case new == nil:
					handler.OnDelete(stub.convert(old))
				default:
					handler.OnUpdate(stub.convert(old), stub.convert(new))
				}
			})
		}
	}
	f.mutex.Unlock()
	for _, call := range calls {
		call()
	}
}

// An informer is a stub that records whether the plugin lists its objects or adds handlers to it.
type informer struct {
	synced
	unstarted
	factory  *factory
	kind     string
	goType   reflect.Type
	handlers []*registration
	// filled has the objects that are in the indexer.
	filled []fakeapi.Object
}

// unstarted embeds the real informer one level deeper than `synced`, whose methods therefore take
// precedence.
type unstarted struct{ cache.SharedIndexInformer }

type registration struct {
	cache.ResourceEventHandler
	synced
}

func (i *informer) convert(object fakeapi.Object) any {
	if reflect.TypeOf(object) == i.goType {
		return fakeapi.Copy(object)
	}
	converted := reflect.New(i.goType.Elem()).Interface()
	if plain, ok := converted.(*unstructured.Unstructured); ok {
		plain.Object = fakeapi.Content(object)
	} else if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fakeapi.Content(object), converted); err != nil {
		i.factory.instance.record(i.factory.instance.limitations, fmt.Sprintf("some %s does not fit the type %s; give its CRD", i.kind, i.goType))
	}
	return converted
}

// upToDate returns the indexer, with the objects of the current request in it.
func (i *informer) upToDate() cache.Indexer {
	listed := slices.DeleteFunc(slices.Clone(i.factory.instance.read(listers).listed), func(object fakeapi.Object) bool {
		return fakeapi.KindOf(object) != i.kind
	})
	i.factory.mutex.Lock()
	defer i.factory.mutex.Unlock()
	if !slices.Equal(listed, i.filled) {
		var own []any
		for _, object := range listed {
			own = append(own, i.convert(object))
		}
		utilruntime.Must(i.SharedIndexInformer.GetIndexer().Replace(own, ""))
		i.filled = listed
	}
	return i.SharedIndexInformer.GetIndexer()
}

func (i *informer) GetIndexer() cache.Indexer {
	i.factory.instance.record(i.factory.instance.lists, i.kind)
	return indexer{i.SharedIndexInformer.GetIndexer(), i.upToDate}
}

func (i *informer) GetStore() cache.Store { return i.GetIndexer() }

func (i *informer) AddEventHandler(handler cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	i.factory.instance.record(i.factory.instance.watches, i.kind)
	i.factory.mutex.Lock()
	defer i.factory.mutex.Unlock()
	added := &registration{handler, alreadySynced()}
	i.handlers = append(i.handlers, added)
	return added, nil
}

func (i *informer) AddEventHandlerWithResyncPeriod(handler cache.ResourceEventHandler, _ time.Duration) (cache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandler(handler)
}

func (i *informer) AddEventHandlerWithOptions(handler cache.ResourceEventHandler, _ cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandler(handler)
}

func (i *informer) RemoveEventHandler(added cache.ResourceEventHandlerRegistration) error {
	i.factory.mutex.Lock()
	defer i.factory.mutex.Unlock()
	i.handlers = slices.DeleteFunc(i.handlers, func(one *registration) bool { return added == one })
	return nil
}

func (*informer) Run(<-chan struct{})            {}
func (*informer) RunWithContext(context.Context) {}

// synced has the methods that say whether an informer or a handler has synced.
type synced = cache.ResourceEventHandlerRegistration

// alreadySynced returns the registration of a handler on a real, empty informer that has synced.
// The stubs borrow its methods, because one of them returns a type that 1.35 does not have.
var alreadySynced = sync.OnceValue(func() synced {
	empty := cache.NewSharedInformer(cachetesting.NewFakeControllerSource(), &v1.Pod{}, 0)
	handler, err := empty.AddEventHandler(cache.ResourceEventHandlerFuncs{})
	utilruntime.Must(err)
	// wait.NeverStop would stop the clock of a synctest bubble, since it was made outside it.
	go empty.Run(make(chan struct{}))
	for !handler.HasSynced() {
		time.Sleep(time.Millisecond)
	}
	return handler
})
