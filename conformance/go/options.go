package schedcheck

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	fwk "k8s.io/kube-scheduler/framework"

	"schedcheck/internal/host"
)

// An Option configures [Run], [Replay] or [Main].
type Option func(*settings)

type variation struct {
	Kind   string   `json:"kind"`
	Field  []string `json:"field"`
	Values []any    `json:"values"`
}

type settings struct {
	name         string
	plugin       host.Plugin
	files, crds  []string
	vary         []variation
	flags, known []string
	changes      []string
	out          string
}

func settingsOf(name string, factory Factory, options []Option) *settings {
	s := &settings{name: name, plugin: host.Plugin{Factory: factory}}
	for _, option := range options {
		option(s)
	}
	return s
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
	var path []string
	for field != "" {
		key, rest := field, ""
		if inner, ok := strings.CutPrefix(field, "["); ok {
			key, rest, _ = strings.Cut(inner, "]")
		} else if end := strings.IndexAny(field, ".["); end >= 0 {
			key, rest = field[:end], field[end:]
		}
		path, field = append(path, key), strings.TrimPrefix(rest, ".")
	}
	return func(s *settings) { s.vary = append(s.vary, variation{kind, path, values}) }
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

// Out sets the folder for the findings' scenario files. The default is a new temporary folder.
func Out(folder string) Option { return func(s *settings) { s.out = folder } }

// Reset is for a plugin that is too expensive to create for each request. The instance is then
// reused, and the hook must clear all state that event handlers and earlier calls have left in it.
func Reset(hook func(fwk.Plugin)) Option { return func(s *settings) { s.plugin.Reset = hook } }

// Settle is for a plugin that processes events on a timer or through I/O. The hook must return once
// they are processed. Work that only passes through goroutines is awaited without a hook.
func Settle(hook func(fwk.Plugin)) Option { return func(s *settings) { s.plugin.Settle = hook } }

// Informer returns an informer for any kind, for a factory that has to build its plugin around a
// lister or a cache of its own. The objects have the type of `sample`, and the informer need not be
// run. The search lets its event handlers lag behind the scheduler's. `handle` must be the one that
// the factory received.
func Informer(handle fwk.Handle, kind string, sample runtime.Object) cache.SharedIndexInformer {
	return handle.(*host.Handle).Informer(kind, sample)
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
