// Package hints tests the Go that `schedcheck prove --fix` prints.
package hints

import (
	"fmt"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

const root = "../../../../"

// A table says, for each field that a plugin file can read, what it is called in Go.
type table struct {
	modelTypes map[string]any
	Names      map[string]string            `json:"names"`
	Structs    map[string]map[string]string `json:"structs"`
}

func nameOf(goType reflect.Type) string {
	switch kind := goType.Kind(); {
	case kind == reflect.Pointer:
		return "*" + nameOf(goType.Elem())
	case kind == reflect.Slice:
		return "[]" + nameOf(goType.Elem())
	case kind == reflect.String && goType.PkgPath() != "":
		return "~string"
	case kind == reflect.Map && goType.Key().PkgPath() == "":
		return "map[string]" + nameOf(goType.Elem())
	case path.Base(goType.PkgPath()) != "v1":
		return goType.String()
	}
	return strings.TrimPrefix(path.Base(path.Dir(goType.PkgPath())), "core") + goType.String()
}

// add follows a type of kinds.yaml and the Go type side by side.
func (t *table) add(model any, goType reflect.Type) {
	for goType.Kind() == reflect.Pointer || goType.Kind() == reflect.Slice {
		goType = goType.Elem()
	}
	switch typed := model.(type) {
	case []any:
		t.add(typed[0], goType)
	case string:
		name := strings.TrimPrefix(typed, "[]")
		if fields, ok := t.modelTypes[name].(map[string]any); ok {
			if t.Names[name] == "" {
				t.Names[name] = nameOf(goType)
			}
			t.add(fields, goType)
		}
	case map[string]any:
		if len(typed) == 0 {
			return
		}
		for _, field := range reflect.VisibleFields(goType) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if inner, ok := typed[key]; ok {
				if t.Structs[nameOf(goType)] == nil {
					t.Structs[nameOf(goType)] = map[string]string{}
				}
				t.Structs[nameOf(goType)][key] = field.Name + " " + nameOf(field.Type)
				t.add(inner, field.Type)
			}
		}
	}
}

func TestTheTableOfGoTypesIsThatOfTheAPI(t *testing.T) {
	skipUnlessNewest(t)
	var model struct {
		Types map[string]any
		Kinds map[string]struct {
			APIVersion string
			Fields     map[string]any
		}
	}
	must(t, yaml.Unmarshal(read(t, root+"model/api/kinds.yaml"), &model))
	types := table{model.Types, map[string]string{}, map[string]map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(model.Kinds)) {
		object, err := scheme.Scheme.New(schema.FromAPIVersionAndKind(model.Kinds[name].APIVersion, name))
		must(t, err)
		goType := reflect.TypeOf(object).Elem()
		types.Names[name] = nameOf(goType)
		types.add(map[string]any{"metadata": "Metadata"}, goType)
		types.add(model.Kinds[name].Fields, goType)
	}
	text, err := yaml.Marshal(types)
	must(t, err)
	want := fmt.Sprint("# The Go names and types of what model/api/kinds.yaml declares. `UPDATE_PINS=1 ./dev go` writes this\n",
		"# file from the types of k8s.io/api. `~string` stands for any named string type.\n", string(text))
	const file = root + "checker/repair/go_types.yaml"
	if os.Getenv("UPDATE_PINS") != "" {
		must(t, os.WriteFile(file, []byte(want), 0o644))
	}
	if string(read(t, file)) != want {
		t.Error("go_types.yaml is out of date; run UPDATE_PINS=1 ./dev go")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, file string) []byte {
	t.Helper()
	text, err := os.ReadFile(file)
	must(t, err)
	return text
}

func skipUnlessNewest(t *testing.T) {
	if strings.Contains(os.Getenv("GOFLAGS"), "-modfile") {
		t.Skip("the generated code is tested against the Kubernetes of go.mod")
	}
}
