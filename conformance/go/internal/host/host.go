// Package host runs real plugins for schedcheck. It checks nothing itself. Each request describes a
// cluster and names a state of the plugins. The host brings them to that state, calls them, and
// returns their answers and what they did. docs/adapters.md has the protocol.
package host

import (
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	frameworkruntime "k8s.io/kubernetes/pkg/scheduler/framework/runtime"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/kube"
	"schedcheck/internal/wire"
)

// A Plugin is a plugin's factory, together with the user's optional hooks.
type Plugin struct {
	Name          string
	Factory       frameworkruntime.PluginFactory
	Reset, Settle func(kube.Plugin)
	StateOf       func(kube.Plugin) any
	Invariants    []Invariant
	// ImpliesNamespaces makes the listers show the namespace of every pod, without labels if the
	// request has no such object. That is how the plugin files read a cluster.
	ImpliesNamespaces bool
}

// A Host answers the protocol's `load` and `ask` requests.
type Host struct {
	t       *testing.T
	plugins []Plugin
	objects map[int]fakeapi.Object
	groups  map[string]*group
	loaded  []loadedPlugin
}

// A loadedPlugin is what the number of an `instance` stands for.
type loadedPlugin struct {
	group *group
	name  string
}

// New creates a Host. With a testing.T, the plugins run together on a fake clock, and their state is
// followed. Without one, each runs alone and is created anew for every request.
//
// It limits the whole process to one running thread, because only then can the host tell that no
// other goroutine has work left.
func New(t *testing.T, plugins []Plugin) *Host {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400)
	// The other error handlers limit their rate from a real timestamp, which is in the future of a
	// fake clock, so they would sleep.
	utilruntime.ErrorHandlers = utilruntime.ErrorHandlers[:1]
	return &Host{t: t, plugins: plugins, objects: map[int]fakeapi.Object{}, groups: map[string]*group{}}
}

// Hello returns the handshake of an adapter that serves these plugins and no level.
func (h *Host) Hello() wire.Reply {
	return wire.Reply{
		"protocol": wire.Protocol,
		"name":     "Go plugins on Kubernetes " + Release(),
		"release":  Release(),
		"levels":   []string{},
		"plugins":  namesOf(h.plugins),
	}
}

func namesOf(plugins []Plugin) (names []string) {
	for _, plugin := range plugins {
		names = append(names, plugin.Name)
	}
	return names
}

// Answer handles a `load` or an `ask` request.
func (h *Host) Answer(request wire.Request) (wire.Reply, error) {
	if request.Has("load") {
		return h.load(request)
	}
	var number int
	var forget bool
	var manifests map[int]json.RawMessage
	err := request.Read(map[string]any{"instance": &number, "forget": &forget, "objects": &manifests})
	if err != nil {
		return nil, err
	}
	if !request.Has("ask") || number < 0 || number >= len(h.loaded) {
		return nil, fmt.Errorf("expected a load, or an ask of a loaded plugin")
	}
	if forget {
		clear(h.objects)
		for _, one := range h.groups {
			one.forgetStates()
		}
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
	asked := h.loaded[number]
	if req.plugin = asked.name; asked.group.plugins[0].ImpliesNamespaces {
		req.addImpliedNamespaces()
	}
	return asked.group.ask(req)
}

func (h *Host) load(request wire.Request) (wire.Reply, error) {
	name := request.Text("load")
	at := slices.IndexFunc(h.plugins, func(one Plugin) bool { return one.Name == name })
	if at < 0 {
		return nil, fmt.Errorf("there is no plugin %q", name)
	}
	var kinds []fakeapi.Kind
	var order []string
	var args map[string]json.RawMessage
	if err := request.Read(map[string]any{"kinds": &kinds, "order": &order, "allArgs": &args}); err != nil {
		return nil, err
	}
	plugins, key := inOrder(h.plugins, order), fmt.Sprint(request.Text("profile"), order, args, kinds)
	if h.t == nil {
		plugins, key = h.plugins[at:at+1], fmt.Sprint(name, args[name], kinds)
	}
	var reply wire.Reply
	var err error
	if h.groups[key] == nil {
		var created *group
		if created, err = newGroup(h.t, len(h.groups), plugins, args, kinds); err == nil {
			for _, other := range h.groups {
				if sets.New(namesOf(other.plugins)...).Equal(sets.New(namesOf(plugins)...)) {
					created.inherit(other)
				}
			}
			h.groups[key] = created
		}
	}
	if err == nil {
		reply, err = h.groups[key].describe(name)
	}
	// The reply is `unsupported`, because an error would make schedcheck close the adapter, and
	// shrinking tries arguments that the plugin may refuse.
	if err != nil {
		return wire.Reply{"unsupported": err.Error()}, nil
	}
	reply["instance"] = len(h.loaded)
	h.loaded = append(h.loaded, loadedPlugin{h.groups[key], name})
	return reply, nil
}

// inOrder returns the plugins that `order` names, in that order.
func inOrder(plugins []Plugin, order []string) (named []Plugin) {
	for _, name := range order {
		if at := slices.IndexFunc(plugins, func(one Plugin) bool { return one.Name == name }); at >= 0 {
			named = append(named, plugins[at])
		}
	}
	return named
}
