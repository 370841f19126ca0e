package schedcheck

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"schedcheck/internal/host"
	"schedcheck/internal/kube"
)

// An Option configures [Run], [Replay] or [Main].
type Option func(*settings)

type variation struct {
	Kind   string   `json:"kind"`
	Field  []string `json:"field"`
	Values []any    `json:"values"`
}

type exclusion struct {
	Kind  string   `json:"kind"`
	Verb  string   `json:"verb,omitempty"`
	Field []string `json:"field,omitempty"`
}

type settings struct {
	plugins []host.Plugin
	// hooked is the position of the plugin that a hook is for.
	hooked       int
	files, crds  []string
	vary         []variation
	exclude      []exclusion
	flags, known []string
	changes      []string
	out          string
	scheduler    func(map[string]Factory, []string) int
}

func settingsOf(name string, factory Factory, options []Option) *settings {
	s := &settings{}
	With(name, factory, options...)(s)
	return s
}

// With adds another plugin. All plugins run in one scheduler, in the order that [Config] gives them,
// and may share state. A [StateOf], [Reset] or [Settle] among `options` is for this plugin.
func With(name string, factory Factory, options ...Option) Option {
	return func(s *settings) {
		outer := s.hooked
		s.hooked, s.plugins = len(s.plugins), append(s.plugins, host.Plugin{Name: name, Factory: factory})
		for _, option := range options {
			option(s)
		}
		s.hooked = outer
	}
}

// Samples adds files or folders of manifests. They should describe a small cluster, and a pending
// pod that the plugin can reject.
func Samples(paths ...string) Option {
	return func(s *settings) { s.files = append(s.files, paths...) }
}

// CRDs adds files or folders of CustomResourceDefinitions. Their schemas supply fields and values
// to try, in addition to those in the samples.
func CRDs(paths ...string) Option {
	return func(s *settings) { s.crds = append(s.crds, paths...) }
}

// Config adds a file with a KubeSchedulerConfiguration. Without one, the plugin is added to the
// default profile with no arguments.
func Config(path string) Option { return Samples(path) }

// Vary makes the search try each of these values for a field of every sample of the kind, in
// addition to the values that it derives. Nil removes the field. A key with dots goes in brackets,
// and a list index is a number, as in "metadata.labels[example.com/tier]" and "spec.zones.0.free".
func Vary(kind, field string, values ...any) Option {
	return func(s *settings) { s.vary = append(s.vary, variation{kind, pathOf(field), values}) }
}

func pathOf(field string) (path []string) {
	for field != "" {
		key, rest := field, ""
		if inner, ok := strings.CutPrefix(field, "["); ok {
			key, rest, _ = strings.Cut(inner, "]")
		} else if end := strings.IndexAny(field, ".["); end >= 0 {
			key, rest = field[:end], field[end:]
		}
		path, field = append(path, key), strings.TrimPrefix(rest, ".")
	}
	return path
}

// These stand for whole changes in [Exclude].
const (
	Creation    = "(create)"
	Update      = "(patch)"
	Termination = "(terminate)"
	Deletion    = "(delete)"
)

// Exclude leaves out changes that cannot happen in your cluster. Each of `what` is a field, written
// as for [Vary], that no one but the scheduler updates, or one of [Creation], [Update],
// [Termination] and [Deletion]. The report lists them as your assumptions.
func Exclude(kind string, what ...string) Option {
	return func(s *settings) {
		for _, one := range what {
			if verb := strings.Trim(one, "()"); verb != one {
				s.exclude = append(s.exclude, exclusion{Kind: kind, Verb: verb})
			} else {
				s.exclude = append(s.exclude, exclusion{Kind: kind, Field: pathOf(one)})
			}
		}
	}
}

// Changes sets how many cluster changes and faults one run may have. The default is 2.
func Changes(count int) Option {
	return func(s *settings) { s.changes = []string{"--changes", strconv.Itoa(count)} }
}

// Flags passes further flags to `schedcheck check`, such as "--time-limit", "60".
func Flags(words ...string) Option {
	return func(s *settings) { s.flags = append(s.flags, words...) }
}

// Known names subtests that are expected to fail, and skips them. If the search completes without
// finding one of them, the test fails.
func Known(subtests ...string) Option {
	return func(s *settings) { s.known = append(s.known, subtests...) }
}

// Out sets the folder for the findings' scenario files. The default is testdata/schedcheck, and in it
// the name of the test.
func Out(folder string) Option { return func(s *settings) { s.out = folder } }

// StateOf says what of a plugin can affect its later behaviour. Two states are one for the search if
// the hook returns deeply equal values. Without it, all that the plugin's fields lead to is compared.
// Use it if the plugin has much that does not matter, or keeps state where no field leads.
func StateOf(hook func(kube.Plugin) any) Option {
	return func(s *settings) { s.plugins[s.hooked].StateOf = hook }
}

// Reset is for a plugin that keeps state outside itself, such as in package variables. The hook is
// called when an instance is dropped, and must clear that state for the next one.
func Reset(hook func(kube.Plugin)) Option {
	return func(s *settings) { s.plugins[s.hooked].Reset = hook }
}

// Settle is for a plugin that processes events through I/O. The hook must return once they are
// processed. Work that only passes through goroutines and timers needs no hook.
func Settle(hook func(kube.Plugin)) Option {
	return func(s *settings) { s.plugins[s.hooked].Settle = hook }
}

// Scheduler confirms findings on a real scheduler, which `run` has to be: it gets the plugins and the
// arguments of kube-scheduler, and returns the exit code. The package schedcheck/confirm has the usual
// one.
func Scheduler(run func(plugins map[string]Factory, args []string) int) Option {
	return func(s *settings) { s.scheduler = run }
}

// expand replaces each folder by the manifests in it, and makes the paths absolute.
func expand(paths []string) (files []string, err error) {
	for _, path := range paths {
		count := len(files)
		err := filepath.WalkDir(path+suffixFor(path), func(file string, entry os.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(file)) &&
				!strings.HasPrefix(entry.Name(), "kustomiz")
			if file == path || isManifest {
				file, err = filepath.Abs(file)
				files = append(files, file)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if len(files) == count {
			return nil, fmt.Errorf("%s has no manifests", path)
		}
	}
	return files, nil
}

// suffixFor returns "/" for a folder, because WalkDir follows a symbolic link only if the path ends
// in a slash.
func suffixFor(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return "/"
	}
	return ""
}
