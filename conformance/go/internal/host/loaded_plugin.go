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

// configured is a plugin with its arguments, through all its instances.
type configured struct {
	Plugin
	name   string
	args   runtime.Object
	server *fakeapi.Server
	client kubernetes.Interface
	// That of a scheduler which is never run, for all that an instance does not override.
	handle fwk.Handle
	// The last instance, if it can serve again.
	current *instance

	// The plugin's goroutines write these too.
	mutex sync.Mutex
	// The kinds that it reads from a lister or the API server, and those that it has handlers for.
	lists, watches sets.Set[string]
	opensWatches   bool
	// What it has done that the search cannot follow.
	doubts sets.Set[string]
	abort  context.CancelCauseFunc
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

// NoEvents is a recorder factory whose recorders drop everything.
func NoEvents(string) events.EventRecorderLogger { return &events.FakeRecorder{} }

// The arguments have their Go type and their defaults if that type is in the scheduler's scheme.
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

func configure(name string, plugin Plugin, args json.RawMessage, kinds []fakeapi.Kind) (c *configured, err error) {
	c = &configured{Plugin: plugin, name: name, lists: sets.New[string](), watches: sets.New[string](), doubts: sets.New[string]()}
	c.server = &fakeapi.Server{Kinds: kinds, OnRead: c.onRead, OnWrite: c.onWrite}
	if c.args, err = decodeArgs(name, args); err != nil {
		return nil, err
	}
	if c.client, err = kubernetes.NewForConfig(c.server.Config()); err != nil {
		return nil, err
	}
	idle, err := scheduler.New(context.Background(), c.client, informers.NewSharedInformerFactory(c.client, 0), nil, NoEvents)
	if err != nil {
		return nil, err
	}
	c.handle = idle.Profiles["default-scheduler"]
	return c, nil
}

func (c *configured) note(in sets.Set[string], text string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	in.Insert(text)
}

func (c *configured) onRead(kind string, what *request.RequestInfo) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch {
	case kind == "":
		cause := fmt.Sprintf("it reads %s.%s.%s, for which there is no CRD and no sample", what.Resource, what.APIVersion, what.APIGroup)
		c.doubts.Insert(cause)
		// A factory that waits for such an informer would wait for ever.
		c.abort(errors.New(cause))
	case what.Verb == "watch":
		c.watches.Insert(kind)
		c.opensWatches = true
	default:
		c.lists.Insert(kind)
	}
}

func (c *configured) onWrite(kind string, what *request.RequestInfo, body []byte) (any, error) {
	if kind != "Event" {
		c.note(c.doubts, "it writes to "+what.Resource+", and the search does not follow its writes")
	}
	if stored := c.server.Get(kind + "/" + what.Namespace + "/" + what.Name); stored != nil {
		return stored, nil
	}
	if json.Valid(body) {
		return json.RawMessage(body), nil
	}
	return struct{}{}, nil
}

// withHabits adds what has been learned of the plugin so far.
func (c *configured) withHabits(reply wire.Reply) wire.Reply {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for key, texts := range map[string]sets.Set[string]{"lists": c.lists, "watches": c.watches, "doubts": c.doubts} {
		if texts.Len() > 0 {
			reply[key] = sets.List(texts)
		}
	}
	return reply
}

// acquire gives an instance that knows of no cluster. It is a new one, unless the plugin has a
// Reset hook or informers of its own, which take too long to start.
func (c *configured) acquire(afresh bool) (*instance, error) {
	last := c.current
	// One that panics is not used again.
	c.current = nil
	c.mutex.Lock()
	keeps := c.Reset != nil || c.opensWatches
	c.mutex.Unlock()
	if last != nil && keeps {
		// Also before a new one is built: what a plugin keeps may be in its package's variables.
		last.forget()
		if !afresh {
			return last, nil
		}
	}
	return c.build()
}

func (c *configured) describe() (wire.Reply, error) {
	in, err := c.acquire(true)
	if err != nil {
		return nil, err
	}
	if in.plugin.Name() != c.name {
		return nil, fmt.Errorf("the factory of %s makes a plugin that calls itself %s", c.name, in.plugin.Name())
	}
	c.current = in
	reply := wire.Reply{"points": pointsOf(in.plugin)}
	reply["events"], reply["unheard"] = describeEvents(in.events, c.server.Kinds)
	return c.withHabits(reply), nil
}

func (c *configured) ask(q question) (wire.Reply, error) {
	last := c.current
	in, err := c.acquire(q.afresh)
	if err != nil {
		return nil, err
	}
	reply, err := in.answer(q)
	if err != nil {
		return nil, err
	}
	// A goroutine that is about to panic does so while this question is in hand.
	in.settle()
	c.current = in
	// No event undoes an attempt, so a kept plugin may remember a pod from another question. To
	// believe such an activation would hide a lost wake-up.
	if activated, _ := reply["activated"].([]string); len(activated) > 0 && in == last && c.Reset == nil {
		q.afresh = true
		return c.ask(q)
	}
	return c.withHabits(reply), nil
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
