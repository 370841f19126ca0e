// Package kube is the twin of the package of this name for later releases, for Kubernetes 1.34.
package kube

import (
	"k8s.io/client-go/informers"
	"k8s.io/kubernetes/pkg/scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/parallelize"
)

// These types moved to k8s.io/kube-scheduler in 1.35.
type (
	APICacher            = framework.APICacher
	BindPlugin           = framework.BindPlugin
	DeviceClassLister    = framework.DeviceClassLister
	EnqueueExtensions    = framework.EnqueueExtensions
	FilterPlugin         = framework.FilterPlugin
	Handle               = framework.Handle
	NodeInfoLister       = framework.NodeInfoLister
	NodeToStatusReader   = framework.NodeToStatusReader
	PermitPlugin         = framework.PermitPlugin
	Plugin               = framework.Plugin
	PostBindPlugin       = framework.PostBindPlugin
	PostFilterPlugin     = framework.PostFilterPlugin
	PostFilterResult     = framework.PostFilterResult
	PreBindPlugin        = framework.PreBindPlugin
	PreEnqueuePlugin     = framework.PreEnqueuePlugin
	PreFilterExtensions  = framework.PreFilterExtensions
	PreFilterPlugin      = framework.PreFilterPlugin
	PreFilterResult      = framework.PreFilterResult
	QueueSortPlugin      = framework.QueueSortPlugin
	ReservePlugin        = framework.ReservePlugin
	ResourceClaimTracker = framework.ResourceClaimTracker
	ResourceSliceLister  = framework.ResourceSliceLister
	SharedDRAManager     = framework.SharedDRAManager
	SharedLister         = framework.SharedLister
	StorageInfoLister    = framework.StorageInfoLister
	WaitingPod           = framework.WaitingPod
)

// ModeOverride is the mode of a PostFilter's result that replaces the pod's nomination.
const ModeOverride = framework.ModeOverride

// A BaseHandle overrides those methods of a handle whose signatures depend on the release.
type BaseHandle struct {
	Handle
	Informers informers.SharedInformerFactory
}

func (BaseHandle) Parallelizer() parallelize.Parallelizer { return parallelize.NewParallelizer(1) }
