package host

import (
	"context"
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodevolumelimits"

	"schedcheck/internal/wire"
)

// A Handle is the framework handle that a plugin gets. It shows the cluster of the current request,
// and records the plugin's activations and its decisions about waiting pods.
type Handle struct {
	fwk.Handle
	instance *instance
}

func (h *Handle) SnapshotSharedLister() fwk.SharedLister { return h.instance.snapshot }

func (h *Handle) SharedInformerFactory() informers.SharedInformerFactory { return h.instance.factory }

func (h *Handle) KubeConfig() *rest.Config { return h.instance.server.Config() }

func (h *Handle) SharedCSIManager() fwk.CSIManager {
	return nodevolumelimits.NewCSIManager(h.instance.factory.Storage().V1().CSINodes().Lister())
}

func (h *Handle) Parallelizer() fwk.Parallelizer { return inOrder{} }

func (h *Handle) Activate(_ klog.Logger, pods map[string]*v1.Pod) { h.instance.activate(pods) }

func (h *Handle) IterateOverWaitingPods(visit func(fwk.WaitingPod)) {
	h.instance.callMutex.Lock()
	waiting := slices.Clone(h.instance.waiting)
	h.instance.callMutex.Unlock()
	for _, pod := range waiting {
		visit(pod.forPlugin())
	}
}

func (h *Handle) GetWaitingPod(uid types.UID) (found fwk.WaitingPod) {
	h.IterateOverWaitingPods(func(one fwk.WaitingPod) {
		if one.GetPod().UID == uid {
			found = one
		}
	})
	return found
}

func (h *Handle) RejectWaitingPod(uid types.UID) bool {
	pod := h.GetWaitingPod(uid)
	return pod != nil && Reject(pod, "", "")
}

// Reject rejects a waiting pod, and reports whether the pod was still waiting. 1.35 does not tell,
// so there the result is always true.
func Reject(pod fwk.WaitingPod, plugin, message string) bool {
	if tells, ok := any(pod).(interface{ Reject(_, _ string) bool }); ok {
		return tells.Reject(plugin, message)
	}
	pod.Reject(plugin, message)
	return true
}

func (in *instance) activate(pods map[string]*v1.Pod) {
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	for _, pod := range pods {
		in.activated.Insert(wire.PodName(pod.Namespace, pod.Name))
	}
}

func (in *instance) takeActivated() []string {
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	defer in.activated.Clear()
	return sets.List(in.activated)
}

// inOrder is a Parallelizer that works on the caller's goroutine, where a panic can be recovered.
type inOrder struct{}

func (inOrder) Until(ctx context.Context, pieces int, work workqueue.DoWorkPieceFunc, _ string) {
	for piece := 0; piece < pieces && ctx.Err() == nil; piece++ {
		work(piece)
	}
}

type waitingPod struct {
	instance *instance
	pod      *v1.Pod
}

// A waitingPodOf135 has the Reject of 1.35, which returns nothing.
type waitingPodOf135 struct{ *waitingPod }

func (w waitingPodOf135) Reject(_, _ string) { w.end() }

// forPlugin chooses between the two types at run time, so that users need no build tag.
func (w *waitingPod) forPlugin() fwk.WaitingPod {
	if pod, ok := any(w).(fwk.WaitingPod); ok {
		return pod
	}
	return any(waitingPodOf135{w}).(fwk.WaitingPod)
}

func (w *waitingPod) GetPod() *v1.Pod             { return w.pod }
func (w *waitingPod) GetPendingPlugins() []string { return []string{w.instance.name} }
func (w *waitingPod) Reject(_, _ string) bool     { return w.end() }
func (w *waitingPod) Preempt(_, _ string) bool    { return w.end() }

func (w *waitingPod) Allow(plugin string) {
	if plugin == w.instance.name {
		w.end()
	}
}

func (w *waitingPod) end() bool {
	w.instance.callMutex.Lock()
	defer w.instance.callMutex.Unlock()
	at := slices.Index(w.instance.waiting, w)
	if at >= 0 {
		w.instance.waiting = slices.Delete(w.instance.waiting, at, at+1)
	}
	return at >= 0
}
