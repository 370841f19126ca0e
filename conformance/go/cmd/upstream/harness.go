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

//go:linkname unschedulableReasons k8s.io/kubernetes/pkg/scheduler/metrics.unschedulableReasons
var unschedulableReasons *basemetrics.GaugeVec

// A header is the content of the `start` request of a case.
type header struct {
	Level   string
	Needs   []string
	Config  map[string]any
	Scripts []script
}

// A harness is one upstream scheduler, with the case's scripts as plugins. The scheduler's own
// loops are never started. The targets pop and flush instead, which makes a run deterministic.
type harness struct {
	*scheduler.Scheduler
	ctx         context.Context
	cancel      context.CancelFunc
	queue       *queue.PriorityQueue
	popper      *popper
	informers   informers.SharedInformerFactory
	scripts     []*scriptedPlugin
	breakpoints breakpoints

	mutex sync.Mutex
	calls []wire.Reply
}

func newHarness(head header, client kubernetes.Interface, options ...scheduler.Option) (h *harness, err error) {
	if head.Config == nil {
		head.Config = map[string]any{}
	}
	configuration, err := host.DecodeConfig(head.Config)
	if err != nil {
		return nil, err
	}
	h = &harness{informers: newInformers(client)}
	registry := frameworkruntime.Registry{}
	for _, one := range head.Scripts {
		plugin := &scriptedPlugin{script: one, harness: h}
		h.scripts = append(h.scripts, plugin)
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
	// One worker keeps the calls to scripts in order. With it, the PreBind of DynamicResources would
	// wait for that of VolumeBinding.
	workers := int32(1)
	if slices.Contains(head.Needs, "dynamic-resources") {
		workers = 2
	}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	h.Scheduler, err = scheduler.New(h.ctx, client, h.informers, nil, host.NoEvents, append(options,
		scheduler.WithProfiles(configuration.Profiles...),
		scheduler.WithFrameworkOutOfTreeRegistry(registry),
		scheduler.WithPodInitialBackoffSeconds(configuration.PodInitialBackoffSeconds),
		scheduler.WithPodMaxBackoffSeconds(configuration.PodMaxBackoffSeconds),
		scheduler.WithParallelism(workers))...)
	if err != nil {
		h.cancel()
		return nil, err
	}
	h.queue = h.SchedulingQueue.(*queue.PriorityQueue)
	// A closed queue works as before, except that Pop does not block when it is empty.
	h.queue.Close()
	h.popper = newPopper(h.queue)
	for _, gauge := range gauges() {
		gauge.Set(0)
	}
	unschedulableReasons.Reset()
	return h, nil
}

func (h *harness) waitingPods() (all []fwk.WaitingPod) {
	// All profiles share one set of waiting pods, so any profile will do.
	for _, profile := range h.Profiles {
		profile.IterateOverWaitingPods(func(pod fwk.WaitingPod) { all = append(all, pod) })
		break
	}
	return all
}

func (h *harness) stop() {
	h.cancel()
	h.popper.cond.Broadcast()
	h.breakpoints.failAll()
	synctest.Wait()
	for _, pod := range h.waitingPods() {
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

// dump returns the `queue` key of an observation. `names` has every pod that ever existed. What the
// queue does not export is read by reflection.
func (h *harness) dump(names map[types.UID]string) (wire.Reply, error) {
	private := reflect.ValueOf(h.queue).Elem()
	// The map is read directly, because GetPod looks up by name. After a pod is recreated, it may
	// find the deleted pod in another sub-queue.
	isGated := map[types.UID]bool{}
	for _, entry := range private.FieldByName(unschedulableField).Elem().FieldByName(unschedulableMapField).Seq2() {
		entry = reflect.Indirect(entry.Elem())
		uid := entry.FieldByName("Pod").Elem().FieldByName("UID").String()
		isGated[types.UID(uid)] = entry.FieldByName("GatingPlugin").String() != ""
	}
	var unschedulable, gated []*v1.Pod
	for _, pod := range h.queue.UnschedulablePods() {
		if isGated[pod.UID] {
			gated = append(gated, pod)
		} else {
			unschedulable = append(unschedulable, pod)
		}
	}
	dump := wire.Reply{}
	for place, pods := range map[string][]*v1.Pod{
		"active": h.queue.PodsInActiveQ(), "backoff": h.queue.PodsInBackoffQ(),
		"unschedulable": unschedulable, "gated": gated, "in-flight": h.queue.InFlightPods(),
	} {
		listed := []string{}
		for _, pod := range pods {
			listed = append(listed, nameOf(pod))
		}
		slices.Sort(listed)
		dump[place] = listed
	}

	log := private.FieldByName("activeQ").Elem().Elem().FieldByName("inFlightEvents").Elem()
	dump["events"] = int(log.FieldByName("len").Int()) - len(h.queue.InFlightPods())
	nominations := map[string]string{}
	nominated := private.FieldByName("nominatedPodToNode")
	uids := nominated.MapKeys()
	// If a pod was recreated, the newest one's nomination counts. UIDs increase, so it is written
	// last.
	slices.SortFunc(uids, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
	for _, uid := range uids {
		nominations[names[types.UID(uid.String())]] = nominated.MapIndex(uid).String()
	}
	dump["nominations"] = nominations
	dump["emptyNominations"] = 0
	if pods := private.FieldByName("nominatedPods").MapIndex(reflect.ValueOf("")); pods.IsValid() {
		dump["emptyNominations"] = pods.Len()
	}

	counts := map[string]float64{}
	for place, gauge := range gauges() {
		count, err := testutil.GetGaugeMetricValue(gauge)
		if err != nil {
			return nil, err
		}
		counts[place] = count
	}
	dump["gauges"] = counts
	var err error
	dump["reasons"], err = sumOfUnschedulableReasons()
	return dump, err
}

// reasonsRegistry has only that one metric, because gathering all of them at each step is slow.
var reasonsRegistry = sync.OnceValue(func() basemetrics.KubeRegistry {
	registry := basemetrics.NewKubeRegistry()
	registry.RawMustRegister(unschedulableReasons.GaugeVec)
	return registry
})

// sumOfUnschedulableReasons adds up scheduler_unschedulable_pods over all plugins and profiles.
func sumOfUnschedulableReasons() (sum float64, err error) {
	families, err := reasonsRegistry().Gather()
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			sum += metric.GetGauge().GetValue()
		}
	}
	return sum, err
}
