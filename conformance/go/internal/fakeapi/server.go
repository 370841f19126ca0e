package fakeapi

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
)

// A Server stores objects and serves reads and watches of them. It passes writes to OnWrite.
type Server struct {
	// Kinds lists the kinds that discovery shows. Built-in kinds are served in any case.
	Kinds []Kind
	// OnRead is called for each get, list and watch. `kind` is empty if the server does not have
	// it.
	OnRead func(kind string, what *request.RequestInfo)
	// OnWrite handles every request but a GET, and returns the body of the response.
	OnWrite func(Write) (any, error)
	// If Current is set, it supplies the objects for get and list. The stored ones then serve only
	// watches.
	Current func() []Object

	mutex    sync.Mutex
	objects  map[string]Object
	watchers []*watcher
}

// Config returns the configuration for clients of this server.
func (s *Server) Config() *rest.Config {
	return &rest.Config{
		Host:          "http://schedcheck.invalid",
		Transport:     s,
		QPS:           -1,
		ContentConfig: rest.ContentConfig{ContentType: "application/json"},
	}
}

// Get returns the object with this key, or nil. The caller must not modify it.
func (s *Server) Get(key string) Object {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.objects[key]
}

// All returns every object, sorted by key.
func (s *Server) All() []Object {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var all []Object
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		all = append(all, s.objects[key])
	}
	return all
}

// Clear drops all objects and watchers.
func (s *Server) Clear() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.objects, s.watchers = nil, nil
}

// Set stores the object under the key, or deletes the key if the object is nil. It notifies the
// watchers.
func (s *Server) Set(key string, after Object) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	before := s.objects[key]
	if s.objects == nil {
		s.objects = map[string]Object{}
	}
	if s.objects[key] = after; after == nil {
		delete(s.objects, key)
	}
	s.watchers = slices.DeleteFunc(s.watchers, func(w *watcher) bool { return w.ctx.Err() != nil })
	for _, w := range s.watchers {
		switch was, is := w.selects(before), w.selects(after); {
		case was && is:
			w.send(watch.Modified, after)
		case is:
			w.send(watch.Added, after)
		case was:
			w.send(watch.Deleted, before)
		}
	}
}
