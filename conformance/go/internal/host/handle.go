package host

import (
	"maps"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework"

	"schedcheck/internal/kube"
	"schedcheck/internal/wire"
)

// A Handle is the framework handle that a plugin gets. It shows the cluster of the current request,
// and records what the plugin does as effects.
type Handle struct {
	kube.BaseHandle
	instance *instance
}

func (h *Handle) SnapshotSharedLister() kube.SharedLister {
	return sharedLister{h.instance.snapshot, h.instance}
}

func (h *Handle) SharedInformerFactory() informers.SharedInformerFactory { return h.instance.factory }

func (h *Handle) ClientSet() kubernetes.Interface { return h.instance.client }

func (h *Handle) KubeConfig() *rest.Config { return h.instance.server.Config() }

// APICacher is nil, so that upstream's helpers write through the ClientSet.
func (h *Handle) APICacher() kube.APICacher { return nil }

// NominatedPodsForNode goes by the nominatedNodeName of the pods in the lister.
func (h *Handle) NominatedPodsForNode(node string) (nominated []fwk.PodInfo) {
	pods, _ := h.instance.factory.Core().V1().Pods().Lister().List(labels.Everything())
	for _, pod := range pods {
		isAssumed := slices.ContainsFunc(h.instance.read(snapshot).pods, sameAs(pod))
		if pod.Spec.NodeName == "" && pod.Status.NominatedNodeName == node && !isAssumed {
			info, _ := framework.NewPodInfo(pod)
			nominated = append(nominated, info)
		}
	}
	return nominated
}

func (h *Handle) Activate(_ klog.Logger, pods map[string]*v1.Pod) { h.instance.activate(pods) }

func (in *instance) activate(pods map[string]*v1.Pod) {
	names := sets.New[string]()
	for pod := range maps.Values(pods) {
		names.Insert(wire.PodName(pod.Namespace, pod.Name))
	}
	for _, name := range sets.List(names) {
		in.emit(wire.Reply{"activate": name})
	}
}
