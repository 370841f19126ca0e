// Command configfields prints the fields of a KubeSchedulerConfiguration and of the arguments of
// the in-tree plugins, as k8s.io/kube-scheduler has them. Run it in this module:
//
//	go run ./cmd/configfields > ../../model/scheduler_config/fields.json
package main

import (
	"encoding/json"
	"log"
	"os"
	"reflect"
	"strings"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	config "k8s.io/kube-scheduler/config/v1"
)

// The Go structure of these types says nothing about their JSON.
var scalars = map[reflect.Type]string{
	reflect.TypeFor[meta.Duration]():        "duration",
	reflect.TypeFor[runtime.RawExtension](): "any",
	reflect.TypeFor[[]byte]():               "bytes",
}

// A field's type is a scalar, the name of a struct, "[]T", "map T" or "*T".
type structs map[string]map[string]string

func (s structs) notation(t reflect.Type) string {
	if name, ok := scalars[t]; ok {
		return name
	}
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + s.notation(t.Elem())
	case reflect.Slice:
		return "[]" + s.notation(t.Elem())
	case reflect.Map:
		return "map " + s.notation(t.Elem())
	case reflect.Bool, reflect.Int32, reflect.Int64, reflect.Float32, reflect.String:
		return t.Kind().String()
	case reflect.Struct:
		if s[t.Name()] == nil {
			s[t.Name()] = map[string]string{}
			s.addFields(t, s[t.Name()])
		}
	default:
		log.Fatalf("the type %v has no notation", t)
	}
	return t.Name()
}

func (s structs) addFields(t reflect.Type, fields map[string]string) {
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" {
			s.addFields(field.Type, fields)
		} else {
			fields[name] = s.notation(field.Type)
		}
	}
}

func generate() []byte {
	scheme := runtime.NewScheme()
	if err := config.AddToScheme(scheme); err != nil {
		log.Fatal(err)
	}
	all := structs{}
	for _, t := range scheme.KnownTypes(config.SchemeGroupVersion) {
		all.notation(t)
	}
	text, err := json.MarshalIndent(map[string]structs{"structs": all}, "", " ")
	if err != nil {
		log.Fatal(err)
	}
	return append(text, '\n')
}

func main() {
	if _, err := os.Stdout.Write(generate()); err != nil {
		log.Fatal(err)
	}
}
