package reservation

import (
	"testing"

	"schedcheck"
)

var samples = schedcheck.Samples("testdata/samples.yaml")

// Without Known, this test fails.
func TestTheWakeupCanOvertakeTheCache(t *testing.T) {
	schedcheck.Run(t, Name, New, samples, schedcheck.Known("no-lost-wakeup:Reservation_added:no_such_reservation"))
}

func TestActivatingFromTheHandlerFixesTheRace(t *testing.T) {
	schedcheck.Run(t, Name, NewMended, samples)
}
