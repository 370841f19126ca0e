package main

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync"
	"testing/synctest"
	_ "unsafe" // for linkname

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	basemetrics "k8s.io/component-base/metrics"
	"k8s.io/component-base/metrics/testutil"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/backend/queue"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"
	"k8s.io/kubernetes/pkg/scheduler/metrics"

	"schedcheck/internal/host"
	"schedcheck/internal/wire"
)

var logger = klog.Background()

//go:linkname flushBackoff k8s.io/kubernetes/pkg/scheduler/backend/queue.(*PriorityQueue).flushBackoffQCompleted
func flushBackoff(*queue.PriorityQueue, klog.Logger)

// header is the `start` of a case.
type header struct {
	Level   string
	Config  map[string]any
	Scripts []script
}

// A rig is one scheduler, with the scripts as plugins. It has no loops of its own: we pop and flush.
type rig struct {
	*scheduler.Scheduler
	ctx       context.Context
	cancel    context.CancelFunc
	queue     *queue.PriorityQueue
	informers informers.SharedInformerFactory
	scripts   []*scripted
	holds     holds

	mutex sync.Mutex
	calls []wire.Reply
}

func newRig(head header, client kubernetes.Interface, options ...scheduler.Option) (r *rig, err error) {
	if head.Config == nil {
		head.Config = map[string]any{}
	}
	configuration, err := host.DecodeConfig(head.Config)
	if err != nil {
		return nil, err
	}
	r = &rig{informers: newInformers(client)}
	registry := frameworkruntime.Registry{}
	for _, one := range head.Scripts {
		plugin := &scripted{script: one, rig: r}
		r.scripts = append(r.scripts, plugin)
		registry[one.Name] = func(context.Context, runtime.Object, fwk.Handle) (fwk.Plugin, error) { return plugin, nil }
	}
	for _, profile := range configuration.Profiles {
		if head.Level == "queue" {
			profile.Plugins.MultiPoint.Enabled = []config.Plugin{{Name: "PrioritySort"}, {Name: "DefaultBinder"}}
		}
		for _, one := range head.Scripts {
			one.enable(profile.Plugins)
		}
	}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	r.Scheduler, err = scheduler.New(r.ctx, client, r.informers, nil, host.NoEvents, append(options,
		scheduler.WithProfiles(configuration.Profiles...),
		scheduler.WithFrameworkOutOfTreeRegistry(registry),
		scheduler.WithPodInitialBackoffSeconds(configuration.PodInitialBackoffSeconds),
		scheduler.WithPodMaxBackoffSeconds(configuration.PodMaxBackoffSeconds),
		scheduler.WithParallelism(1))...)
	if err != nil {
		r.cancel()
		return nil, err
	}
	r.queue = r.SchedulingQueue.(*queue.PriorityQueue)
	// A closed queue works as before, but Pop does not wait.
	r.queue.Close()
	for _, gauge := range gauges() {
		gauge.Set(0)
	}
	return r, nil
}

func (r *rig) waitingPods() (all []fwk.WaitingPod) {
	// The profiles share them.
	for _, profile := range r.Profiles {
		profile.IterateOverWaitingPods(func(pod fwk.WaitingPod) { all = append(all, pod) })
		break
	}
	return all
}

func (r *rig) stop() {
	r.cancel()
	r.holds.failAll()
	synctest.Wait()
	for _, pod := range r.waitingPods() {
		pod.Reject("", "the case is over")
	}
	synctest.Wait()
}

func gauges() map[string]basemetrics.GaugeMetric {
	return map[string]basemetrics.GaugeMetric{
		"active": metrics.ActivePods(), "backoff": metrics.BackoffPods(),
		"unschedulable": metrics.UnschedulablePods(), "gated": metrics.GatedPods(),
	}
}

func nameOf(pod *v1.Pod) string { return wire.PodName(pod.Namespace, pod.Name) }

// dump is the `queue` of a report. `names` has every pod that there ever was.
func (r *rig) dump(names map[types.UID]string) (wire.Reply, error) {
	private := reflect.ValueOf(r.queue).Elem()
	// GetPod goes by name, and may find a deleted namesake in another sub-queue.
	isGated := map[types.UID]bool{}
	for _, entry := range private.FieldByName(poolField).Elem().FieldByName(poolMapField).Seq2() {
		entry = reflect.Indirect(entry.Elem())
		uid := entry.FieldByName("Pod").Elem().FieldByName("UID").String()
		isGated[types.UID(uid)] = entry.FieldByName("GatingPlugin").String() != ""
	}
	var parked, gated []*v1.Pod
	for _, pod := range r.queue.UnschedulablePods() {
		if isGated[pod.UID] {
			gated = append(gated, pod)
		} else {
			parked = append(parked, pod)
		}
	}
	dump := wire.Reply{}
	for place, pods := range map[string][]*v1.Pod{
		"active": r.queue.PodsInActiveQ(), "backoff": r.queue.PodsInBackoffQ(),
		"unschedulable": parked, "gated": gated, "in-flight": r.queue.InFlightPods(),
	} {
		listed := []string{}
		for _, pod := range pods {
			listed = append(listed, nameOf(pod))
		}
		slices.Sort(listed)
		dump[place] = listed
	}

	log := private.FieldByName("activeQ").Elem().Elem().FieldByName("inFlightEvents").Elem()
	dump["events"] = int(log.FieldByName("len").Int()) - len(r.queue.InFlightPods())
	nominations := map[string]string{}
	nominated := private.FieldByName("nominatedPodToNode")
	uids := nominated.MapKeys()
	// Of namesakes the newest counts, and UIDs count up.
	slices.SortFunc(uids, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
	for _, uid := range uids {
		nominations[names[types.UID(uid.String())]] = nominated.MapIndex(uid).String()
	}
	dump["nominations"] = nominations

	counts := map[string]float64{}
	for place, gauge := range gauges() {
		count, err := testutil.GetGaugeMetricValue(gauge)
		if err != nil {
			return nil, err
		}
		counts[place] = count
	}
	dump["gauges"] = counts
	return dump, nil
}
