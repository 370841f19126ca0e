// This file has the handle's methods with which a PostFilter tries evictions. They run the in-tree
// Filter plugins that need no volume or device, with their default arguments, and then the group's.

package host

import (
	"context"
	"slices"
	"strings"
	"sync"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins"

	"schedcheck/internal/kube"
)

var inTreeFilters = strings.Fields("NodeUnschedulable NodeName TaintToleration NodeAffinity NodePorts NodeResourcesFit PodTopologySpread InterPodAffinity")

var (
	inTreeRegistry = sync.OnceValue(plugins.NewInTreeRegistry)
	inTreeArgs     = sync.OnceValue(func() map[string]runtime.Object {
		defaults, err := DecodeConfig(map[string]any{})
		utilruntime.Must(err)
		args := map[string]runtime.Object{}
		for _, entry := range defaults.Profiles[0].PluginConfig {
			args[entry.Name] = entry.Args
		}
		return args
	})
)

// skippedKey holds, in a CycleState, the plugins whose PreFilter has returned Skip.
const skippedKey = "schedcheck/skipped"

type skipped struct{ sets.Set[string] }

func (s skipped) Clone() fwk.StateData { return s }

// filtersFor returns the plugins that are not skipped in this cycle. The first call for a CycleState
// runs the in-tree PreFilters on it.
func (in *instance) filtersFor(state fwk.CycleState, pod *v1.Pod) []kube.Plugin {
	for _, name := range inTreeFilters[len(in.inTree):] {
		plugin, err := inTreeRegistry()[name](in.ctx, inTreeArgs()[name], in.handle)
		utilruntime.Must(err)
		in.inTree = append(in.inTree, plugin)
	}
	known, err := state.Read(skippedKey)
	if err != nil {
		names := sets.New(state.GetSkipFilterPlugins().UnsortedList()...)
		for _, plugin := range in.inTree {
			if own, ok := plugin.(kube.PreFilterPlugin); ok {
				if _, status := own.PreFilter(in.ctx, state, pod, in.nodes()); status.IsSkip() {
					names.Insert(plugin.Name())
				}
			}
		}
		known = skipped{names}
		state.Write(skippedKey, known)
	}
	all := slices.Clone(in.inTree)
	for _, one := range in.members {
		all = append(all, one.plugin)
	}
	return slices.DeleteFunc(all, func(one kube.Plugin) bool { return known.(skipped).Has(one.Name()) })
}

// runExtensions calls AddPod or RemovePod of each plugin that has them.
func runExtensions(ctx context.Context, all []kube.Plugin, state fwk.CycleState, pod *v1.Pod, other fwk.PodInfo, node fwk.NodeInfo, removes bool) *fwk.Status {
	for _, plugin := range all {
		own, ok := plugin.(kube.PreFilterPlugin)
		if !ok || own.PreFilterExtensions() == nil {
			continue
		}
		extension := own.PreFilterExtensions().AddPod
		if removes {
			extension = own.PreFilterExtensions().RemovePod
		}
		if status := extension(ctx, state, pod, other, node); !status.IsSuccess() {
			return status
		}
	}
	return nil
}

func (h *Handle) RunPreFilterExtensionAddPod(ctx context.Context, state fwk.CycleState, pod *v1.Pod, added fwk.PodInfo, node fwk.NodeInfo) *fwk.Status {
	return runExtensions(ctx, h.instance.filtersFor(state, pod), state, pod, added, node, false)
}

func (h *Handle) RunPreFilterExtensionRemovePod(ctx context.Context, state fwk.CycleState, pod *v1.Pod, removed fwk.PodInfo, node fwk.NodeInfo) *fwk.Status {
	return runExtensions(ctx, h.instance.filtersFor(state, pod), state, pod, removed, node, true)
}

func (h *Handle) RunFilterPlugins(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	for _, plugin := range h.instance.filtersFor(state, pod) {
		if own, ok := plugin.(kube.FilterPlugin); ok {
			if status := own.Filter(ctx, state, pod, node); !status.IsSuccess() {
				return status.WithPlugin(plugin.Name())
			}
		}
	}
	return nil
}

// RunFilterPluginsWithNominatedPods requires the pod to fit both with and without the nominated pods
// that are at least as important.
func (h *Handle) RunFilterPluginsWithNominatedPods(ctx context.Context, state fwk.CycleState, pod *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	h.instance.filtersFor(state, pod)
	crowdedState, crowded := state.Clone(), node.Snapshot()
	for _, other := range h.NominatedPodsForNode(node.Node().Name) {
		if other.GetPod().UID == pod.UID || corev1helpers.PodPriority(other.GetPod()) < corev1helpers.PodPriority(pod) {
			continue
		}
		crowded.AddPodInfo(other)
		if status := h.RunPreFilterExtensionAddPod(ctx, crowdedState, pod, other, crowded); !status.IsSuccess() {
			return status
		}
	}
	if status := h.RunFilterPlugins(ctx, crowdedState, pod, crowded); !status.IsSuccess() {
		return status
	}
	return h.RunFilterPlugins(ctx, state, pod, node)
}
