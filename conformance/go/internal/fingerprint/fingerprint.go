// Package fingerprint tells whether two plugins are in the same state, by hashing all that can be
// reached from them. Addresses, the order of maps, locks, clients and loggers make no difference,
// and a time counts by its distance from now. The variables of a closure or a goroutine cannot be
// reached.
package fingerprint

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Horizon is how far the search looks into the future: to the flush of unschedulablePods. Times
// that are longer ago are all equal.
const Horizon = 5 * time.Minute

// maxBytes limits the encoding of one state.
const maxBytes = 4 << 20

// A Sum is equal for equal states.
type Sum [sha256.Size]byte

// A Field is a field of a struct type, such as "quota.Plugin.calls".
type Field string

// IsOwn is false for the fields of API objects, and for a value that is in no struct.
func (f Field) IsOwn() bool {
	return f != "" && !strings.HasPrefix(string(f), "v1.") && !strings.HasPrefix(string(f), "unstructured.")
}

// A Summary has a hash of some values, and the sum of their numbers and lengths.
type Summary struct{ Hash, Size uint64 }

// A Hasher computes one Sum. Its zero value is ready to use.
type Hasher struct {
	// Ignored fields are left out.
	Ignored map[Field]bool
	// Timeless makes all times of the fake clock equal.
	Timeless bool
	// If Fields is not nil, it gets a summary of each field's values, without the structs in them.
	Fields map[Field]Summary

	// Recent is the number of times that it has met which are within the Horizon of now.
	Recent int
	// TooLarge is set if the state could not be encoded whole.
	TooLarge bool

	out   []byte
	field Field
	// path has the pointers and maps that are being encoded, so that a cycle ends.
	path []unsafe.Pointer
}

// Of returns the Sum of the values.
func (h *Hasher) Of(values ...any) Sum {
	h.value(reflect.ValueOf(values))
	return sha256.Sum256(h.out)
}

var seed = maphash.MakeSeed()

func (h *Hasher) summarize(hash, size uint64) {
	earlier := h.Fields[h.field]
	h.Fields[h.field] = Summary{earlier.Hash + hash, earlier.Size + size}
}

func (h *Hasher) number(number uint64) {
	h.out = binary.AppendUvarint(h.out, number)
	if h.Fields != nil {
		h.summarize(maphash.Comparable(seed, number), number)
	}
}

func (h *Hasher) text(text string) {
	h.number(uint64(len(text)))
	h.out = append(h.out, text...)
	if h.Fields != nil {
		h.summarize(maphash.String(seed, text), 0)
	}
}

// epoch is where the clock of a synctest bubble starts.
var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// isOfFakeClock takes any time from a day before the epoch to a year after it for a reading of the
// fake clock.
func isOfFakeClock(when time.Time) bool {
	return when.After(epoch.AddDate(0, 0, -1)) && when.Before(epoch.AddDate(1, 0, 0))
}

func (h *Hasher) time(when time.Time) {
	if !isOfFakeClock(when) {
		h.number(uint64(when.UnixMilli()))
		return
	}
	distance := max(time.Until(when), -Horizon).Round(time.Second)
	if distance > -Horizon && distance <= Horizon {
		h.Recent++
	}
	if h.text("now"); !h.Timeless {
		h.number(uint64(distance))
	}
}

// integer takes a number for a time if it is one in seconds, milliseconds or nanoseconds.
func (h *Hasher) integer(number int64) {
	if number > 9e8 {
		for _, when := range []time.Time{time.Unix(number, 0), time.UnixMilli(number), time.Unix(0, number)} {
			if isOfFakeClock(when) {
				h.time(when)
				return
			}
		}
	}
	h.number(uint64(number))
}

func (h *Hasher) value(v reflect.Value) {
	if h.TooLarge = h.TooLarge || len(h.out) > maxBytes; h.TooLarge {
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool && v.Bool():
		h.number(1)
	case v.CanInt():
		h.integer(v.Int())
	case v.CanUint() && kind != reflect.Uintptr:
		h.number(v.Uint())
	case v.CanFloat():
		h.number(math.Float64bits(v.Float()))
	case kind == reflect.String:
		h.text(v.String())
	case kind == reflect.Func:
		h.number(uint64(v.Pointer()))
	case kind == reflect.Chan:
		h.number(uint64(v.Len()))
	case kind == reflect.Slice || kind == reflect.Array:
		h.number(uint64(v.Len()))
		for i := range v.Len() {
			h.value(v.Index(i))
		}
	case kind == reflect.Interface && !v.IsNil():
		h.text(v.Elem().Type().String())
		h.value(v.Elem())
	case (kind == reflect.Pointer || kind == reflect.Map) && !v.IsNil():
		h.reference(v)
	case kind == reflect.Struct:
		h.structure(v)
	default:
		h.number(0)
	}
}

func (h *Hasher) reference(v reflect.Value) {
	// A struct and its first field have one address, so only a struct or a map can close a cycle.
	mayCycle := v.Kind() == reflect.Map || v.Type().Elem().Kind() == reflect.Struct
	if at := slices.Index(h.path, v.UnsafePointer()); at >= 0 && mayCycle {
		h.text("cycle")
		h.number(uint64(len(h.path) - at))
		return
	}
	h.path = append(h.path, v.UnsafePointer())
	if v.Kind() == reflect.Map {
		h.entries(v.Seq2())
	} else {
		h.number(1)
		h.value(v.Elem())
	}
	h.path = h.path[:len(h.path)-1]
}

// entries encodes a map in the order of its encoded entries. An empty map equals a nil one.
func (h *Hasher) entries(all func(func(key, value reflect.Value) bool)) {
	start := len(h.out)
	var encoded [][]byte
	for key, value := range all {
		from := len(h.out)
		h.value(key)
		h.value(value)
		encoded = append(encoded, bytes.Clone(h.out[from:]))
	}
	slices.SortFunc(encoded, bytes.Compare)
	h.out = h.out[:start]
	h.number(uint64(len(encoded)))
	h.out = append(h.out, bytes.Join(encoded, nil)...)
}

func (h *Hasher) structure(v reflect.Value) {
	layout := layoutOf(v.Type())
	if layout.isInfrastructure {
		return
	}
	if !v.CanAddr() {
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		v = addressable
	}
	address := v.Addr().UnsafePointer()
	switch v.Type() {
	case reflect.TypeFor[time.Time]():
		h.time(*(*time.Time)(address))
	case reflect.TypeFor[resource.Quantity]():
		// String caches its result in the quantity, so it is called on a copy.
		h.text(new(*(*resource.Quantity)(address)).String())
	case reflect.TypeFor[sync.Map]():
		h.entries(func(yield func(key, value reflect.Value) bool) {
			(*sync.Map)(address).Range(func(key, value any) bool {
				return yield(reflect.ValueOf(&key).Elem(), reflect.ValueOf(&value).Elem())
			})
		})
	default:
		outer := h.field
		for _, field := range layout.fields {
			if h.field = cmp.Or(field.name, outer); !h.Ignored[h.field] {
				// NewAt gives access to a field that is not exported.
				h.value(reflect.NewAt(field.goType, unsafe.Add(address, field.offset)).Elem())
			}
		}
		h.field = outer
	}
}
