package host

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/wire"
)

// Actions lists the action types of this release. They and their bits differ between releases, so
// the protocol uses their names.
var Actions = func() []fwk.ActionType {
	actions := []fwk.ActionType{fwk.Update}
	for action := fwk.Add; action < fwk.All; action <<= 1 {
		actions = append(actions, action)
	}
	return actions
}()

// Named lists the resources, other than pods and nodes, for which the scheduler has a typed
// handler.
var Named = []fwk.EventResource{
	fwk.PersistentVolume, fwk.PersistentVolumeClaim, fwk.CSINode, fwk.CSIDriver, fwk.VolumeAttachment,
	fwk.CSIStorageCapacity, fwk.StorageClass, fwk.ResourceClaim, fwk.ResourceSlice, fwk.DeviceClass,
}

// isDynamic reports whether the scheduler parses the resource as "plural.version.group" and gives
// it a dynamic informer.
func isDynamic(resource fwk.EventResource) bool {
	return !slices.Contains(Named, resource) && strings.Count(string(resource), ".") >= 2
}

// resourceOf returns schedcheck's name for a resource, or else why the scheduler never emits events
// for it. Both are empty if the input just has no such objects.
func resourceOf(resource fwk.EventResource, kinds []fakeapi.Kind) (name, why string) {
	switch resource {
	case fwk.Node, fwk.Pod, fwk.WildCard, "AssignedPod", "TargetPod", "UnschedulablePod":
		return string(resource), ""
	case "UnscheduledPod":
		return "", "the scheduler sends it only with pod groups on"
	}
	if slices.Contains(Named, resource) {
		name = path.Base(string(resource))
		if !slices.ContainsFunc(kinds, func(kind fakeapi.Kind) bool { return kind.Kind == name }) {
			name = ""
		}
		return name, ""
	}
	if !isDynamic(resource) {
		return "", "the scheduler has no handler for it; a custom resource is written plural.version.group"
	}
	wanted, _ := schema.ParseResourceArg(string(resource))
	for _, kind := range kinds {
		if kind.Resource().GroupResource() == wanted.GroupResource() {
			return kind.Kind, ""
		}
	}
	return "", "no CRD and no sample has this plural and group"
}

// actionsOf returns the names of those of the actions that can happen to the resource.
func actionsOf(resource string, actions fwk.ActionType) (names []string) {
	subject := "Update" + strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(resource, "Assigned"), "Target"), "Unschedulable")
	for _, action := range Actions {
		name := action.String()
		general := action == fwk.Add || action == fwk.Delete || action == fwk.Update
		particular := resource == "*" || ((subject == "UpdateNode" || subject == "UpdatePod") && strings.HasPrefix(name, subject))
		if actions&action == action && (general || particular) {
			names = append(names, name)
		}
	}
	return names
}

// describeEvents returns the `events` of the reply to `load`, and a warning for each registration
// that no event can match.
func describeEvents(registered []fwk.ClusterEventWithHint, kinds []fakeapi.Kind, pluginFile string) (events []wire.Reply, unmatched []string) {
	for index, one := range registered {
		resource, why := resourceOf(one.Event.Resource, kinds)
		actions := actionsOf(resource, one.Event.ActionType)
		if resource != "" && len(actions) > 0 {
			events = append(events, wire.Reply{"registration": index, "resource": resource, "actions": actions, "hint": one.QueueingHintFn != nil})
			if one.QueueingHintFn != nil {
				events[len(events)-1]["place"] = placeOfHint(one.QueueingHintFn, pluginFile)
			}
			continue
		}
		if resource != "" {
			why = "none of its actions happens to such an object in the search"
		}
		if why != "" {
			unmatched = append(unmatched, fmt.Sprintf("%s: %s", one.Event.Resource, why))
		}
	}
	return events, unmatched
}

// successor returns the new revision, with the generation that an API server would have given it.
func successor(old, new fakeapi.Object) fakeapi.Object {
	if old == nil || new == nil {
		return new
	}
	spec := func(object fakeapi.Object) map[string]any {
		content := fakeapi.Content(object)
		delete(content, "metadata")
		delete(content, "status")
		return content
	}
	new = fakeapi.Copy(new)
	if !reflect.DeepEqual(spec(old), spec(new)) {
		new.SetGeneration(old.GetGeneration() + 1)
	}
	return new
}

// hint calls one QueueingHintFn. An error counts as Queue, as it does in the scheduler.
func (m *member) hint(req call) (wire.Reply, error) {
	if req.Registration < 0 || req.Registration >= len(m.events) || m.events[req.Registration].QueueingHintFn == nil {
		return nil, fmt.Errorf("%s registers other events than it did at first", m.Name)
	}
	one := m.events[req.Registration]
	delivered := func(object fakeapi.Object) any {
		switch {
		case object == nil:
			return nil
		case isDynamic(one.Event.Resource):
			return &unstructured.Unstructured{Object: fakeapi.Content(object)}
		}
		return fakeapi.Copy(object)
	}
	hint, err := one.QueueingHintFn(klog.Background(), fakeapi.Copy(req.pod), delivered(req.old), delivered(successor(req.old, req.new)))
	if err != nil {
		return wire.Reply{"queues": true, "failure": err.Error()}, nil
	}
	return wire.Reply{"queues": hint != fwk.QueueSkip}, nil
}
