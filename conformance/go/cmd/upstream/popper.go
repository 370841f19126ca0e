package main

import (
	"reflect"
	"sync"
	"sync/atomic"
	"testing/synctest"

	"k8s.io/kubernetes/pkg/scheduler/backend/queue"
)

// A popper stands in for a call of Pop that blocks on an empty queue. The harness's own Pop never
// blocks, so without this it would find a pod that the queue has added without a broadcast, while a
// real scheduler would sleep on.
type popper struct {
	cond    *sync.Cond
	blocked atomic.Bool
}

func newPopper(q *queue.PriorityQueue) *popper {
	cond := reflect.ValueOf(q).Elem().FieldByName("activeQ").Elem().Elem().FieldByName("cond")
	return &popper{cond: reflect.NewAt(cond.Type(), cond.Addr().UnsafePointer()).Interface().(*sync.Cond)}
}

// block waits, in the background, for the queue's next broadcast.
func (p *popper) block() {
	p.blocked.Store(true)
	go func() {
		p.cond.L.Lock()
		defer p.cond.L.Unlock()
		p.cond.Wait()
		p.blocked.Store(false)
	}()
	synctest.Wait()
}

func (p *popper) isBlocked() bool {
	synctest.Wait()
	return p.blocked.Load()
}
