package fingerprint

import (
	"reflect"
	"regexp"
	"strings"
	"sync"
)

// infrastructure matches the struct types that hold nothing by which a plugin decides, apart from
// what the search gives it. ownStore matches the exceptions: the parts of a cache.Store or a
// lister, which a plugin may fill itself.
var (
	infrastructure = regexp.MustCompile(`^(` + strings.Join([]string{
		`(context|crypto|log|math/rand|net|os|reflect|regexp|testing|text/template)[./]`,
		`sync\.(Mutex|RWMutex|WaitGroup|Cond|Pool)$`,
		`time\.(Timer|Ticker|Location)$`,
		`k8s\.io/(klog|component-base|client-go|utils/clock)[./]`,
		`k8s\.io/apimachinery/pkg/(runtime\.Scheme$|runtime/serializer|api/meta\.)`,
		`k8s\.io/kubernetes/pkg/scheduler/(backend|metrics|framework/(runtime|preemption|parallelize))`,
		`sigs\.k8s\.io/controller-runtime`,
		`github\.com/(go-logr|prometheus|google/cel-go)/`,
		`go\.(uber\.org/zap|opentelemetry\.io)`,
		`google\.golang\.org/grpc`,
		`schedcheck/internal/(host|kube|fakeapi)\.`,
	}, "|") + `)`)
	ownStore = regexp.MustCompile(`^k8s\.io/client-go/(listers|tools/cache\.(cache|threadSafeMap|ExpirationCache|TimestampedEntry)$)`)
)

type layout struct {
	isInfrastructure bool
	fields           []structField
}

type structField struct {
	name   Field
	goType reflect.Type
	offset uintptr
}

var layouts sync.Map

func layoutOf(goType reflect.Type) *layout {
	if known, ok := layouts.Load(goType); ok {
		return known.(*layout)
	}
	name := goType.PkgPath() + "." + goType.Name()
	result := &layout{isInfrastructure: infrastructure.MatchString(name) && !ownStore.MatchString(name)}
	for field := range goType.Fields() {
		one := structField{Field(goType.String() + "." + field.Name), field.Type, field.Offset}
		// An atomic number counts as the field that holds it.
		if goType.PkgPath() == "sync/atomic" {
			one.name = ""
		}
		// An atomic.Pointer[T] holds an unsafe.Pointer, and names *T in its first field.
		if strings.HasPrefix(name, "sync/atomic.Pointer[") && field.Type.Kind() == reflect.UnsafePointer {
			one.goType = goType.Field(0).Type.Elem()
		}
		if field.Name != "_" {
			result.fields = append(result.fields, one)
		}
	}
	layouts.Store(goType, result)
	return result
}
