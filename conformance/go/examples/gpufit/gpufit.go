// Package gpufit is an example: a plugin that reads a custom resource. A pod asks for GPU
// memory in an annotation, and fits a node that has a running GPU with that much free.
package gpufit

import (
	"context"
	"errors"
	"maps"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/util"
)

const (
	// Name is the plugin's name.
	Name       = "GPUFit"
	annotation = "example.com/vram"
)

var gpus = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "gpus"}

type gpu struct {
	Spec struct {
		Node string `json:"node"`
	} `json:"spec"`
	Status struct {
		Phase string            `json:"phase"`
		Free  resource.Quantity `json:"free"`
	} `json:"status"`
}

func (g gpu) suits(pod *v1.Pod) bool {
	wanted, err := resource.ParseQuantity(pod.Annotations[annotation])
	return err == nil && g.Status.Phase == "Running" && g.Status.Free.Cmp(wanted) >= 0
}

func parse(object *unstructured.Unstructured) (g gpu, err error) {
	if object != nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &g)
	}
	return g, err
}

// A hintFunc reports whether a change to a GPU may make the pod fit.
type hintFunc func(pod *v1.Pod, old, new gpu) bool

type plugin struct {
	client  dynamic.Interface
	mayHelp hintFunc
}

// New creates the plugin with a bug: its hint looks only at free memory, and ignores the GPU's
// phase and node.
func New(_ context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	return build(handle, func(_ *v1.Pod, old, new gpu) bool { return new.Status.Free.Cmp(old.Status.Free) > 0 })
}

// NewMended creates the fixed plugin, whose hint checks the same condition as Filter.
func NewMended(_ context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	return build(handle, func(pod *v1.Pod, old, new gpu) bool {
		return new.suits(pod) && (!old.suits(pod) || old.Spec.Node != new.Spec.Node)
	})
}

func build(handle fwk.Handle, hint hintFunc) (fwk.Plugin, error) {
	client, err := dynamic.NewForConfig(handle.KubeConfig())
	return &plugin{client, hint}, err
}

func (*plugin) Name() string { return Name }

func (p *plugin) Filter(ctx context.Context, _ fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	if _, asks := pod.Annotations[annotation]; !asks {
		return nil
	}
	list, err := p.client.Resource(gpus).List(ctx, metav1.ListOptions{})
	if err != nil {
		return fwk.AsStatus(err)
	}
	for _, item := range list.Items {
		if g, err := parse(&item); err == nil && g.Spec.Node == node.Node().Name && g.suits(pod) {
			return nil
		}
	}
	return fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "no GPU has room")
}

func (p *plugin) EventsToRegister(context.Context) ([]fwk.ClusterEventWithHint, error) {
	return []fwk.ClusterEventWithHint{
		{Event: fwk.ClusterEvent{Resource: "gpus.v1.example.com", ActionType: fwk.Add | fwk.Update}, QueueingHintFn: p.afterGPUChange},
		{Event: fwk.ClusterEvent{Resource: fwk.Node, ActionType: fwk.Add}},
		{Event: fwk.ClusterEvent{Resource: fwk.Pod, ActionType: fwk.Update}, QueueingHintFn: afterPodChange},
	}, nil
}

func (p *plugin) afterGPUChange(_ klog.Logger, pod *v1.Pod, oldObject, newObject any) (fwk.QueueingHint, error) {
	before, after, err := util.As[*unstructured.Unstructured](oldObject, newObject)
	old, oldErr := parse(before)
	new, newErr := parse(after)
	if err = errors.Join(err, oldErr, newErr); err != nil || p.mayHelp(pod, old, new) {
		return fwk.Queue, err
	}
	return fwk.QueueSkip, nil
}

func afterPodChange(_ klog.Logger, pod *v1.Pod, oldObject, newObject any) (fwk.QueueingHint, error) {
	old, new, err := util.As[*v1.Pod](oldObject, newObject)
	if err != nil || (new.UID == pod.UID && !maps.Equal(old.Annotations, new.Annotations)) {
		return fwk.Queue, err
	}
	return fwk.QueueSkip, nil
}
