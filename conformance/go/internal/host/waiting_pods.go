package host

import (
	"slices"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"schedcheck/internal/kube"
	"schedcheck/internal/wire"
)

// A waitingPod is a pod that waits at Permit.
type waitingPod struct {
	instance *instance
	pod      *v1.Pod
	plugins  sets.Set[string]
}

func (in *instance) startWaiting(c *cycle) {
	in.stopWaiting(c.pod.UID)
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	in.waiting = append(in.waiting, &waitingPod{in, c.assumed, sets.KeySet(c.waitsFor)})
}

// stopWaiting reports whether the pod was waiting.
func (in *instance) stopWaiting(uid types.UID) bool {
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	count := len(in.waiting)
	in.waiting = slices.DeleteFunc(in.waiting, func(one *waitingPod) bool { return one.pod.UID == uid })
	return len(in.waiting) < count
}

func (in *instance) waitingPods() []*waitingPod {
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	return slices.Clone(in.waiting)
}

func (h *Handle) IterateOverWaitingPods(visit func(kube.WaitingPod)) {
	for _, pod := range h.instance.waitingPods() {
		visit(pod.forPlugin())
	}
}

func (h *Handle) GetWaitingPod(uid types.UID) (found kube.WaitingPod) {
	h.IterateOverWaitingPods(func(one kube.WaitingPod) {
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

// Reject rejects a waiting pod, and reports whether the pod was still waiting. Releases before 1.36
// do not tell, so there the result is always true.
func Reject(pod kube.WaitingPod, plugin, message string) bool {
	if tells, ok := any(pod).(interface{ Reject(_, _ string) bool }); ok {
		return tells.Reject(plugin, message)
	}
	pod.Reject(plugin, message)
	return true
}

// An olderWaitingPod has the Reject of releases before 1.36, which returns nothing.
type olderWaitingPod struct{ *waitingPod }

func (w olderWaitingPod) Reject(plugin, message string) { w.waitingPod.Reject(plugin, message) }

// forPlugin chooses between the two types at run time, so that users need no build tag.
func (w *waitingPod) forPlugin() kube.WaitingPod {
	if pod, ok := any(w).(kube.WaitingPod); ok {
		return pod
	}
	return any(olderWaitingPod{w}).(kube.WaitingPod)
}

func (w *waitingPod) GetPod() *v1.Pod               { return w.pod }
func (w *waitingPod) GetPendingPlugins() []string   { return sets.List(w.plugins) }
func (w *waitingPod) Preempt(plugin, _ string) bool { return w.Reject(plugin, "") }

func (w *waitingPod) Reject(plugin, _ string) bool {
	wasWaiting := w.instance.stopWaiting(w.pod.UID)
	if wasWaiting {
		w.emit("reject", plugin)
	}
	return wasWaiting
}

func (w *waitingPod) Allow(plugin string) {
	if !w.plugins.Has(plugin) || !slices.Contains(w.instance.waitingPods(), w) {
		return
	}
	if w.plugins.Delete(plugin).Len() == 0 {
		w.instance.stopWaiting(w.pod.UID)
	}
	w.emit("allow", plugin)
}

func (w *waitingPod) emit(verb, plugin string) {
	w.instance.emit(wire.Reply{verb: wire.PodName(w.pod.Namespace, w.pod.Name), "uid": w.pod.UID, "plugin": plugin})
}
