// This file has the wrappers through which plugins see the cluster of the current request. They note
// which parts of it are read, so that schedcheck can reuse an answer where only the others differ.

package host

import (
	"slices"
	"strings"

	v1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
	fwk "k8s.io/kube-scheduler/framework"
	schedulercache "k8s.io/kubernetes/pkg/scheduler/backend/cache"

	"schedcheck/internal/fakeapi"
	"schedcheck/internal/kube"
)

// The parts of a cluster, by their names in the protocol.
const (
	snapshot  = "snapshot"
	listers   = "listed"
	apiServer = "stored"
)

// read notes that a part of the cluster is being read, and returns the cluster.
func (in *instance) read(part string) cluster {
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	in.reads.Insert(part)
	return in.view
}

// show makes the cluster the one that the plugins see.
func (in *instance) show(c cluster) {
	in.callMutex.Lock()
	defer in.callMutex.Unlock()
	if !slices.Equal(c.nodes, in.view.nodes) || !slices.Equal(c.pods, in.view.pods) {
		*in.snapshot = *schedulercache.NewSnapshot(copies(c.pods), copies(c.nodes))
	}
	in.view = c
}

func copies[T fakeapi.Object](objects []T) (all []T) {
	for _, object := range objects {
		all = append(all, fakeapi.Copy(object))
	}
	return all
}

func (c cluster) withPods(pods []*v1.Pod) cluster {
	c.pods = pods
	return c
}

type sharedLister struct {
	kube.SharedLister
	instance *instance
}

func (l sharedLister) NodeInfos() kube.NodeInfoLister {
	l.instance.read(snapshot)
	return nodeLister{l.SharedLister.NodeInfos(), l.instance}
}

func (l sharedLister) StorageInfos() kube.StorageInfoLister {
	l.instance.read(snapshot)
	return l.SharedLister.StorageInfos()
}

type nodeLister struct {
	kube.NodeInfoLister
	instance *instance
}

func (l nodeLister) List() ([]fwk.NodeInfo, error) {
	l.instance.read(snapshot)
	return l.NodeInfoLister.List()
}

func (l nodeLister) Get(name string) (fwk.NodeInfo, error) {
	l.instance.read(snapshot)
	return l.NodeInfoLister.Get(name)
}

// An indexer is that of a stub informer. It is filled only when it is read.
type indexer struct {
	cache.Indexer
	upToDate func() cache.Indexer
}

func (i indexer) List() []any                            { return sorted(i.upToDate().List()) }
func (i indexer) ListKeys() []string                     { return i.upToDate().ListKeys() }
func (i indexer) Get(object any) (any, bool, error)      { return i.upToDate().Get(object) }
func (i indexer) GetByKey(key string) (any, bool, error) { return i.upToDate().GetByKey(key) }

func (i indexer) Index(name string, object any) ([]any, error) {
	objects, err := i.upToDate().Index(name, object)
	return sorted(objects), err
}

func (i indexer) ByIndex(name, value string) ([]any, error) {
	objects, err := i.upToDate().ByIndex(name, value)
	return sorted(objects), err
}

func (i indexer) IndexKeys(name, value string) ([]string, error) {
	return i.upToDate().IndexKeys(name, value)
}

func (i indexer) ListIndexFuncValues(name string) []string {
	return i.upToDate().ListIndexFuncValues(name)
}

// sorted orders objects by name, so that the same calls always leave the same state.
func sorted(objects []any) []any {
	slices.SortFunc(objects, func(a, b any) int {
		first, _ := cache.MetaNamespaceKeyFunc(a)
		second, _ := cache.MetaNamespaceKeyFunc(b)
		return strings.Compare(first, second)
	})
	return objects
}
