// Package wire is the adapter's side of schedcheck's protocol. Each request is one line of JSON,
// and gets one line in reply with the same id.
package wire

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// Protocol is the version that this module speaks.
const Protocol = 1

// A Request is one JSON object. Its keys determine its type.
type Request map[string]json.RawMessage

// A Reply is one JSON object. Serve adds its id.
type Reply map[string]any

// Has reports whether the request has the key.
func (r Request) Has(key string) bool {
	_, ok := r[key]
	return ok
}

// Text returns the string under the key, or "" if there is none.
func (r Request) Text(key string) (text string) {
	_ = json.Unmarshal(r[key], &text)
	return text
}

// Read decodes each key that the request has into its destination.
func (r Request) Read(into map[string]any) error {
	for key, destination := range into {
		if !r.Has(key) {
			continue
		}
		if err := json.Unmarshal(r[key], destination); err != nil {
			return err
		}
	}
	return nil
}

// Serve answers requests until the input ends.
func Serve(in io.Reader, out io.Writer, answer func(Request) (Reply, error)) error {
	decoder, encoder := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var request Request
		if err := decoder.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		reply, err := answer(request)
		if err != nil {
			reply = Reply{"error": err.Error()}
		} else if reply == nil {
			reply = Reply{}
		}
		reply["id"] = request["id"]
		if err := encoder.Encode(reply); err != nil {
			return err
		}
	}
}

// Name returns the name by which the protocol refers to an object.
func Name(kind, namespace, name string) string {
	if namespace == "default" || namespace == "" {
		return kind + "/" + name
	}
	return kind + "/" + namespace + "/" + name
}

// PodName returns that of a pod.
func PodName(namespace, name string) string { return Name("Pod", namespace, name) }

// ParseName parses "Kind/name" or "Kind/namespace/name". The first form has an empty namespace.
func ParseName(reference string) (kind string, name types.NamespacedName) {
	kind, name.Name, _ = strings.Cut(reference, "/")
	if namespace, rest, ok := strings.Cut(name.Name, "/"); ok {
		name = types.NamespacedName{Namespace: namespace, Name: rest}
	}
	return kind, name
}
