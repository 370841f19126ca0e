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

// A diary activates, on each new node, every labelled pod that it has ever been asked about.
type diary struct{ pods map[string]*v1.Pod }

func (*diary) Name() string { return "Diary" }

func (d *diary) PreEnqueue(_ context.Context, pod *v1.Pod) *fwk.Status {
	if len(pod.Labels) > 0 {
		d.pods[pod.Name] = pod
	}
	return nil
}

// newDiary opens a watch, so that its instance is kept between questions.
func newDiary(ctx context.Context, _ runtime.Object, handle fwk.Handle) (fwk.Plugin, error) {
	d := &diary{pods: map[string]*v1.Pod{}}
	if _, err := handle.ClientSet().CoreV1().Nodes().Watch(ctx, metav1.ListOptions{}); err != nil {
		return nil, err
	}
	_, err := handle.SharedInformerFactory().Core().V1().Nodes().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(any) { handle.Activate(klog.Background(), d.pods) },
	})
	return d, err
}

func TestAPodThatIsRememberedFromAnotherQuestionIsNotActivated(t *testing.T) {
	c, err := configure("Diary", Plugin{Factory: newDiary}, nil, nil)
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
		reply, err := c.ask(question{what: "heard", pod: pod, earlier: &cluster{}, now: cluster{heard: []fakeapi.Object{node}}})
		if got, _ := reply["activated"].([]string); err != nil || !slices.Equal(got, one.want) {
			t.Errorf("with labels %v: got %q and %v, want %q", one.labels, got, err, one.want)
		}
	}
}
