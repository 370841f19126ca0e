package host

import (
	resourceapi "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	resourceinformers "k8s.io/client-go/informers/resource/v1"
	"k8s.io/dynamic-resource-allocation/structured"

	"schedcheck/internal/kube"
)

// SharedDRAManager shows the claims, slices and classes of the current request. No allocation is
// ever in flight. The manager of the idle scheduler serves the remaining methods.
func (h *Handle) SharedDRAManager() kube.SharedDRAManager {
	return draManager{h.BaseHandle.SharedDRAManager(), h.instance.factory.Resource().V1()}
}

type draManager struct {
	kube.SharedDRAManager
	informers resourceinformers.Interface
}

func (m draManager) ResourceClaims() kube.ResourceClaimTracker {
	return claimTracker{m.SharedDRAManager.ResourceClaims(), m.informers}
}

func (m draManager) ResourceSlices() kube.ResourceSliceLister { return sliceLister{m.informers} }

func (m draManager) DeviceClasses() kube.DeviceClassLister { return classLister{m.informers} }

type sliceLister struct{ informers resourceinformers.Interface }

func (l sliceLister) ListWithDeviceTaintRules() ([]*resourceapi.ResourceSlice, error) {
	return l.informers.ResourceSlices().Lister().List(labels.Everything())
}

type classLister struct{ informers resourceinformers.Interface }

func (l classLister) List() ([]*resourceapi.DeviceClass, error) {
	return l.informers.DeviceClasses().Lister().List(labels.Everything())
}

func (l classLister) Get(name string) (*resourceapi.DeviceClass, error) {
	return l.informers.DeviceClasses().Lister().Get(name)
}

type claimTracker struct {
	kube.ResourceClaimTracker
	informers resourceinformers.Interface
}

func (t claimTracker) List() ([]*resourceapi.ResourceClaim, error) {
	return t.informers.ResourceClaims().Lister().List(labels.Everything())
}

func (t claimTracker) Get(namespace, name string) (*resourceapi.ResourceClaim, error) {
	return t.informers.ResourceClaims().Lister().ResourceClaims(namespace).Get(name)
}

func (t claimTracker) ListAllAllocatedDevices() (sets.Set[structured.DeviceID], error) {
	claims, err := t.List()
	devices := sets.New[structured.DeviceID]()
	for _, claim := range claims {
		if claim.Status.Allocation == nil {
			continue
		}
		for _, result := range claim.Status.Allocation.Devices.Results {
			if result.AdminAccess == nil || !*result.AdminAccess {
				devices.Insert(structured.MakeDeviceID(result.Driver, result.Pool, result.Device))
			}
		}
	}
	return devices, err
}

func (t claimTracker) GatherAllocatedState() (*structured.AllocatedState, error) {
	state, err := t.ResourceClaimTracker.GatherAllocatedState()
	if err == nil {
		state.AllocatedDevices, err = t.ListAllAllocatedDevices()
	}
	return state, err
}

func (claimTracker) SignalClaimPendingAllocation(types.UID, *resourceapi.ResourceClaim) error {
	return nil
}
