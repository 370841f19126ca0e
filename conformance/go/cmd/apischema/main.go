// Command apischema prints model/api_server/schema.json, which describes the fields of the kinds
// that schedcheck reads, as k8s.io/api defines them. With the argument "config" it prints the
// fields of the scheduler's configuration. Run it in this module:
//
//	go run ./cmd/apischema > ../../model/api_server/schema.json
//	go run ./cmd/apischema config > ../../model/scheduler_config/fields.json
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"log"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	apps "k8s.io/api/apps/v1"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	node "k8s.io/api/node/v1"
	policy "k8s.io/api/policy/v1"
	devices "k8s.io/api/resource/v1"
	scheduling "k8s.io/api/scheduling/v1"
	storage "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var kinds = map[schema.GroupVersion][]runtime.Object{
	core.SchemeGroupVersion: {
		&core.LimitRange{}, &core.Namespace{}, &core.Node{}, &core.PersistentVolume{},
		&core.PersistentVolumeClaim{}, &core.Pod{}, &core.ReplicationController{}, &core.Service{},
	},
	apps.SchemeGroupVersion:       {&apps.DaemonSet{}, &apps.Deployment{}, &apps.ReplicaSet{}, &apps.StatefulSet{}},
	batch.SchemeGroupVersion:      {&batch.CronJob{}, &batch.Job{}},
	node.SchemeGroupVersion:       {&node.RuntimeClass{}},
	policy.SchemeGroupVersion:     {&policy.PodDisruptionBudget{}},
	scheduling.SchemeGroupVersion: {&scheduling.PriorityClass{}},
	storage.SchemeGroupVersion: {
		&storage.CSIDriver{}, &storage.CSINode{}, &storage.CSIStorageCapacity{}, &storage.StorageClass{},
		&storage.VolumeAttachment{},
	},
	devices.SchemeGroupVersion: {
		&devices.DeviceClass{}, &devices.ResourceClaim{}, &devices.ResourceClaimTemplate{}, &devices.ResourceSlice{},
	},
}

// These types decode themselves, so their Go fields say nothing about their JSON.
var scalars = map[reflect.Type]string{
	reflect.TypeFor[resource.Quantity]():    "quantity",
	reflect.TypeFor[intstr.IntOrString]():   "int-or-string",
	reflect.TypeFor[meta.Time]():            "time",
	reflect.TypeFor[meta.FieldsV1]():        "any",
	reflect.TypeFor[meta.Duration]():        "duration",
	reflect.TypeFor[runtime.RawExtension](): "any",
	reflect.TypeFor[[]byte]():               "bytes",
}

// A description is the schema that is printed. A field's type is written as a scalar, the name of a
// struct or an enum, "[]T", "map T" or "*T".
type description struct {
	Kinds   map[string]string            `json:"kinds"`
	Enums   map[string][]string          `json:"enums"`
	Structs map[string]map[string]string `json:"structs"`

	named    map[string]reflect.Type
	packages map[string]map[string][]string
}

// notation returns how the schema writes a type, and adds the structs and enums that it uses.
func (d *description) notation(t reflect.Type) string {
	if name, ok := scalars[t]; ok {
		return name
	}
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + d.notation(t.Elem())
	case reflect.Slice:
		return "[]" + d.notation(t.Elem())
	case reflect.Map:
		return "map " + d.notation(t.Elem())
	case reflect.Bool, reflect.Int32, reflect.Int64, reflect.Float32:
		return t.Kind().String()
	case reflect.String:
		values := d.enumsOf(t.PkgPath())[t.Name()]
		if values == nil {
			return "string"
		}
		d.Enums[d.nameOf(t)] = values
	case reflect.Struct:
		if name := d.nameOf(t); d.Structs[name] == nil {
			d.Structs[name] = map[string]string{}
			d.addFields(t, d.Structs[name])
		}
	default:
		log.Fatalf("the type %v has no notation", t)
	}
	return d.nameOf(t)
}

// nameOf returns a type's name, prefixed with its API group if another package's type has that
// name.
func (d *description) nameOf(t reflect.Type) string {
	if d.named[t.Name()] == nil {
		d.named[t.Name()] = t
	}
	if d.named[t.Name()] == t {
		return t.Name()
	}
	return path.Base(path.Dir(t.PkgPath())) + "." + t.Name()
}

func (d *description) addFields(t reflect.Type, fields map[string]string) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			d.addFields(field.Type, fields)
		} else if name != "-" {
			fields[name] = d.notation(field.Type)
		}
	}
}

// enumsOf returns the values of each enum type of a package. It parses the source, since reflection
// sees neither the marker +enum nor the constants of a type.
func (d *description) enumsOf(importPath string) map[string][]string {
	if enums, ok := d.packages[importPath]; ok || importPath == "" {
		return enums
	}
	found, err := build.Import(importPath, ".", build.FindOnly)
	if err != nil {
		log.Fatal(err)
	}
	names, _ := filepath.Glob(filepath.Join(found.Dir, "*types.go"))
	marked, constants := map[string]bool{}, map[string][]string{}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			log.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				noteDeclarations(group, marked, constants)
			}
		}
	}
	enums := map[string][]string{}
	for name := range marked {
		slices.Sort(constants[name])
		enums[name] = slices.Compact(constants[name])
	}
	d.packages[importPath] = enums
	return enums
}

func noteDeclarations(group *ast.GenDecl, marked map[string]bool, constants map[string][]string) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if slices.Contains(strings.Fields(group.Doc.Text()), "+enum") {
				marked[spec.Name.Name] = true
			}
		case *ast.ValueSpec:
			name, isNamed := spec.Type.(*ast.Ident)
			if !isNamed || len(spec.Values) != 1 {
				continue
			}
			if literal, ok := spec.Values[0].(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text, _ := strconv.Unquote(literal.Value)
				constants[name.Name] = append(constants[name.Name], text)
			}
		}
	}
}

func generate() []byte {
	d := description{
		Kinds: map[string]string{}, Enums: map[string][]string{}, Structs: map[string]map[string]string{},
		named: map[string]reflect.Type{}, packages: map[string]map[string][]string{},
	}
	var types []reflect.Type
	for version, objects := range kinds {
		for _, object := range objects {
			t := reflect.TypeOf(object).Elem()
			d.Kinds[t.Name()] = version.String()
			d.named[t.Name()] = t
			types = append(types, t)
		}
	}
	// If two other types have the same name, the first one keeps it, so the order has to be fixed.
	slices.SortFunc(types, func(a, b reflect.Type) int { return strings.Compare(a.Name(), b.Name()) })
	for _, t := range types {
		d.notation(t)
	}
	return indented(d)
}

func indented(value any) []byte {
	text, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		log.Fatal(err)
	}
	return fmt.Appendln(nil, string(text))
}

func main() {
	content := generate
	if slices.Equal(os.Args[1:], []string{"config"}) {
		content = generateConfig
	}
	if _, err := os.Stdout.Write(content()); err != nil {
		log.Fatal(err)
	}
}
