package fingerprint

import (
	"container/list"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/tools/cache"
)

type state struct {
	mutex   sync.Mutex
	self    *state
	counts  map[string]int
	shared  sync.Map
	pointer atomic.Pointer[string]
	amount  resource.Quantity
	order   list.List
	store   cache.Store
	since   time.Time
	expires int64
}

func newState() *state {
	s := &state{amount: resource.MustParse("1000m"), store: cache.NewStore(func(one any) (string, error) { return one.(string), nil })}
	s.self = s
	return s
}

func sumOf(s *state) Sum { return new(Hasher).Of(s) }

func TestEachChangeToAFieldChangesTheSumAndRepeatingItGivesTheSame(t *testing.T) {
	seen := map[Sum]bool{sumOf(newState()): true}
	for i, change := range []func(*state){
		func(s *state) { s.counts = map[string]int{"a": 1, "b": 2, "c": 3} },
		func(s *state) { s.counts = map[string]int{"a": 2, "b": 1, "c": 3} },
		func(s *state) { s.shared.Store("a", 1) },
		func(s *state) { s.shared.Store("a", 2) },
		func(s *state) { s.pointer.Store(new("a")) },
		func(s *state) { s.pointer.Store(new("b")) },
		func(s *state) { s.amount.Add(s.amount) },
		func(s *state) { s.order.PushBack(1); s.order.PushBack(2) },
		func(s *state) { s.order.PushBack(2); s.order.PushBack(1) },
		func(s *state) { _ = s.store.Add("a") },
	} {
		one, other := newState(), newState()
		change(one)
		change(other)
		if seen[sumOf(one)] || sumOf(one) != sumOf(other) {
			t.Errorf("change %d", i)
		}
		seen[sumOf(one)] = true
	}
}

func TestLocksEmptyMapsAndIgnoredFieldsMakeNoDifference(t *testing.T) {
	s := newState()
	s.mutex.Lock()
	s.counts = map[string]int{}
	_ = s.amount.String()
	if sumOf(s) != sumOf(newState()) {
		t.Error("the sums differ")
	}
	s.counts["calls"]++
	ignored := map[Field]bool{"fingerprint.state.counts": true}
	if (&Hasher{Ignored: ignored}).Of(s) != (&Hasher{Ignored: ignored}).Of(newState()) {
		t.Error("an ignored field counts")
	}
}

func TestATimeCountsByItsDistanceFromNow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stamped := func() *state {
			s := newState()
			s.since, s.expires = time.Now(), time.Now().Add(time.Minute).UnixNano()
			return s
		}
		old := stamped()
		fresh := sumOf(old)
		time.Sleep(time.Second)
		if sumOf(old) == fresh || sumOf(stamped()) != fresh {
			t.Error("the sum does not follow the clock")
		}
		time.Sleep(2 * Horizon)
		expired := sumOf(old)
		if time.Sleep(time.Hour); sumOf(old) != expired {
			t.Error("times beyond the horizon differ")
		}
	})
}
