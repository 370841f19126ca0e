// Package wire is an adapter's end of schedcheck's protocol: one JSON object a line, each answered
// by one with the same id.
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

// A Request is known by the keys that it has.
type Request map[string]json.RawMessage

// A Reply gets its id from Serve.
type Reply map[string]any

// Has reports whether the request has the key.
func (r Request) Has(key string) bool {
	_, ok := r[key]
	return ok
}

// Text is the string under the key, or empty.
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

// PodName is how the protocol refers to a pod.
func PodName(namespace, name string) string {
	if namespace == "default" {
		return "Pod/" + name
	}
	return "Pod/" + namespace + "/" + name
}

// ParseName reads "Kind/name" or "Kind/namespace/name". The namespace is empty in the first.
func ParseName(reference string) (kind string, name types.NamespacedName) {
	kind, name.Name, _ = strings.Cut(reference, "/")
	if namespace, rest, ok := strings.Cut(name.Name, "/"); ok {
		name = types.NamespacedName{Namespace: namespace, Name: rest}
	}
	return kind, name
}
