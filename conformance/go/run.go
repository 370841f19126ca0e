package schedcheck

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// servingVariable tells the child process which call of Run or Replay has to serve its plugin.
const servingVariable = "SCHEDCHECK_SERVING"

var (
	startFolder, _ = os.Getwd()
	callsMutex     sync.Mutex
	calls          = map[*testing.T]int{}
)

// Run checks a plugin. Each finding is a failing subtest. The test also fails if the check is
// inconclusive, for example because no change resolved any of the plugin's rejections.
func Run(t *testing.T, name string, factory Factory, options ...Option) {
	t.Helper()
	s := settingsOf(name, factory, options)
	adapter := s.adapter(t)
	if adapter == "" {
		return
	}
	if len(s.files) == 0 {
		t.Fatal("schedcheck: give Samples, with a node and a pending pod")
	}
	words := []string{"check", "--adapter", adapter, "--out", cmp.Or(s.out, t.TempDir())}
	if s.scheduler != nil {
		words = append(words, "--confirm")
	}
	s.invoke(t, words...).present(t, s, words[4])
}

// keep returns the path of a failing finding's scenario, which was written to the folder. Unless
// there is an [Out], it first copies the file to testdata, where `go test` also keeps failing inputs.
func (s *settings) keep(t *testing.T, folder string, one finding) string {
	path := filepath.Join(folder, one.Scenario.Name+".json")
	if s.out != "" {
		return path
	}
	kept := filepath.Join("testdata", "schedcheck", t.Name(), strings.ReplaceAll(one.subtest(), ":", "-")+".json")
	scenario, err := os.ReadFile(path)
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(kept), 0o755)); err == nil {
		err = os.WriteFile(kept, scenario, 0o644)
	}
	if err != nil {
		return fmt.Sprintf("not kept (%v); give Out a folder that can be written", err)
	}
	return kept
}

// Replay runs a scenario file, such as that of a finding, with the plugin. It fails unless the
// scheduler meets the scenario's expectations.
func Replay(t *testing.T, name string, factory Factory, scenario string, options ...Option) {
	t.Helper()
	s := settingsOf(name, factory, options)
	adapter := s.adapter(t)
	if adapter == "" {
		return
	}
	for _, result := range s.invoke(t, "replay", "--adapter", adapter, scenario).Results {
		if result.Outcome != "pass" {
			t.Errorf("%s: %s\n\n%s\n%s", result.Name, result.Outcome, result.Trace, result.Reason)
		}
	}
}

func shellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// adapter returns a shell command that runs this test again in a child process, where this same
// call serves the plugin. With the plugin in a process of its own, a crash can be reported with the
// input that caused it. In the child, adapter never returns from that call, and returns "" from any
// other.
func (s *settings) adapter(t *testing.T) string {
	t.Helper()
	callsMutex.Lock()
	calls[t]++
	call := fmt.Sprintf("%s %d", t.Name(), calls[t])
	callsMutex.Unlock()
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	again := fmt.Sprintf("%s=%s exec %s %s", servingVariable, shellWord(call), shellWord(ownProgram(t)), shellWord("-test.run="+pattern))
	if serving := os.Getenv(servingVariable); serving == call {
		s.runSchedulerIfAsked(flag.Args())
		s.serve(t, os.NewFile(3, "replies"), again+" --")
	} else if serving != "" {
		return ""
	}
	// The test's own output goes to stderr, so the replies use file descriptor 3.
	return fmt.Sprintf("cd %s && %s 3>&1 1>&2", shellWord(startFolder), again)
}

func ownProgram(t *testing.T) string {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func (s *settings) invoke(t *testing.T, words ...string) (r report) {
	t.Helper()
	program, err := exec.LookPath("schedcheck")
	if err != nil {
		t.Fatal("schedcheck is not on PATH. Run `./dev build` in its source tree, and add the folder `build` there to PATH.")
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, slices.Concat(words, []string{"--json"}, s.changes, s.flags)...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if parseErr := json.Unmarshal(stdout, &r); parseErr != nil {
		t.Fatalf("%s%v", stderr.String(), cmp.Or(err, parseErr))
	}
	if stderr.Len() > 0 {
		t.Log(strings.TrimSpace(stderr.String()))
	}
	return r
}
