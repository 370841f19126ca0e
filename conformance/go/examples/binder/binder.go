// Package binder is an example: a plugin with its own Bind. A pod with the label `slot` runs on the
// node of that Slot, and consumes it. Reserve holds the slot in memory until Bind has written the
// pod's name to it. A controller, which is not shown, clears that name when the pod is gone.
package binder

import (
	"context"
	"fmt"
	"sync"

	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/util"
)

const (
	// Name is the plugin's name.
	Name  = "Binder"
	label = "slot"
)

var slots = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "slots"}

// A fault is a mistake that the tests plant in the plugin.
type fault int

const (
	none                fault = iota
	forgetsOwnClaim           // After a failed binding, the pod is kept out by its own name in the slot.
	unreserveKeepsHold        // Unreserve does not release the hold.
	postBindKeepsHold         // PostBind does not release the hold.
	swallowsError             // Bind reports success although the binding failed.
	hintIgnoresConsumer       // The hint looks only at the slot's node.
)

type plugin struct {
	handle fwk.Handle
	slots  dynamic.ResourceInterface
	fault  fault

	mutex    sync.Mutex
	held     map[string]types.UID
	rejected map[string]*v1.Pod
}

// New creates the correct plugin.
func New(_ context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	return build(handle, none)
}

func build(handle fwk.Handle, f fault) (fwk.Plugin, error) {
	client, err := dynamic.NewForConfig(handle.KubeConfig())
	if err != nil {
		return nil, err
	}
	return &plugin{handle: handle, slots: client.Resource(slots), fault: f, held: map[string]types.UID{}, rejected: map[string]*v1.Pod{}}, nil
}

func (*plugin) Name() string { return Name }

func field(slot *unstructured.Unstructured, name string) string {
	value, _, _ := unstructured.NestedString(slot.Object, "spec", name)
	return value
}

// open reports whether the slot is free, or was claimed by an earlier attempt of this pod.
func (p *plugin) open(slot *unstructured.Unstructured, pod *v1.Pod) bool {
	consumer := field(slot, "consumer")
	return consumer == "" || (consumer == pod.Name && p.fault != forgetsOwnClaim)
}

func (p *plugin) Filter(ctx context.Context, _ fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	name := pod.Labels[label]
	if name == "" {
		return nil
	}
	slot, err := p.slots.Get(ctx, name, metav1.GetOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		return fwk.AsStatus(err)
	}
	if err != nil || field(slot, "node") != node.Node().Name || !p.open(slot, pod) {
		return fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "no open slot")
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if holder, held := p.held[name]; held && holder != pod.UID {
		p.rejected[string(pod.UID)] = pod
		return fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "slot is held")
	}
	return nil
}

func (p *plugin) Reserve(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ string) *fwk.Status {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if name := pod.Labels[label]; name != "" {
		p.held[name] = pod.UID
	}
	return nil
}

func (p *plugin) Unreserve(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ string) {
	if p.fault != unreserveKeepsHold {
		p.release(pod)
	}
}

func (p *plugin) PostBind(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ string) {
	if p.fault != postBindKeepsHold {
		p.release(pod)
	}
}

// release ends the pod's hold, and activates the pods that a hold has kept out.
func (p *plugin) release(pod *v1.Pod) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.held[pod.Labels[label]] != pod.UID {
		return
	}
	delete(p.held, pod.Labels[label])
	if len(p.rejected) > 0 {
		p.handle.Activate(klog.Background(), p.rejected)
		p.rejected = map[string]*v1.Pod{}
	}
}

// Bind claims the slot and then binds the pod. If the binding fails, the claim stays for the retry.
func (p *plugin) Bind(ctx context.Context, _ fwk.CycleState, pod *v1.Pod, node string) *fwk.Status {
	name := pod.Labels[label]
	if name == "" {
		return fwk.NewStatus(fwk.Skip)
	}
	slot, err := p.slots.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return fwk.AsStatus(err)
	}
	if field(slot, "node") != node || !p.open(slot, pod) {
		return fwk.AsStatus(fmt.Errorf("slot %s has changed", name))
	}
	if field(slot, "consumer") == "" {
		if err := unstructured.SetNestedField(slot.Object, pod.Name, "spec", "consumer"); err != nil {
			return fwk.AsStatus(err)
		}
		if _, err := p.slots.Update(ctx, slot, metav1.UpdateOptions{}); err != nil {
			return fwk.AsStatus(err)
		}
	}
	err = p.handle.ClientSet().CoreV1().Pods(pod.Namespace).Bind(ctx, &v1.Binding{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Target:     v1.ObjectReference{Kind: "Node", Name: node},
	}, metav1.CreateOptions{})
	if p.fault == swallowsError {
		return nil
	}
	return fwk.AsStatus(err)
}

func (p *plugin) EventsToRegister(context.Context) ([]fwk.ClusterEventWithHint, error) {
	return []fwk.ClusterEventWithHint{
		{Event: fwk.ClusterEvent{Resource: "slots.v1.example.com", ActionType: fwk.Add | fwk.Update}, QueueingHintFn: p.afterSlotChange},
		{Event: fwk.ClusterEvent{Resource: fwk.Node, ActionType: fwk.Add}},
		{Event: fwk.ClusterEvent{Resource: fwk.Pod, ActionType: fwk.UpdatePodLabel}},
	}, nil
}

func (p *plugin) afterSlotChange(_ klog.Logger, pod *v1.Pod, oldObject, newObject any) (fwk.QueueingHint, error) {
	old, new, err := util.As[*unstructured.Unstructured](oldObject, newObject)
	if err != nil {
		return fwk.Queue, err
	}
	if p.fault == hintIgnoresConsumer && old != nil && field(old, "node") == field(new, "node") {
		return fwk.QueueSkip, nil
	}
	if new.GetName() == pod.Labels[label] && p.open(new, pod) {
		return fwk.Queue, nil
	}
	return fwk.QueueSkip, nil
}
