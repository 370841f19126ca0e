//go:build kubernetes1.36

// minor.go, for Kubernetes 1.36.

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

const ownPod = fwk.EventResource("UnschedulablePod")

const poolField, poolMapField = "unschedulablePods", "podInfoMap"

//go:linkname flushPool k8s.io/kubernetes/pkg/scheduler/backend/queue.(*PriorityQueue).flushUnschedulablePodsLeftover
func flushPool(*queue.PriorityQueue, klog.Logger)

func newInformers(client kubernetes.Interface) informers.SharedInformerFactory {
	return scheduler.NewInformerFactory(client, 0)
}

func (r *rig) entryOf(pod *v1.Pod) (*framework.QueuedPodInfo, bool) {
	return r.queue.GetPod(pod.Name, pod.Namespace)
}

func (r *rig) remove(pod *v1.Pod) { r.queue.Delete(pod) }

func (r *rig) requeue(entry *framework.QueuedPodInfo) error {
	return r.queue.AddUnschedulableIfNotPresent(logger, entry, r.queue.SchedulingCycle())
}

func (q heldQueue) AddUnschedulableIfNotPresent(_ klog.Logger, entry *framework.QueuedPodInfo, _ int64) error {
	return q.requeue(entry)
}
