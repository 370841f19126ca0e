package main

import (
	"log"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	config "k8s.io/kube-scheduler/config/v1"
)

// generateConfig describes a KubeSchedulerConfiguration and the arguments of the in-tree plugins.
func generateConfig() []byte {
	scheme := runtime.NewScheme()
	if err := config.AddToScheme(scheme); err != nil {
		log.Fatal(err)
	}
	d := description{
		Enums: map[string][]string{}, Structs: map[string]map[string]string{},
		named: map[string]reflect.Type{}, packages: map[string]map[string][]string{},
	}
	for _, t := range scheme.KnownTypes(config.SchemeGroupVersion) {
		d.notation(t)
	}
	return indented(map[string]any{"structs": d.Structs})
}
