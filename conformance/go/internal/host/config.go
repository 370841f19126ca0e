package host

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"k8s.io/kubernetes/pkg/scheduler/apis/config"
	"k8s.io/kubernetes/pkg/scheduler/apis/config/scheme"
)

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
