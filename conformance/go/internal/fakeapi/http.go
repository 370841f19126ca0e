package fakeapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/endpoints/request"
)

var paths = request.RequestInfoFactory{
	APIPrefixes:          sets.NewString("api", "apis"),
	GrouplessAPIPrefixes: sets.NewString("api"),
}

// RoundTrip implements http.RoundTripper, so that a client calls the server directly.
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	response := &http.Response{
		StatusCode: http.StatusOK,
		Header:     http.Header{"Content-Type": {"application/json"}},
		Request:    r,
	}
	body, err := s.answer(r)
	if err != nil {
		failure := apierrors.NewInternalError(err)
		errors.As(err, &failure)
		status := failure.Status()
		status.APIVersion, status.Kind = "v1", "Status"
		response.StatusCode, body = int(status.Code), status
	}
	if stream, ok := body.(*watcher); ok {
		response.Body = stream
		return response, nil
	}
	text, err := json.Marshal(body)
	response.Body = io.NopCloser(bytes.NewReader(text))
	return response, err
}

func (s *Server) answer(r *http.Request) (any, error) {
	what, err := paths.NewRequestInfo(r)
	if err != nil {
		return nil, err
	}
	if !what.IsResourceRequest {
		return s.discover(strings.Trim(what.Path, "/"))
	}
	resource := schema.GroupVersionResource{Group: what.APIGroup, Version: what.APIVersion, Resource: what.Resource}
	kind := builtInKinds()[resource]
	for _, own := range s.Kinds {
		if own.Resource() == resource {
			kind = own
		}
	}
	if r.Method != http.MethodGet {
		var body []byte
		if r.Body != nil {
			body, err = io.ReadAll(r.Body)
		}
		if err != nil {
			return nil, err
		}
		if s.OnWrite == nil {
			return nil, apierrors.NewMethodNotSupported(resource.GroupResource(), what.Verb)
		}
		return s.OnWrite(Write{what, kind.Kind, r.Header.Get("Content-Type"), body})
	}
	if s.OnRead != nil {
		s.OnRead(kind.Kind, what)
	}
	objects := s.All
	if s.Current != nil && what.Verb != "watch" {
		objects = s.Current
	}
	if kind.Kind != "" && what.Verb != "get" {
		return s.list(r, kind, what, objects())
	}
	for _, object := range objects() {
		if Key(object) == (Write{RequestInfo: what, Kind: kind.Kind}).Key() {
			return object, nil
		}
	}
	return nil, apierrors.NewNotFound(resource.GroupResource(), what.Name)
}

// list answers a list or a watch request. It keeps no history of versions: objects change only
// while clients are idle, so no event can fall between a list and its watch.
func (s *Server) list(r *http.Request, kind Kind, what *request.RequestInfo, objects []Object) (any, error) {
	query := r.URL.Query()
	byLabels, labelErr := labels.Parse(query.Get("labelSelector"))
	byFields, fieldErr := fields.ParseSelector(query.Get("fieldSelector"))
	if err := errors.Join(labelErr, fieldErr); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	selects := func(object Object) bool {
		if object == nil || KindOf(object) != kind.Kind ||
			(what.Namespace != "" && what.Namespace != object.GetNamespace()) {
			return false
		}
		values := fields.Set{}
		for _, term := range byFields.Requirements() {
			values[term.Field], _, _ = unstructured.NestedString(Content(object), strings.Split(term.Field, ".")...)
		}
		return byLabels.Matches(labels.Set(object.GetLabels())) && byFields.Matches(values)
	}
	items := slices.DeleteFunc(objects, func(object Object) bool { return !selects(object) })
	header := &unstructured.Unstructured{}
	header.SetAPIVersion(kind.APIVersion)
	header.SetResourceVersion("1")
	if what.Verb == "list" {
		header.SetKind(kind.Kind + "List")
		header.Object["items"] = items
		return header.Object, nil
	}

	w := &watcher{selects: selects, events: make(chan []byte, len(items)+watchBuffer)}
	w.ctx, w.cancel = context.WithCancel(r.Context())
	streamsList := query.Get("sendInitialEvents") == "true"
	if from := query.Get("resourceVersion"); streamsList || from == "" || from == "0" {
		for _, item := range items {
			w.send(watch.Added, item)
		}
	}
	if streamsList {
		header.SetKind(kind.Kind)
		header.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		w.send(watch.Bookmark, header)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.watchers = append(s.watchers, w)
	return w, nil
}

func (s *Server) discover(path string) (any, error) {
	groups := &metav1.APIGroupList{}
	resources := &metav1.APIResourceList{}
	for _, kind := range s.Kinds {
		resource := kind.Resource()
		if path == "api/"+kind.APIVersion || path == "apis/"+kind.APIVersion {
			resources.GroupVersion = kind.APIVersion
			resources.APIResources = append(resources.APIResources, metav1.APIResource{
				Name: resource.Resource, SingularName: strings.ToLower(kind.Kind), Kind: kind.Kind,
				Namespaced: kind.Namespaced, Verbs: []string{"create", "delete", "get", "list", "patch", "update", "watch"},
			})
		}
		if resource.Group == "" {
			continue
		}
		version := metav1.GroupVersionForDiscovery{GroupVersion: kind.APIVersion, Version: resource.Version}
		at := slices.IndexFunc(groups.Groups, func(g metav1.APIGroup) bool { return g.Name == resource.Group })
		if at < 0 {
			at = len(groups.Groups)
			groups.Groups = append(groups.Groups, metav1.APIGroup{Name: resource.Group, PreferredVersion: version})
		}
		if group := &groups.Groups[at]; !slices.Contains(group.Versions, version) {
			group.Versions = append(group.Versions, version)
		}
	}
	switch {
	case path == "api":
		return &metav1.APIVersions{Versions: []string{"v1"}}, nil
	case path == "apis":
		return groups, nil
	case resources.GroupVersion != "":
		return resources, nil
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{}, path)
}

// A watcher that falls this many events behind is disconnected, as a real server would do.
const watchBuffer = 4096

// A watcher is the body of the response to a watch.
type watcher struct {
	selects func(Object) bool
	ctx     context.Context
	cancel  context.CancelFunc
	events  chan []byte
	unread  []byte
}

func (w *watcher) send(what watch.EventType, object Object) {
	text, err := json.Marshal(map[string]any{"type": what, "object": object})
	utilruntime.Must(err)
	select {
	case w.events <- append(text, '\n'):
	default:
		w.cancel()
	}
}

func (w *watcher) Read(into []byte) (int, error) {
	if len(w.unread) == 0 {
		select {
		case w.unread = <-w.events:
		case <-w.ctx.Done():
			return 0, io.EOF
		}
	}
	count := copy(into, w.unread)
	w.unread = w.unread[count:]
	return count, nil
}

func (w *watcher) Close() error {
	w.cancel()
	return nil
}
