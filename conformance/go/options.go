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

// An Option says what to check a plugin with, or how to handle it.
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

// Samples are files or folders of manifests: a small cluster, and a pending pod that the plugin has
// a say on.
func Samples(paths ...string) Option {
	return func(s *settings) { s.files = append(s.files, paths...) }
}

// CRDs are files or folders of CustomResourceDefinitions. Their schemas say which fields and values
// there are beside those of the samples.
func CRDs(paths ...string) Option {
	return func(s *settings) { s.crds = append(s.crds, paths...) }
}

// Config is a KubeSchedulerConfiguration. Without one the plugin joins the default profile, with no
// arguments.
func Config(path string) Option { return Samples(path) }

// Vary gives a field of every sample of the kind each of these values, beside those that are
// derived. Nil removes the field. A key with dots in it goes in brackets, and a position in a list
// is a number, as in "metadata.labels[example.com/tier]" and "spec.zones.0.free".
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

// Changes is how many changes and faults a run may have. The default is 2.
func Changes(count int) Option {
	return func(s *settings) { s.changes = []string{"--changes", strconv.Itoa(count)} }
}

// Flags are further flags of `schedcheck check`, such as "--time-limit", "60".
func Flags(words ...string) Option {
	return func(s *settings) { s.flags = append(s.flags, words...) }
}

// Known names subtests that are expected to fail, and are skipped. One that no longer comes up fails
// the test.
func Known(subtests ...string) Option {
	return func(s *settings) { s.known = append(s.known, subtests...) }
}

// Out is the folder for the findings' scenarios. The default is a new one among the temporary files.
func Out(folder string) Option { return func(s *settings) { s.out = folder } }

// Reset is for a plugin that is too dear to make anew for each question. The hook makes it forget
// all that its handlers and its calls have taught it.
func Reset(hook func(fwk.Plugin)) Option { return func(s *settings) { s.plugin.Reset = hook } }

// Settle is for a plugin that takes in events by a timer or by I/O. The hook returns once it has.
// Work that merely goes through goroutines is waited for without one.
func Settle(hook func(fwk.Plugin)) Option { return func(s *settings) { s.plugin.Settle = hook } }

// Informer is for a factory that has to build the plugin around a lister or a cache of its own. It
// has the objects of any kind, with the type of the sample, and need not be run. Its handlers are a
// listener that may lag. The handle is the one that the factory was given.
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

// A link to a folder is walked only if its name ends in a slash.
func suffixFor(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return "/"
	}
	return ""
}
