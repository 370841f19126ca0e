// Package host calls real plugins on schedcheck's behalf. It judges nothing: each request names a
// cluster, the plugin is brought to where it would be in that cluster, and its answers go back.
package host

import (
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"

	"k8s.io/component-base/version"
	fwk "k8s.io/kube-scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/wire"
)

// A Plugin is a factory, and the user's hooks.
type Plugin struct {
	Factory       frameworkruntime.PluginFactory
	Reset, Settle func(fwk.Plugin)
}

// A Host answers `load` and `ask`.
type Host struct {
	plugins map[string]Plugin
	objects map[int]fakeapi.Object
	loaded  []*configured
}

// New takes over the process: with one thread it can be known that no goroutine has work left.
func New(plugins map[string]Plugin) *Host {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400)
	return &Host{plugins: plugins, objects: map[int]fakeapi.Object{}}
}

// Hello is the handshake of an adapter that has these plugins and nothing else.
func (h *Host) Hello() wire.Reply {
	return wire.Reply{
		"protocol": wire.Protocol,
		"name":     "Go plugins on Kubernetes " + version.DefaultKubeBinaryVersion,
		"release":  version.DefaultKubeBinaryVersion,
		"levels":   []string{},
		"plugins":  slices.Sorted(maps.Keys(h.plugins)),
	}
}

// Answer takes a `load` or an `ask`.
func (h *Host) Answer(request wire.Request) (reply wire.Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			reply, err = wire.Reply{"panic": fmt.Sprint(cause), "stack": string(debug.Stack())}, nil
		}
	}()
	if request.Has("load") {
		return h.load(request)
	}
	var number int
	var forget bool
	var manifests map[int]json.RawMessage
	err = request.Read(map[string]any{"instance": &number, "forget": &forget, "objects": &manifests})
	if err != nil {
		return nil, err
	}
	if !request.Has("ask") || number < 0 || number >= len(h.loaded) {
		return nil, fmt.Errorf("expected a load, or an ask of a loaded plugin")
	}
	if forget {
		clear(h.objects)
	}
	for id, manifest := range manifests {
		if h.objects[id], err = fakeapi.Decode(manifest); err != nil {
			return nil, err
		}
		h.objects[id].SetResourceVersion(strconv.Itoa(id))
	}
	q, err := h.read(request)
	if err != nil {
		return nil, err
	}
	return h.loaded[number].ask(q)
}

func (h *Host) load(request wire.Request) (wire.Reply, error) {
	name := request.Text("load")
	plugin, ok := h.plugins[name]
	if !ok {
		return nil, fmt.Errorf("there is no plugin %q", name)
	}
	var kinds []fakeapi.Kind
	if err := request.Read(map[string]any{"kinds": &kinds}); err != nil {
		return nil, err
	}
	one, err := configure(name, plugin, request["args"], kinds)
	var reply wire.Reply
	if err == nil {
		reply, err = one.describe()
	}
	// An error would end the adapter, and shrinking tries arguments that the plugin may refuse.
	if err != nil {
		return wire.Reply{"unsupported": err.Error()}, nil
	}
	reply["instance"] = len(h.loaded)
	h.loaded = append(h.loaded, one)
	return reply, nil
}
