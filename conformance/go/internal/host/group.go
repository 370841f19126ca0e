package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/kubernetes/pkg/scheduler"

	"schedcheck/internal/bubble"
	"schedcheck/internal/fakeapi"
	"schedcheck/internal/kube"
	"schedcheck/internal/wire"
)

// A group is the plugins of one profile, with their arguments. It outlives its instances, of which
// at most one exists at a time, and accumulates what is learned from them.
type group struct {
	t       *testing.T
	number  int
	plugins []Plugin
	args    map[string]runtime.Object
	server  *fakeapi.Server
	client  kubernetes.Interface
	current *instance
	stateTable

	// The mutex guards the fields below, which the plugins' goroutines also write.
	mutex sync.Mutex
	// lists has the kinds that the plugins read from a lister or the API server, and watches has
	// those for which they have event handlers. streams has those with an informer of their own.
	lists, watches, streams sets.Set[string]
	// limitations describes what they have done that the search cannot follow, and assumptions what
	// the comparison of their states leaves out.
	limitations, assumptions sets.Set[string]
}

// idleHandle belongs to a scheduler that never runs. It serves the methods that Handle does not
// override.
var idleHandle = sync.OnceValues(func() (kube.Handle, error) {
	client, err := kubernetes.NewForConfig((&fakeapi.Server{}).Config())
	if err != nil {
		return nil, err
	}
	idle, err := scheduler.New(context.Background(), client, informers.NewSharedInformerFactory(client, 0), nil, NoEvents)
	if err != nil {
		return nil, err
	}
	return idle.Profiles["default-scheduler"], nil
})

func newGroup(t *testing.T, number int, plugins []Plugin, args map[string]json.RawMessage, kinds []fakeapi.Kind) (g *group, err error) {
	g = &group{t: t, number: number, plugins: plugins, args: map[string]runtime.Object{}, stateTable: newStateTable(plugins)}
	for _, set := range []*sets.Set[string]{&g.lists, &g.watches, &g.streams, &g.limitations, &g.assumptions} {
		*set = sets.New[string]()
	}
	g.server = &fakeapi.Server{
		Kinds:   kinds,
		OnRead:  g.onRead,
		OnWrite: func(write fakeapi.Write) (any, error) { return g.current.write(write) },
		Current: func() []fakeapi.Object { return g.current.storedObjects() },
	}
	for _, plugin := range plugins {
		if g.args[plugin.Name], err = decodeArgs(plugin.Name, args[plugin.Name]); err != nil {
			return nil, err
		}
	}
	// What all instances share has to be made outside their bubbles.
	alreadySynced()
	if _, err = idleHandle(); err != nil {
		return nil, err
	}
	g.client, err = kubernetes.NewForConfig(g.server.Config())
	return g, err
}

// inherit takes over how another group of the same plugins compares their states. Shrinking loads
// them with other arguments, and to learn that again would restart a search that has finished.
func (g *group) inherit(other *group) {
	other.mutex.Lock()
	defer other.mutex.Unlock()
	maps.Copy(g.streams, other.streams)
	maps.Copy(g.assumptions, other.assumptions)
	maps.Copy(g.ignored, other.ignored)
	g.byHistory = g.byHistory || other.byHistory
	g.isStateful = g.isStateful || other.isStateful
}

func (g *group) record(in sets.Set[string], text string) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	in.Insert(text)
}

func (g *group) onRead(kind string, what *request.RequestInfo) {
	switch {
	case kind == "":
		cause := fmt.Sprintf("it reads %s.%s.%s, for which there is no CRD and no sample", what.Resource, what.APIVersion, what.APIGroup)
		g.record(g.limitations, cause)
		// The context is cancelled, or a plugin factory that waits for this informer would never
		// return.
		g.current.abort(errors.New(cause))
	case what.Verb == "watch":
		g.record(g.watches, kind)
		g.record(g.streams, kind)
	default:
		g.record(g.lists, kind)
	}
}

// A panicked is the error of a plugin that has panicked.
type panicked struct{ plugin, site, cause, stack string }

// placeOfPanic returns the file and line of the first frame below the panic that is not in Go's
// runtime or in a module that the plugin depends on.
func placeOfPanic(stack string) string {
	_, below, _ := strings.Cut(stack, "\npanic(")
	frames := regexp.MustCompile(`(?m)^(.*)\n\t(\S.*:\d+)`).FindAllStringSubmatch(below, -1)
	for _, frame := range frames[min(1, len(frames)):] {
		if !strings.HasPrefix(frame[1], "runtime.") && !strings.HasPrefix(frame[1], "k8s.io/") {
			return frame[2]
		}
	}
	return ""
}

func (p panicked) Error() string { return p.cause }

// do runs the job with the current instance, on its clock. If that fails, the instance is dropped.
func (g *group) do(job func(*instance) error) (err error) {
	in := g.current
	if blocked := in.bubble.Do(func() {
		defer func() {
			if cause := recover(); cause != nil {
				err = panicked{in.calling.Plugin, in.calling.At, fmt.Sprint(cause), string(debug.Stack())}
			}
		}()
		err = job(in)
	}); blocked != nil {
		g.current = nil
		return fmt.Errorf("%s did not answer, since it blocks for ever in %s", in.calling.Plugin, in.calling.At)
	}
	if err != nil {
		g.discard()
	}
	return err
}

// discard ends the current instance, if there is one.
func (g *group) discard() {
	if in := g.current; in != nil {
		if in.bubble.Do(in.stop) == nil {
			in.bubble.Close()
		}
		g.current = nil
	}
}

// begin replaces the current instance by a new one, which starts in the cluster.
func (g *group) begin(c cluster) error { return g.beginAfter(0, c) }

// beginAfter first moves the new instance's clock forward.
func (g *group) beginAfter(delay time.Duration, c cluster) error {
	g.discard()
	g.current = &instance{group: g}
	if g.t != nil {
		g.current.bubble = bubble.New(g.t)
	}
	return g.do(func(in *instance) error {
		time.Sleep(delay)
		return in.start(c)
	})
}

// finish turns a panic into a reply, and adds to the reply what is known of the plugins so far.
func (g *group) finish(reply wire.Reply, err error) (wire.Reply, error) {
	if cause := (panicked{}); errors.As(err, &cause) {
		reply = wire.Reply{"panic": cause.cause, "stack": cause.stack, "at": cause.site, "place": placeOfPanic(cause.stack)}
		if cause.plugin != "" {
			reply["plugin"] = cause.plugin
		}
	} else if err != nil {
		return nil, err
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for key, texts := range map[string]sets.Set[string]{"lists": g.lists, "watches": g.watches, "doubts": g.limitations, "assumptions": g.assumptions} {
		if texts.Len() > 0 {
			reply[key] = sets.List(texts)
		}
	}
	if g.t != nil && (g.isStateful || g.watches.Len() > 0) {
		reply["generation"] = g.generation + g.streams.Len()
	}
	return reply, nil
}

func (g *group) describe(name string) (reply wire.Reply, err error) {
	if err = g.begin(cluster{}); err == nil {
		err = g.do(func(in *instance) error {
			reply = in.member(name).describe(g.server.Kinds)
			reply["group"], reply["members"] = g.number, namesOf(g.plugins)
			return nil
		})
	}
	return g.finish(reply, err)
}

func (g *group) ask(req askRequest) (wire.Reply, error) {
	if req.what == "call" {
		return g.finish(g.advance(req))
	}
	return g.finish(g.query(req))
}
