// These tests give a plugin invariants of the user's own.

package schedcheck

import (
	"errors"
	"testing"
)

func TestAnInvariantTellsALedgerFromOneThatFreesTooEarly(t *testing.T) {
	oneSeat := Always("one-seat", func(c Cluster) error {
		switch len(c.Pods) + len(c.AssumedPods) {
		case 0:
			return ErrNoPremise
		case 1:
			return nil
		}
		return errors.New("two pods have the seat")
	})
	options := []Option{fewDelays, oneSeat, Changes(0), Flags("--property", "invariant")}
	t.Run("correct", func(t *testing.T) {
		check(t, seatWith(""), twoPods, options...).expect(t, "holds")
	})
	t.Run("faulty", func(t *testing.T) {
		r := check(t, seatWith("frees-at-post-bind"), twoPods, options...)
		expectText(t, r.finding(t, "invariant:one-seat").text(""), "two pods have the seat")
	})
}

func TestAnInvariantCanReadThePluginWhenTheSchedulerIsIdle(t *testing.T) {
	noLeak := WhenIdle("no-leak", func(c Cluster) error {
		if len(c.Nodes) == 0 {
			return ErrNoPremise
		}
		if len(c.Plugin.(*seat).holders) > len(c.Pods) {
			return errors.New("a seat is held for a pod that is not bound")
		}
		return nil
	})
	options := []Option{noLeak, Exclude("Pod", "metadata.annotations"), Flags("--property", "invariant")}
	t.Run("correct", func(t *testing.T) {
		check(t, seatWith(""), []string{node, pod}, options...).expect(t, "holds")
	})
	t.Run("faulty", func(t *testing.T) {
		check(t, seatWith("leaks"), []string{node, pod}, options...).finding(t, "invariant:no-leak")
	})
}

func TestAnInvariantWithoutAPremiseIsInconclusive(t *testing.T) {
	never := Always("never", func(Cluster) error { return ErrNoPremise })
	r := check(t, seatWith(""), []string{node, pod}, never, Changes(0), Flags("--property", "invariant"))
	r.expect(t, "inconclusive")
	expectText(t, r.Caveats[0], "'never' was not exercised")
}
