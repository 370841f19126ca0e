//go:build !kubernetes1.36

// This file has everything that depends on the minor release of Kubernetes. version_1_36.go
// replaces it under that release's build tag. If upstream renames a private function that is linked
// here, linking fails. If it changes the signature, the cases of the queue level fail.

package main

import (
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
