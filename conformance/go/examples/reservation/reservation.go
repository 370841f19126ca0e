// Package reservation is an example: a plugin with its own cache. A pod with the label
// `reservation` fits only once the Reservation of that name exists.
//
// One event handler fills the cache, and another requeues the pod. If the queue's handler runs
// first, the pod is retried against the stale cache and returns to unschedulablePods, and no later
// event wakes it.
package reservation

import (
	"context"
	"errors"
	"sync"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
)

const (
	// Name is the plugin's name.
	Name  = "Reservation"
	label = "reservation"
)

var reservations = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "reservations"}

type plugin struct {
	handle    fwk.Handle
	activates bool

	mutex sync.Mutex
	known map[string]bool
	// rejected has the rejected pods, keyed by the reservation that they lack and then by UID.
	rejected map[string]map[string]*v1.Pod
}

// New creates the plugin with the race: it relies on the queue's event handler alone.
func New(ctx context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	return build(ctx, handle, false)
}

// NewMended creates the fixed plugin, whose own handler activates the pods that it has rejected.
func NewMended(ctx context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	return build(ctx, handle, true)
}

func build(ctx context.Context, handle fwk.Handle, activates bool) (fwk.Plugin, error) {
	client, err := dynamic.NewForConfig(handle.KubeConfig())
	if err != nil {
		return nil, err
	}
	p := &plugin{handle: handle, activates: activates, known: map[string]bool{}, rejected: map[string]map[string]*v1.Pod{}}
	informer := dynamicinformer.NewDynamicSharedInformerFactory(client, 0).ForResource(reservations).Informer()
	handler, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: p.add, DeleteFunc: p.remove})
	if err != nil {
		return nil, err
	}
	go informer.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), handler.HasSynced) {
		return nil, errors.New("the reservations were not listed")
	}
	return p, nil
}

func (p *plugin) add(object any) {
	name := object.(metav1.Object).GetName()
	p.mutex.Lock()
	pods := p.rejected[name]
	p.known[name] = true
	delete(p.rejected, name)
	p.mutex.Unlock()
	if p.activates {
		p.handle.Activate(klog.Background(), pods)
	}
}

func (p *plugin) remove(object any) {
	name, _ := cache.DeletionHandlingMetaNamespaceKeyFunc(object)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.known, name)
}

func (*plugin) Name() string                                 { return Name }
func (*plugin) PreFilterExtensions() fwk.PreFilterExtensions { return nil }

func (p *plugin) PreFilter(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ []fwk.NodeInfo) (*fwk.PreFilterResult, *fwk.Status) {
	name, wants := pod.Labels[label]
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !wants || p.known[name] {
		return nil, nil
	}
	if p.rejected[name] == nil {
		p.rejected[name] = map[string]*v1.Pod{}
	}
	p.rejected[name][string(pod.UID)] = pod
	return nil, fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "no such reservation")
}

func (*plugin) EventsToRegister(context.Context) ([]fwk.ClusterEventWithHint, error) {
	return []fwk.ClusterEventWithHint{
		{Event: fwk.ClusterEvent{Resource: "reservations.v1.example.com", ActionType: fwk.Add}},
		{Event: fwk.ClusterEvent{Resource: fwk.Pod, ActionType: fwk.UpdatePodLabel}},
	}, nil
}
