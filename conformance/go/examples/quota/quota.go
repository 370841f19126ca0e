// Package quota is an example: a plugin with a ledger and a PostFilter. A TeamQuota limits how many
// pods of a team may run, and a pod over the limit evicts a less important pod of its own team.
package quota

import (
	"context"
	"errors"
	"sync"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	corev1 "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
)

const (
	// Name is the plugin's name.
	Name  = "Quota"
	label = "team"
)

var quotas = schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "teamquotas"}

// A fault is a mistake that the tests plant in the plugin.
type fault int

const (
	none                 fault = iota
	unreserveLeaks             // Unreserve leaves the pod in the ledger.
	unreserveWakesNobody       // Unreserve frees the quota, but activates no pod.
	noTombstones               // The delete handler assumes that it always gets a pod.
	ignoresRelabelling         // A running pod stays charged to its first team.
	evictsAnyTeam              // PostFilter does not check the victim's team.
)

// A charge is a pod's entry in the ledger.
type charge struct {
	team  string
	bound bool
}

type plugin struct {
	handle fwk.Handle
	client dynamic.Interface
	fault  fault

	mutex    sync.Mutex
	ledger   map[types.UID]charge
	rejected map[string]*v1.Pod
}

// New creates the correct plugin.
func New(_ context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	return build(handle, none)
}

func build(handle fwk.Handle, f fault) (fwk.Plugin, error) {
	client, clientErr := dynamic.NewForConfig(handle.KubeConfig())
	p := &plugin{handle: handle, client: client, fault: f, ledger: map[types.UID]charge{}, rejected: map[string]*v1.Pod{}}
	_, err := handle.SharedInformerFactory().Core().V1().Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    p.observe,
		UpdateFunc: func(_, object any) { p.observe(object) },
		DeleteFunc: p.forget,
	})
	return p, errors.Join(clientErr, err)
}

func (p *plugin) observe(object any) {
	pod := object.(*v1.Pod)
	if pod.Spec.NodeName == "" {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.rejected, string(pod.UID))
	old, charged := p.ledger[pod.UID]
	if old.bound && p.fault == ignoresRelabelling {
		return
	}
	p.ledger[pod.UID] = charge{pod.Labels[label], true}
	if charged && old.team != pod.Labels[label] {
		p.wake()
	}
}

func (p *plugin) forget(object any) {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok && p.fault != noTombstones {
		object = tombstone.Obj
	}
	pod := object.(*v1.Pod)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.rejected, string(pod.UID))
	if _, charged := p.ledger[pod.UID]; charged {
		delete(p.ledger, pod.UID)
		p.wake()
	}
}

// wake activates the rejected pods. The caller holds the mutex.
func (p *plugin) wake() {
	if len(p.rejected) > 0 {
		p.handle.Activate(klog.Background(), p.rejected)
		p.rejected = map[string]*v1.Pod{}
	}
}

func (*plugin) Name() string                                 { return Name }
func (*plugin) PreFilterExtensions() fwk.PreFilterExtensions { return nil }

// excess returns how many pods of the team must go before this one may run.
func (p *plugin) excess(ctx context.Context, pod *v1.Pod) (int64, error) {
	list, err := p.client.Resource(quotas).List(ctx, metav1.ListOptions{})
	if err != nil {
		return 0, err
	}
	for _, quota := range list.Items {
		if quota.GetName() != pod.Labels[label] {
			continue
		}
		limit, _, err := unstructured.NestedInt64(quota.Object, "spec", "pods")
		p.mutex.Lock()
		defer p.mutex.Unlock()
		wanted := int64(1)
		for uid, c := range p.ledger {
			if uid != pod.UID && c.team == quota.GetName() {
				wanted++
			}
		}
		if wanted > limit {
			p.rejected[string(pod.UID)] = pod
		}
		return wanted - limit, err
	}
	return 0, nil
}

func (p *plugin) PreFilter(ctx context.Context, _ fwk.CycleState, pod *v1.Pod, _ []fwk.NodeInfo) (*fwk.PreFilterResult, *fwk.Status) {
	excess, err := p.excess(ctx, pod)
	if err != nil || excess <= 0 {
		return nil, fwk.AsStatus(err)
	}
	return nil, fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "over quota")
}

// PostFilter evicts one pod, if that is enough to bring the team under its limit.
func (p *plugin) PostFilter(ctx context.Context, _ fwk.CycleState, pod *v1.Pod, _ fwk.NodeToStatusReader) (*fwk.PostFilterResult, *fwk.Status) {
	excess, err := p.excess(ctx, pod)
	nodes, listErr := p.handle.SnapshotSharedLister().NodeInfos().List()
	if err = errors.Join(err, listErr); err != nil {
		return nil, fwk.AsStatus(err)
	}
	var victim *v1.Pod
	for _, node := range nodes {
		for _, info := range node.GetPods() {
			other := info.GetPod()
			if other.Labels[label] != pod.Labels[label] && p.fault != evictsAnyTeam {
				continue
			}
			// The snapshot can still have a pod whose quota is already free.
			if p.charged(other) && corev1.PodPriority(other) < corev1.PodPriority(pod) && (victim == nil || goesFirst(other, victim)) {
				victim = other
			}
		}
	}
	if excess != 1 || victim == nil {
		// An earlier nomination must be cleared, or it would keep other pods off the node.
		return nominate(""), fwk.NewStatus(fwk.Unschedulable)
	}
	if victim.DeletionTimestamp == nil {
		if err := p.handle.ClientSet().CoreV1().Pods(victim.Namespace).Delete(ctx, victim.Name, metav1.DeleteOptions{}); err != nil {
			return nil, fwk.AsStatus(err)
		}
	}
	return nominate(victim.Spec.NodeName), nil
}

func (p *plugin) charged(pod *v1.Pod) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	_, charged := p.ledger[pod.UID]
	return charged
}

func nominate(node string) *fwk.PostFilterResult {
	return &fwk.PostFilterResult{NominatingInfo: &fwk.NominatingInfo{NominatingMode: fwk.ModeOverride, NominatedNodeName: node}}
}

// goesFirst prefers a victim that is already terminating, and otherwise goes by name.
func goesFirst(a, b *v1.Pod) bool {
	if (a.DeletionTimestamp == nil) != (b.DeletionTimestamp == nil) {
		return a.DeletionTimestamp != nil
	}
	return a.Name < b.Name
}

func (p *plugin) Reserve(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ string) *fwk.Status {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.rejected, string(pod.UID))
	if !p.ledger[pod.UID].bound {
		p.ledger[pod.UID] = charge{team: pod.Labels[label]}
	}
	return nil
}

func (p *plugin) Unreserve(_ context.Context, _ fwk.CycleState, pod *v1.Pod, _ string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.ledger[pod.UID].bound || p.fault == unreserveLeaks {
		return
	}
	delete(p.ledger, pod.UID)
	if p.fault != unreserveWakesNobody {
		p.wake()
	}
}

func (*plugin) EventsToRegister(context.Context) ([]fwk.ClusterEventWithHint, error) {
	return []fwk.ClusterEventWithHint{
		{Event: fwk.ClusterEvent{Resource: "teamquotas.v1.example.com", ActionType: fwk.All}},
		{Event: fwk.ClusterEvent{Resource: fwk.Pod, ActionType: fwk.UpdatePodLabel}},
		{Event: fwk.ClusterEvent{Resource: fwk.Node, ActionType: fwk.Add}},
	}, nil
}
