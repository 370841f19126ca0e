package host

import (
	"context"
	"slices"
	"testing"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	fwk "k8s.io/kube-scheduler/framework"

	"schedcheck/internal/fakeapi"
)

// On each new node, a rememberingPlugin activates every labelled pod that it has ever been called
// for.
type rememberingPlugin struct{ pods map[string]*v1.Pod }

func (*rememberingPlugin) Name() string { return "Remembering" }

func (d *rememberingPlugin) PreEnqueue(_ context.Context, pod *v1.Pod) *fwk.Status {
	if len(pod.Labels) > 0 {
		d.pods[pod.Name] = pod
	}
	return nil
}

// newRememberingPlugin opens a watch, so that the host reuses its instance between requests.
func newRememberingPlugin(ctx context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	d := &rememberingPlugin{pods: map[string]*v1.Pod{}}
	if _, err := handle.ClientSet().CoreV1().Nodes().Watch(ctx, metav1.ListOptions{}); err != nil {
		return nil, err
	}
	_, err := handle.SharedInformerFactory().Core().V1().Nodes().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { handle.Activate(klog.Background(), d.pods) },
	})
	return d, err
}

func TestAPodThatIsRememberedFromAnotherRequestIsNotActivated(t *testing.T) {
	p, err := loadPlugin("Remembering", Plugin{Factory: newRememberingPlugin}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	node, err := fakeapi.Decode([]byte(`{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "worker"}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, one := range []struct {
		labels map[string]string
		want   []string
	}{{map[string]string{"a": "b"}, []string{"Pod/job"}}, {nil, nil}} {
		pod := &v1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "job", Labels: one.labels}}
		reply, err := p.ask(askRequest{what: "heard", pod: pod, earlier: &cluster{}, now: cluster{delivered: []fakeapi.Object{node}}})
		if got, _ := reply["activated"].([]string); err != nil || !slices.Equal(got, one.want) {
			t.Errorf("with labels %v: got %q and %v, want %q", one.labels, got, err, one.want)
		}
	}
}
