package hints

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// inTree has the Go type of each in-tree plugin that `prove` can prove.
var inTree = map[string]string{
	"InterPodAffinity": "interpodaffinity.InterPodAffinity", "NodeAffinity": "nodeaffinity.NodeAffinity",
	"NodeDeclaredFeatures": "nodedeclaredfeatures.NodeDeclaredFeatures", "NodeName": "nodename.NodeName",
	"NodePorts": "nodeports.NodePorts", "NodeResourcesFit": "noderesources.Fit",
	"NodeUnschedulable": "nodeunschedulable.NodeUnschedulable", "NodeVolumeLimits": "nodevolumelimits.CSILimits",
	"PodTopologySpread": "podtopologyspread.PodTopologySpread", "SchedulingGates": "schedulinggates.SchedulingGates",
	"TaintToleration": "tainttoleration.TaintToleration", "VolumeRestrictions": "volumerestrictions.VolumeRestrictions",
	"VolumeZone": "volumezone.VolumeZone",
}

// withRealPlugin gives an in-tree plugin the generated hints in place of its own.
const withRealPlugin = `
import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins"
	real "k8s.io/kubernetes/pkg/scheduler/framework/plugins/%[1]s"
)

type plugin struct {
	*real.%[2]s
	hints *Hints
}

func (p plugin) EventsToRegister(ctx context.Context) ([]fwk.ClusterEventWithHint, error) {
	return p.hints.EventsToRegister(ctx)
}

func New(ctx context.Context, config runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	inner, err := plugins.NewInTreeRegistry()["%[3]s"](ctx, config, handle)
	if err != nil {
		return nil, err
	}
	var args %[4]s
	text, _ := json.Marshal(config)
	err = json.Unmarshal(text, &args)
	return plugin{inner.(*real.%[2]s), NewHints(handle%[5]s)}, err
}
`

// withFilter makes a plugin of the generated hints and of a condition for rejecting `node`.
const withFilter = `
import (
	"context"

	v1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	fwk "k8s.io/kube-scheduler/framework"
)

type plugin struct{ *Hints }

func (plugin) Name() string { return "%s" }

func (plugin) Filter(_ context.Context, _ fwk.CycleState, pod *v1.Pod, info fwk.NodeInfo) *fwk.Status {
	if node := info.Node(); %s {
		return fwk.NewStatus(fwk.UnschedulableAndUnresolvable)
	}
	return nil
}

func New(_ context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	return plugin{NewHints(handle)}, nil
}
`

const adapter = `package main

import (
	"os"

	"schedcheck/internal/host"
	"schedcheck/internal/wire"
%s)

func main() {
	plugins := host.New(nil, []host.Plugin{%s})
	wire.Serve(os.Stdin, os.Stdout, func(request wire.Request) (wire.Reply, error) {
		if request.Has("hello") {
			return plugins.Hello(), nil
		}
		return plugins.Answer(request)
	})
}
`

// A workshop adds generated packages to this module through an overlay, so none is left in the tree.
type workshop struct {
	*testing.T
	folder           string
	overlay          map[string]string
	imports, plugins string
	files            []string
}

func (w *workshop) add(name, text string) {
	file := filepath.Join(w.folder, strings.ReplaceAll(name, "/", "-"))
	must(w.T, os.WriteFile(file, []byte(text), 0o644))
	inModule, err := filepath.Abs(filepath.Join("generated", name))
	must(w.T, err)
	w.overlay[inModule] = file
}

// repair adds the Go of a repaired plugin, and returns it with its package's name and the file.
func (w *workshop) repair(plugin string) (code, name, file string) {
	file = filepath.Join(w.folder, filepath.Base(plugin)+".repaired.yaml")
	out, _ := exec.Command("schedcheck", "prove", plugin, "--fix", file, "--json").Output()
	var report struct{ Fix struct{ Go string } }
	if err := json.Unmarshal(out, &report); err != nil || report.Fix.Go == "" {
		w.Fatalf("no Go for %s: %.2000s", plugin, out)
	}
	name = regexp.MustCompile(`^package (\w+)`).FindStringSubmatch(report.Fix.Go)[1]
	w.add(name+"/hints.go", report.Fix.Go)
	return report.Fix.Go, name, file
}

func (w *workshop) serve(plugin, name, file, source string) {
	w.add(name+"/plugin.go", "package "+name+"\n"+source)
	w.imports += fmt.Sprintf("\t\"schedcheck/internal/hints/generated/%s\"\n", name)
	w.plugins += fmt.Sprintf("{Name: %q, Factory: %s.New, ImpliesNamespaces: true}, ", plugin, name)
	w.files = append(w.files, "--plugin", file)
}

func (w *workshop) run(name string, words ...string) {
	out, err := exec.Command(name, words...).CombinedOutput()
	if w.Logf("%s", out); err != nil {
		w.Fatal(err)
	}
}

// With REPAIR_ALL set, this takes every in-tree plugin, which is too slow for CI.
func TestTheGeneratedGoCompilesAndAnswersAsTheRepairedFileDoes(t *testing.T) {
	skipUnlessNewest(t)
	w := &workshop{T: t, folder: t.TempDir(), overlay: map[string]string{}}
	for plugin, goType := range inTree {
		if os.Getenv("REPAIR_ALL") == "" && !strings.Contains("NodeAffinity NodePorts NodeUnschedulable", plugin) {
			continue
		}
		code, name, file := w.repair(plugin)
		folder, typeName, _ := strings.Cut(goType, ".")
		argsType, args := "any", ""
		if strings.Contains(code, "args Args") {
			argsType, args = "Args", ", args"
		}
		w.serve(plugin, name, file, fmt.Sprintf(withRealPlugin, folder, typeName, plugin, argsType, args))
	}
	_, name, file := w.repair("testdata/tier.yaml")
	rejects := `pod.Labels["app"] != "" && node.Labels["zone"] != pod.Labels["app"]`
	w.serve("NodeTier", name, file, fmt.Sprintf(withFilter, "NodeTier", rejects))
	// Random clusters have no custom kinds, so these are only compiled.
	for _, plugin := range []string{"testdata/everything.yaml", root + "corpus/examples/outside/o5-gpu-broken.yaml"} {
		_, name, _ := w.repair(plugin)
		w.imports += fmt.Sprintf("\t_ \"schedcheck/internal/hints/generated/%s\"\n", name)
	}
	w.add("main.go", fmt.Sprintf(adapter, w.imports, w.plugins))
	overlay, err := json.Marshal(map[string]any{"Replace": w.overlay})
	must(t, err)
	must(t, os.WriteFile(w.folder+"/overlay.json", overlay, 0o644))
	w.run("go", "build", "-overlay", w.folder+"/overlay.json", "-o", w.folder+"/adapter", "./generated")
	cases := cmp.Or(os.Getenv("REPAIR_ALL"), "1000")
	w.run("schedcheck", append([]string{"drift", "--adapter", w.folder + "/adapter", "--cases", cases}, w.files...)...)
}
