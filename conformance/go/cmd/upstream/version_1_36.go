//go:build kubernetes1.36

// This file replaces version_1_37.go when the module is built against Kubernetes 1.36.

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

const ownPod = fwk.EventResource("UnschedulablePod")

const unschedulableField, unschedulableMapField = "unschedulablePods", "podInfoMap"

//go:linkname flushUnschedulable k8s.io/kubernetes/pkg/scheduler/backend/queue.(*PriorityQueue).flushUnschedulablePodsLeftover
func flushUnschedulable(*queue.PriorityQueue, klog.Logger)

func newInformers(client kubernetes.Interface) informers.SharedInformerFactory {
	return scheduler.NewInformerFactory(client, 0)
}

func (h *harness) entryOf(pod *v1.Pod) (*framework.QueuedPodInfo, bool) {
	return h.queue.GetPod(pod.Name, pod.Namespace)
}

func (h *harness) remove(pod *v1.Pod) { h.queue.Delete(pod) }

func (h *harness) requeue(entry *framework.QueuedPodInfo) error {
	return h.queue.AddUnschedulableIfNotPresent(logger, entry, h.queue.SchedulingCycle())
}

func (q breakpointQueue) AddUnschedulableIfNotPresent(_ klog.Logger, entry *framework.QueuedPodInfo, _ int64) error {
	return q.requeue(entry)
}

func (h *harness) add(pod *v1.Pod) { h.queue.Add(h.ctx, pod) }

func (h *harness) update(old, new *v1.Pod) { h.queue.Update(h.ctx, old, new) }

func clearRejectors(entry *framework.QueuedPodInfo) { entry.ClearRejectorPlugins() }

func (s *scriptedPlugin) PreBindPreFlight(context.Context, fwk.CycleState, *v1.Pod, string) (*fwk.PreBindPreFlightResult, *fwk.Status) {
	return nil, nil
}
