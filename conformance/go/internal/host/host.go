// Package host runs real plugins for schedcheck. It checks nothing itself. Each request describes a
// cluster, and the host brings the plugin to the state that it would have in that cluster, calls
// it, and returns its answers.
package host

import (
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"

	fwk "k8s.io/kube-scheduler/framework"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/wire"
)

// A Plugin is a plugin's factory, together with the user's optional hooks.
type Plugin struct {
	Factory       frameworkruntime.PluginFactory
	Reset, Settle func(fwk.Plugin)
	// ImpliesNamespaces makes the listers show the namespace of every pod, without labels if the
	// request has no such object. That is how the plugin files read a cluster.
	ImpliesNamespaces bool
}

// A Host answers the protocol's `load` and `ask` requests.
type Host struct {
	plugins map[string]Plugin
	objects map[int]fakeapi.Object
	loaded  []*loadedPlugin
}

// New creates a Host. It limits the whole process to one running thread, because only then can the
// host tell that no other goroutine has work left.
func New(plugins map[string]Plugin) *Host {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400)
	return &Host{plugins: plugins, objects: map[int]fakeapi.Object{}}
}

// Hello returns the handshake of an adapter that serves these plugins and no level.
func (h *Host) Hello() wire.Reply {
	return wire.Reply{
		"protocol": wire.Protocol,
		"name":     "Go plugins on Kubernetes " + Release(),
		"release":  Release(),
		"levels":   []string{},
		"plugins":  slices.Sorted(maps.Keys(h.plugins)),
	}
}

// Answer handles a `load` or an `ask` request. It turns a panic of the plugin into a reply.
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
	req, err := h.read(request)
	if err != nil {
		return nil, err
	}
	if h.loaded[number].ImpliesNamespaces {
		req.addImpliedNamespaces()
	}
	return h.loaded[number].ask(req)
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
	one, err := loadPlugin(name, plugin, request["args"], kinds)
	var reply wire.Reply
	if err == nil {
		reply, err = one.describe()
	}
	// The reply is `unsupported`, because an error would make schedcheck close the adapter, and
	// shrinking tries arguments that the plugin may refuse.
	if err != nil {
		return wire.Reply{"unsupported": err.Error()}, nil
	}
	reply["instance"] = len(h.loaded)
	h.loaded = append(h.loaded, one)
	return reply, nil
}
