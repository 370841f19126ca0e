package fakeapi

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
)

// A Server holds objects, and shows them to clients. What a client's write does is up to its owner.
type Server struct {
	// Kinds are those that discovery shows. Built-in kinds are served in any case.
	Kinds []Kind
	// OnRead hears of each get, list and watch. The kind is empty if the server does not have it.
	OnRead func(kind string, what *request.RequestInfo)
	// OnWrite returns the body of the response.
	OnWrite func(kind string, what *request.RequestInfo, body []byte) (any, error)

	mutex    sync.Mutex
	objects  map[string]Object
	watchers []*watcher
}

// Config is for clients of this server.
func (s *Server) Config() *rest.Config {
	return &rest.Config{
		Host:          "http://schedcheck.invalid",
		Transport:     s,
		QPS:           -1,
		ContentConfig: rest.ContentConfig{ContentType: "application/json"},
	}
}

// Get is nil if nothing is filed under the key. The caller may not change the object.
func (s *Server) Get(key string) Object {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.objects[key]
}

// All is every object, in the order of their keys.
func (s *Server) All() []Object {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var all []Object
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		all = append(all, s.objects[key])
	}
	return all
}

// Set files the object under the key or, if it is nil, removes what is there. Watchers hear of it.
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
