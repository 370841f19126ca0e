// This file serves the plugins' requests to the API server from the cluster of the current request,
// and turns their writes into effects.

package host

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	v1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/wire"
)

// A writeLog has the writes of one request.
type writeLog struct {
	// The write with the number failingWrite, counting from 1, is refused. failingBinding is "fails"
	// or "reply-lost" if that is to happen to a binding.
	failingWrite    int
	failingBinding  string
	hasRefusedWrite bool
	// writes counts all but the bindings.
	writes int
	// written has the latest version of each written object by its key, or nil if it is deleted.
	written map[string]fakeapi.Object
}

// storedObjects returns what the API server has.
func (in *instance) storedObjects() []fakeapi.Object {
	objects := in.read(apiServer).stored
	if objects == nil {
		objects = in.read(listers).listed
	}
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	objects = slices.DeleteFunc(slices.Clone(objects), func(object fakeapi.Object) bool {
		_, isWritten := in.written[fakeapi.Key(object)]
		return isWritten
	})
	for _, key := range slices.Sorted(maps.Keys(in.written)) {
		if in.written[key] != nil {
			objects = append(objects, in.written[key])
		}
	}
	return objects
}

var errInjected = apierrors.NewInternalError(errors.New("the search makes this call fail"))

// isRefused counts the write, and reports whether it is the one that has to fail.
func (in *instance) isRefused(write fakeapi.Write) (refused bool) {
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	if write.Subresource == "binding" {
		refused = in.failingBinding == "fails" && !in.hasRefusedWrite
	} else {
		in.writes++
		refused = in.writes == in.failingWrite
	}
	in.hasRefusedWrite = in.hasRefusedWrite || refused
	return refused
}

func (in *instance) write(write fakeapi.Write) (any, error) {
	if write.Kind == "Event" {
		return json.RawMessage(write.Body), nil
	}
	if !in.knows(write.Kind) || write.Verb == "deletecollection" {
		in.record(in.limitations, "it writes to "+write.Resource+", for which there is no CRD and no sample")
		return json.RawMessage(write.Body), nil
	}
	in.record(in.lists, write.Kind)
	if in.isRefused(write) {
		return nil, errInjected
	}
	var before fakeapi.Object
	for _, object := range in.storedObjects() {
		if fakeapi.Key(object) == write.Key() {
			before = object
		}
	}
	after, err := write.Apply(before)
	if err == nil {
		err = in.emitWrite(write, before, after)
	}
	if err != nil {
		return nil, err
	}
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	if in.written == nil {
		in.written = map[string]fakeapi.Object{}
	}
	if in.written[write.Key()] = after; write.Subresource == "binding" && in.failingBinding == "reply-lost" {
		in.hasRefusedWrite = true
		return nil, errInjected
	}
	if after == nil || write.Subresource == "binding" || write.Subresource == "eviction" {
		return metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusSuccess}, nil
	}
	return after, nil
}

func (in *instance) knows(kind string) bool {
	return slices.ContainsFunc(in.server.Kinds, func(one fakeapi.Kind) bool { return one.Kind == kind })
}

// conditionTimes matches the timestamps of conditions. They are all given one value, so that
// repeating a write changes nothing.
var conditionTimes = regexp.MustCompile(`("last(Transition|Probe|Update|Heartbeat)Time":)"200\d-[^"]*"`)

func manifestOf(object fakeapi.Object) ([]byte, error) {
	manifest, err := json.Marshal(object)
	return conditionTimes.ReplaceAll(manifest, []byte(`$1"2000-01-01T00:00:00Z"`)), err
}

// emitWrite reports the write as a step of a scenario, or as a binding.
func (in *instance) emitWrite(write fakeapi.Write, before, after fakeapi.Object) error {
	if before == nil {
		submitted := fakeapi.Copy(after)
		submitted.SetUID("")
		manifest, err := manifestOf(submitted)
		in.emit(wire.Reply{"write": wire.Reply{"create": json.RawMessage(manifest)}})
		return err
	}
	name := wire.Name(fakeapi.KindOf(before), before.GetNamespace(), before.GetName())
	switch {
	case after == nil:
		in.emit(wire.Reply{"write": wire.Reply{"delete": name}})
	case after.GetDeletionTimestamp() != nil && before.GetDeletionTimestamp() == nil:
		in.emit(wire.Reply{"write": wire.Reply{"terminate": name}})
	case write.Subresource == "binding":
		in.emit(wire.Reply{"bind": name, "node": after.(*v1.Pod).Spec.NodeName, "annotations": after.GetAnnotations()})
	default:
		old, oldErr := manifestOf(before)
		new, newErr := manifestOf(after)
		patch, err := jsonpatch.CreateMergePatch(old, new)
		if err = errors.Join(oldErr, newErr, err); err != nil || string(patch) == "{}" {
			return err
		}
		in.emit(wire.Reply{"write": wire.Reply{"patch": name, "merge": json.RawMessage(patch)}})
	}
	return nil
}
