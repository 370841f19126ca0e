// Upstream is an adapter for the scheduler code of k8s.io/kubernetes. It serves the queue and the
// framework to `schedcheck conform`, and the in-tree plugins to `schedcheck drift` and `check
// --adapter`.
//
//	upstream [PLUGIN...]
//
// If plugins are named, it serves only those.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/kubernetes/pkg/features"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins"

	"schedcheck/internal/bubble"
	"schedcheck/internal/host"
	"schedcheck/internal/wire"
)

// modelled lists the in-tree plugins for which schedcheck has a plugin file in every release.
const modelled = `DynamicResources InterPodAffinity NodeAffinity NodeName NodePorts NodeResourcesFit
	NodeUnschedulable NodeVolumeLimits PodTopologySpread SchedulingGates TaintToleration VolumeBinding
	VolumeRestrictions VolumeZone`

// capabilities omits match-label-keys, which needs a real API server.
const capabilities = `resources sidecars pod-resources resize taints node-affinity host-ports pod-affinity
	topology-spread spread-policies min-domains scheduling-gates volume-limits volume-attachments inline-disks
	priority fifo preemption disruption-budgets nominations config restart queueing-hints
	precise-wakeups attempts hold-filter hold-preempt hold-bind hold-failure hold-requeue hold-status
	hold-evict hold-permit pre-enqueue pre-filter-skip node-sets first-filter-ends permit pending-status
	async-preemption rejectors queue-dump gauges in-flight-log nominator activate flush kube-timing
	five-minute-pool error-counter gating-filter pop-from-backoff topology-labels restart-rules
	leak-counts volume-binding dynamic-resources controllers hold-pre-bind tolerated-cordon
	conflict-preemption unregistered-drivers volume-zones volume-restrictions
	kube-preemption ignores-cluster-totals`

// gatedCapabilities returns those that depend on a feature gate, which 1.35 has off.
func gatedCapabilities() (names []string) {
	if utilfeature.DefaultFeatureGate.Enabled(features.NodeDeclaredFeatures) {
		names = append(names, "declared-features")
	}
	if utilfeature.DefaultFeatureGate.Enabled(features.InPlacePodLevelResourcesVerticalScaling) {
		names = append(names, "pod-resize")
	}
	return names
}

// A target runs one case.
type target interface {
	take(step wire.Request) (wire.Reply, error)
	stop()
}

type adapter struct {
	plugins  *host.Host
	current  target
	watchdog *watchdog
}

func (a *adapter) answer(request wire.Request) (wire.Reply, error) {
	switch {
	case request.Has("hello"):
		hello := a.plugins.Hello()
		hello["name"] = fmt.Sprint("the scheduler of k8s.io/kubernetes ", hello["release"])
		hello["levels"] = []string{"cluster", "framework", "queue"}
		hello["capabilities"] = append(strings.Fields(capabilities), gatedCapabilities()...)
		hello["listsObjects"] = true
		hello["backoffSeconds"], hello["flushSeconds"] = 11, 330
		return hello, nil
	case request.Has("load") || request.Has("ask"):
		return a.plugins.Answer(request)
	case request.Has("start"):
		return nil, a.start(request)
	case a.current == nil:
		return nil, errors.New("no case has started")
	}
	a.watchdog.arm()
	defer a.watchdog.disarm()
	return a.current.take(request)
}

func (a *adapter) start(request wire.Request) (err error) {
	if a.current != nil {
		a.current.stop()
	}
	var head header
	if err = request.Read(map[string]any{"start": &head}); err == nil && head.Level == "queue" {
		a.current, err = newQueueTarget(head)
	} else if err == nil {
		a.current, err = newClusterTarget(head)
	}
	if err != nil {
		a.current = nil
	}
	return err
}

func serve(names []string, guard *watchdog) error {
	registry := plugins.NewInTreeRegistry()
	var chosen []host.Plugin
	for _, name := range names {
		if registry[name] == nil {
			return fmt.Errorf("there is no in-tree plugin %q", name)
		}
		chosen = append(chosen, host.Plugin{Name: name, Factory: registry[name], ImpliesNamespaces: true})
	}
	return wire.Serve(os.Stdin, os.Stdout, (&adapter{plugins: host.New(nil, chosen), watchdog: guard}).answer)
}

// The scheduler runs in a testing/synctest bubble. There it is known when every goroutine is
// blocked, and the fake clock advances only then.
func main() {
	names := os.Args[1:]
	if len(names) == 0 {
		names = strings.Fields(modelled)
		if utilfeature.DefaultFeatureGate.Enabled(features.NodeDeclaredFeatures) {
			names = append(names, "NodeDeclaredFeatures")
		}
	}
	os.Args = os.Args[:1]
	// The first call of signal.Notify starts a goroutine that never counts as blocked, so it has to
	// happen outside the bubble.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGUSR2)
	guard := &watchdog{}
	go guard.watch()
	inBubble := func(*testing.T) {
		if err := serve(names, guard); err != nil {
			fmt.Fprintln(os.Stderr, "upstream:", err)
			os.Exit(2)
		}
		os.Exit(0)
	}
	bubble.Main(func(t *testing.T) { synctest.Test(t, inBubble) })
}
