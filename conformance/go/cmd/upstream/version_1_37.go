//go:build !kubernetes1.35 && !kubernetes1.36

// This file has everything that depends on the minor release of Kubernetes. Its twins replace it
// under the build tags of their releases. If upstream renames a private function that is linked
// here, linking fails. If it changes the signature, the cases of the queue level fail.

package main

import (
	"context"
	_ "unsafe" // for linkname

	v1 "k8s.io/api/core/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/backend/queue"
	"k8s.io/kubernetes/pkg/scheduler/framework"
)

const ownPod = fwk.TargetPod

// These are the private fields that lead from the queue to the map of unschedulable pods.
const unschedulableField, unschedulableMapField = "unschedulableEntities", "entityInfoMap"

//go:linkname flushUnschedulable k8s.io/kubernetes/pkg/scheduler/backend/queue.(*PriorityQueue).flushUnschedulableEntitiesLeftover
func flushUnschedulable(*queue.PriorityQueue, klog.Logger)

func newInformers(client kubernetes.Interface) informers.SharedInformerFactory {
	return scheduler.NewInformerFactory(client, 0, nil)
}

func (h *harness) entryOf(pod *v1.Pod) (*framework.QueuedPodInfo, bool) {
	return h.queue.GetPod(pod.Name, pod.Namespace, nil)
}

func (h *harness) remove(pod *v1.Pod) { h.queue.Delete(logger, pod) }

func (h *harness) requeue(entry *framework.QueuedPodInfo) error {
	return h.queue.AddUnschedulablePodIfNotPresent(logger, entry, h.queue.SchedulingCycle())
}

func (q breakpointQueue) AddUnschedulablePodIfNotPresent(_ klog.Logger, entry *framework.QueuedPodInfo, _ int64) error {
	return q.requeue(entry)
}

func (h *harness) add(pod *v1.Pod) { h.queue.Add(h.ctx, pod) }

func (h *harness) update(old, new *v1.Pod) { h.queue.Update(h.ctx, old, new) }

func clearRejectors(entry *framework.QueuedPodInfo) { entry.ClearRejectorPlugins() }

func (s *scriptedPlugin) PreBindPreFlight(context.Context, fwk.CycleState, *v1.Pod, string) (*fwk.PreBindPreFlightResult, *fwk.Status) {
	return nil, nil
}
