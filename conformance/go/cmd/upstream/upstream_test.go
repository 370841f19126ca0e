package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/component-base/version"

	"schedcheck/internal/host"
)

const (
	root  = "../../../../"
	minor = version.DefaultKubeBinaryVersion
)

var release = host.Release()

// TestMain lets the test binary also serve as the adapter.
func TestMain(m *testing.M) {
	if os.Getenv("AS_ADAPTER") != "" {
		main()
	}
	m.Run()
}

type report struct {
	Verdict         string
	Stale           []string
	Findings, Notes []struct{ Property, Plugin, Change string }
	Results         []struct {
		Name, Outcome, Reason string
		Known                 bool
		Cases                 int
	}
}

func adapterWith(plugins string) string {
	return "--adapter=AS_ADAPTER=1 exec '" + os.Args[0] + "' " + plugins
}

func schedcheck(t *testing.T, words ...string) (r report) {
	t.Helper()
	command := exec.Command("schedcheck", append(words, "--json")...)
	command.Stderr = t.Output()
	output, err := command.Output()
	if json.Unmarshal(output, &r) != nil {
		t.Fatal(err)
	}
	return r
}

// passed returns how many results passed. It fails the test unless the verdict is "holds".
func (r report) passed(t *testing.T) (count int) {
	t.Helper()
	for _, result := range r.Results {
		if result.Outcome == "pass" {
			count++
		} else if !result.Known && result.Outcome != "unsupported" {
			t.Errorf("%s: %s: %s", result.Name, result.Outcome, result.Reason)
		}
	}
	if r.Verdict != "holds" {
		t.Errorf("%s %q", r.Verdict, r.Stale)
	}
	return count
}

func TestTheAdapterKnowsItsPatch(t *testing.T) {
	if !strings.HasPrefix(release, minor+".") {
		t.Error(release)
	}
}

func TestUpstreamPassesTheCorpusButForItsKnownFailures(t *testing.T) {
	// The list is that of the latest patch. The next test covers the others.
	known := root + "corpus/known/kubernetes-" + minor + ".json"
	if count := schedcheck(t, "conform", adapterWith(""), "--known", known).passed(t); count < 250 {
		t.Errorf("only %d cases pass", count)
	}
}

func TestTheReferenceFailsTheSameCases(t *testing.T) {
	real := schedcheck(t, "conform", adapterWith(""))
	ours := schedcheck(t, "conform", "--adapter", "schedcheck serve --release "+release)
	if len(real.Results) == 0 || len(real.Results) != len(ours.Results) {
		t.Fatalf("upstream has %d results, and the reference %d", len(real.Results), len(ours.Results))
	}
	for i, result := range real.Results {
		if result.Outcome != "unsupported" && result.Outcome != ours.Results[i].Outcome {
			t.Errorf("%s: upstream: %s, the reference: %s", result.Name, result.Outcome, ours.Results[i].Outcome)
		}
	}
}

func TestRandomScenariosAgreeWithTheReferenceAtEachLevel(t *testing.T) {
	schedcheck(t, "conform", adapterWith(""), "--random", "150", "--release", release).passed(t)
}

func TestRandomQueueRunsTellOneReleaseFromAnother(t *testing.T) {
	if r := schedcheck(t, "conform", adapterWith(""), "--random", "2", "--level", "queue", "--release", "1.31"); r.Verdict != "violated" {
		t.Error(r.Verdict)
	}
}

func TestThePluginFilesAnswerAsTheRealPlugins(t *testing.T) {
	want := 15
	if minor == "1.35" {
		want-- // NodeDeclaredFeatures is off.
	}
	if count := schedcheck(t, "drift", adapterWith(""), "--cases", "3100").passed(t); count != want {
		t.Errorf("%d plugins agree", count)
	}
}

func TestDriftNoticesAPlantedDifference(t *testing.T) {
	for _, plant := range []struct{ plugin, from, to, sign string }{
		{"TaintToleration", "code: UnschedulableAndUnresolvable", "code: Unschedulable", "Filter on"},
		{"NodePorts", "x.protocol == y.protocol", "true", "by the real plugin"},
		{"NodeResourcesFit", "allocatable(after, r) > allocatable(before, r)", "false", "Node/UpdateNodeAllocatable does not queue"},
		{"NodeUnschedulable", "actions: [Add, UpdateNodeTaint]", "actions: [Add, UpdateNodeTaint, Delete]", "Node/Delete has a hint"},
	} {
		text, err := os.ReadFile(root + "reference/plugins/in_tree/" + plant.plugin + ".yaml")
		file := filepath.Join(t.TempDir(), "planted.yaml")
		if err != nil || os.WriteFile(file, []byte(strings.ReplaceAll(string(text), plant.from, plant.to)), 0o600) != nil {
			t.Fatal("cannot plant a difference in", plant.plugin)
		}
		r := schedcheck(t, "drift", adapterWith(plant.plugin), "--plugin", file, "--cases", "20000")
		if r.Verdict != "violated" || !strings.Contains(r.Results[0].Reason, plant.sign) {
			t.Errorf("%s: %+v", plant.plugin, r)
		}
	}
}

func TestRealPluginsGiveTheKindsOfFindingThatTheirFilesGive(t *testing.T) {
	for plugin, worlds := range map[string][]string{
		"InterPodAffinity":  {"affinity", "anti-affinity", "anti-two-keys", "repelled"},
		"PodTopologySpread": {"spread", "spread-policies", "spread-owned", "spread-node-gone"},
	} {
		total := 0
		for _, world := range worlds {
			kinds := func(flag string) (all []string) {
				// Notes are included, since a file's finding is a note if a defect of the release
				// explains it. no-wasted-wakeup is excluded, since only files are checked for it.
				r := schedcheck(t, "check", root+"corpus/worlds/"+world+".yaml", "--release", release, flag)
				for _, one := range append(r.Findings, r.Notes...) {
					if one.Plugin == plugin && one.Property != "no-wasted-wakeup" {
						all = append(all, one.Property+"/"+one.Change)
					}
				}
				slices.Sort(all)
				return slices.Compact(all)
			}
			real, file := kinds(adapterWith(plugin)), kinds("--plugin="+root+"reference/plugins/in_tree/"+plugin+".yaml")
			if total += len(real); !slices.Equal(real, file) {
				t.Errorf("%s in %s:\nreal: %q\nfile: %q", plugin, world, real, file)
			}
		}
		if total == 0 {
			t.Errorf("nothing was found in %s", plugin)
		}
	}
}
