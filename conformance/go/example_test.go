package schedcheck_test

import (
	"context"
	"testing"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"

	"schedcheck"
	"schedcheck/internal/kube"
)

// In your code, kube.Handle and kube.Plugin are the framework's Handle and Plugin.
func newGoldOnly(context.Context, runtime.Object, kube.Handle) (kube.Plugin, error) {
	return goldOnly{}, nil
}

// goldOnly accepts the nodes that have the label tier=gold.
type goldOnly struct{}

func (goldOnly) Name() string { return "GoldOnly" }

func (goldOnly) Filter(_ context.Context, _ fwk.CycleState, _ *v1.Pod, node fwk.NodeInfo) *fwk.Status {
	if node.Node().Labels["tier"] != "gold" {
		return fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "not gold")
	}
	return nil
}

// EventsToRegister forgets that a node can be relabelled.
func (goldOnly) EventsToRegister(context.Context) ([]fwk.ClusterEventWithHint, error) {
	return []fwk.ClusterEventWithHint{{Event: fwk.ClusterEvent{Resource: fwk.Node, ActionType: fwk.Add}}}, nil
}

// The search finds the missing registration. Known accepts that finding, and fails once it is fixed.
func TestGoldOnly(t *testing.T) {
	schedcheck.Run(t, "GoldOnly", newGoldOnly,
		schedcheck.Samples("testdata/one-pod.yaml"),
		schedcheck.Known("no-lost-wakeup:Node_relabelled:not_gold"))
}

// If no node of your cluster is ever relabelled, say so, and the plugin passes.
func TestGoldOnlyWithFixedLabels(t *testing.T) {
	schedcheck.Run(t, "GoldOnly", newGoldOnly,
		schedcheck.Samples("testdata/one-pod.yaml"),
		schedcheck.Exclude("Node", "metadata.labels[tier]"))
}

// A program can serve the plugin too. Run it as `schedcheck check --adapter ./program`.
func Example() {
	schedcheck.Main("GoldOnly", newGoldOnly, schedcheck.Samples("testdata/one-pod.yaml"))
}
