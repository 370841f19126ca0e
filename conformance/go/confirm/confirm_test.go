package confirm_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	fwk "k8s.io/kube-scheduler/framework"

	"schedcheck"
	"schedcheck/confirm"
	"schedcheck/internal/kube"
)

const samples = `
{apiVersion: v1, kind: Node, metadata: {name: worker}, status: {allocatable: {pods: 9}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: job}, spec: {containers: [{name: app, image: app}]}}
---
{apiVersion: example.com/v1, kind: Gate, metadata: {name: main}, spec: {open: false}}
`

// A gated plugin waits for a Gate to open, but registers only for new nodes.
type gated struct{ gates cache.Store }

func (gated) Name() string { return "Gated" }

func (g gated) Filter(_ context.Context, _ fwk.CycleState, _ *v1.Pod, _ fwk.NodeInfo) *fwk.Status {
	for _, gate := range g.gates.List() {
		if open, _, _ := unstructured.NestedBool(gate.(*unstructured.Unstructured).Object, "spec", "open"); open {
			return nil
		}
	}
	return fwk.NewStatus(fwk.UnschedulableAndUnresolvable, "closed")
}

func (gated) EventsToRegister(context.Context) ([]fwk.ClusterEventWithHint, error) {
	return []fwk.ClusterEventWithHint{{Event: fwk.ClusterEvent{Resource: fwk.Node, ActionType: fwk.Add}}}, nil
}

func newGated(_ context.Context, _ runtime.Object, handle kube.Handle) (kube.Plugin, error) {
	return gated{schedcheck.Informer(handle, "Gate", &unstructured.Unstructured{}).GetStore()}, nil
}

// The check has to fail, so it runs in a child process.
func TestAFindingIsConfirmedOnARealScheduler(t *testing.T) {
	binaries := os.Getenv("SCHEDCHECK_KUBE_BIN")
	if binaries == "" {
		t.Skip("SCHEDCHECK_KUBE_BIN names no folder with kube-apiserver and etcd")
	}
	if file := os.Getenv("SAMPLES"); file != "" {
		schedcheck.Run(t, "Gated", newGated, schedcheck.Samples(file), schedcheck.Changes(1),
			schedcheck.Exclude("Gate", schedcheck.Update), confirm.OnRealScheduler(), schedcheck.Flags("--kube-bin", binaries))
		return
	}
	file := filepath.Join(t.TempDir(), "samples.yaml")
	program, err := os.Executable()
	if err != nil || os.WriteFile(file, []byte(samples), 0o600) != nil {
		t.Fatal("cannot set the test up: ", err)
	}
	command := exec.Command(program, "-test.run", t.Name())
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), "SAMPLES="+file)
	output, err := command.CombinedOutput()
	if want := "with the plugins leaves the pod pending, and binds it after a restart"; err == nil || !strings.Contains(string(output), want) {
		t.Errorf("%q is not in:\n%s", want, output)
	}
}
