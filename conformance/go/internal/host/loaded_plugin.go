package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/events"
	fwk "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/scheme"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/wire"
)

// A loadedPlugin is a plugin with its arguments. It outlives its instances, and accumulates what is
// learned from them.
type loadedPlugin struct {
	Plugin
	name   string
	args   runtime.Object
	server *fakeapi.Server
	client kubernetes.Interface
	// handle belongs to a scheduler that never runs. It serves the methods that Handle does not
	// override.
	handle fwk.Handle
	// current is the latest instance, if it can be reused.
	current *instance

	// The mutex guards the fields below, which the plugin's goroutines also write.
	mutex sync.Mutex
	// lists has the kinds that the plugin reads from a lister or the API server, and watches has
	// those for which it has event handlers.
	lists, watches sets.Set[string]
	opensWatches   bool
	// limitations describes what the plugin has done that the search cannot follow.
	limitations sets.Set[string]
	abort       context.CancelCauseFunc
}

// DecodeConfig reads the body of a KubeSchedulerConfiguration as kube-scheduler does.
func DecodeConfig(body map[string]any) (*config.KubeSchedulerConfiguration, error) {
	body["apiVersion"], body["kind"] = "kubescheduler.config.k8s.io/v1", "KubeSchedulerConfiguration"
	text, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	decoded := &config.KubeSchedulerConfiguration{}
	_, _, err = scheme.Codecs.UniversalDecoder().Decode(text, nil, decoded)
	return decoded, err
}

// NoEvents is a recorder factory whose recorders drop everything. It is generic because the
// recorder's type differs between releases.
func NoEvents[Recorder any](string) Recorder { return any(&events.FakeRecorder{}).(Recorder) }

// decodeArgs decodes a plugin's arguments. They get their Go type and their defaults if that type
// is in the scheduler's scheme.
func decodeArgs(name string, args json.RawMessage) (runtime.Object, error) {
	type object = map[string]any
	profile := object{"plugins": object{"multiPoint": object{"enabled": []object{{"name": name}}}}}
	if args != nil {
		profile["pluginConfig"] = []object{{"name": name, "args": args}}
	}
	decoded, err := DecodeConfig(object{"profiles": []object{profile}})
	if err != nil {
		return nil, err
	}
	for _, entry := range decoded.Profiles[0].PluginConfig {
		if entry.Name == name {
			return entry.Args, nil
		}
	}
	return nil, nil
}

func loadPlugin(name string, plugin Plugin, args json.RawMessage, kinds []fakeapi.Kind) (p *loadedPlugin, err error) {
	p = &loadedPlugin{Plugin: plugin, name: name, lists: sets.New[string](), watches: sets.New[string](), limitations: sets.New[string]()}
	p.server = &fakeapi.Server{Kinds: kinds, OnRead: p.onRead, OnWrite: p.onWrite}
	if p.args, err = decodeArgs(name, args); err != nil {
		return nil, err
	}
	if p.client, err = kubernetes.NewForConfig(p.server.Config()); err != nil {
		return nil, err
	}
	idle, err := scheduler.New(context.Background(), p.client, informers.NewSharedInformerFactory(p.client, 0), nil, NoEvents)
	if err != nil {
		return nil, err
	}
	p.handle = idle.Profiles["default-scheduler"]
	return p, nil
}

func (p *loadedPlugin) record(in sets.Set[string], text string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	in.Insert(text)
}

func (p *loadedPlugin) onRead(kind string, what *request.RequestInfo) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch {
	case kind == "":
		cause := fmt.Sprintf("it reads %s.%s.%s, for which there is no CRD and no sample", what.Resource, what.APIVersion, what.APIGroup)
		p.limitations.Insert(cause)
		// The context is cancelled, or a plugin factory that waits for this informer would never
		// return.
		p.abort(errors.New(cause))
	case what.Verb == "watch":
		p.watches.Insert(kind)
		p.opensWatches = true
	default:
		p.lists.Insert(kind)
	}
}

func (p *loadedPlugin) onWrite(what fakeapi.Write) (any, error) {
	kind, body := what.Kind, what.Body
	if kind != "Event" {
		p.record(p.limitations, "it writes to "+what.Resource+", and the search does not follow its writes")
	}
	if stored := p.server.Get(kind + "/" + what.Namespace + "/" + what.Name); stored != nil {
		return stored, nil
	}
	if json.Valid(body) {
		return json.RawMessage(body), nil
	}
	return struct{}{}, nil
}

// withInformerUse adds to a reply the informers and the limitations that are known so far.
func (p *loadedPlugin) withInformerUse(reply wire.Reply) wire.Reply {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for key, texts := range map[string]sets.Set[string]{"lists": p.lists, "watches": p.watches, "doubts": p.limitations} {
		if texts.Len() > 0 {
			reply[key] = sets.List(texts)
		}
	}
	return reply
}

// acquire returns an instance that has seen no cluster. It is normally a new one. A plugin with a
// Reset hook, or with informers of its own, is too slow to create, so its instance is reset and
// reused unless `afresh` is set.
func (p *loadedPlugin) acquire(afresh bool) (*instance, error) {
	last := p.current
	// The caller sets current again on success, so an instance that panics is never reused.
	p.current = nil
	p.mutex.Lock()
	reuses := p.Reset != nil || p.opensWatches
	p.mutex.Unlock()
	if last != nil && reuses {
		// The reset is needed even before a new instance, since a plugin may keep state in package
		// variables.
		last.forget()
		if !afresh {
			return last, nil
		}
	}
	return p.build()
}

func (p *loadedPlugin) describe() (wire.Reply, error) {
	in, err := p.acquire(true)
	if err != nil {
		return nil, err
	}
	if in.plugin.Name() != p.name {
		return nil, fmt.Errorf("the factory of %s makes a plugin that calls itself %s", p.name, in.plugin.Name())
	}
	p.current = in
	reply := wire.Reply{"points": pointsOf(in.plugin)}
	reply["events"], reply["unheard"] = describeEvents(in.events, p.server.Kinds)
	return p.withInformerUse(reply), nil
}

func (p *loadedPlugin) ask(req askRequest) (wire.Reply, error) {
	last := p.current
	in, err := p.acquire(req.afresh)
	if err != nil {
		return nil, err
	}
	reply, err := in.answer(req)
	if err != nil {
		return nil, err
	}
	// Settling makes a goroutine that is about to panic do so during this request.
	in.settle()
	p.current = in
	// No event undoes an attempt, so a reused instance may remember a pod from another request.
	// Trusting its activation of that pod could hide a lost wake-up, so a new instance is asked.
	if activated, _ := reply["activated"].([]string); len(activated) > 0 && in == last && p.Reset == nil {
		req.afresh = true
		return p.ask(req)
	}
	return p.withInformerUse(reply), nil
}

func pointsOf(plugin fwk.Plugin) (points []string) {
	for point, has := range map[string]bool{
		"preEnqueue": is[fwk.PreEnqueuePlugin](plugin), "queueSort": is[fwk.QueueSortPlugin](plugin),
		"preFilter": is[fwk.PreFilterPlugin](plugin), "filter": is[fwk.FilterPlugin](plugin),
		"postFilter": is[fwk.PostFilterPlugin](plugin), "reserve": is[fwk.ReservePlugin](plugin),
		"permit": is[fwk.PermitPlugin](plugin), "preBind": is[fwk.PreBindPlugin](plugin),
		"bind": is[fwk.BindPlugin](plugin),
	} {
		if has {
			points = append(points, point)
		}
	}
	return points
}

func is[T any](plugin fwk.Plugin) bool {
	_, ok := plugin.(T)
	return ok
}
