//go:build !kubernetes1.36

// All that depends on the minor release of Kubernetes. minor_1_36.go takes this file's place under
// its build tag. A private function that is renamed fails to link; one whose signature changes
// fails the cases of the queue level.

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

// The private fields that lead from the queue to its pool.
const poolField, poolMapField = "unschedulableEntities", "entityInfoMap"

//go:linkname flushPool k8s.io/kubernetes/pkg/scheduler/backend/queue.(*PriorityQueue).flushUnschedulableEntitiesLeftover
func flushPool(*queue.PriorityQueue, klog.Logger)

func newInformers(client kubernetes.Interface) informers.SharedInformerFactory {
	return scheduler.NewInformerFactory(client, 0, nil)
}

func (r *rig) entryOf(pod *v1.Pod) (*framework.QueuedPodInfo, bool) {
	return r.queue.GetPod(pod.Name, pod.Namespace, nil)
}

func (r *rig) remove(pod *v1.Pod) { r.queue.Delete(logger, pod) }

func (r *rig) requeue(entry *framework.QueuedPodInfo) error {
	return r.queue.AddUnschedulablePodIfNotPresent(logger, entry, r.queue.SchedulingCycle())
}

func (q heldQueue) AddUnschedulablePodIfNotPresent(_ klog.Logger, entry *framework.QueuedPodInfo, _ int64) error {
	return q.requeue(entry)
}
