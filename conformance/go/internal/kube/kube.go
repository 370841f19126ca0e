// Package kube has all that the other packages need of the scheduling framework and that depends on
// the minor release of Kubernetes. This file is for 1.35 and later. Its twin for 1.34 is in
// modules/1.34, and use.sh chooses between them.
package kube

import (
	"context"

	"k8s.io/client-go/informers"
	"k8s.io/client-go/util/workqueue"
	framework "k8s.io/kube-scheduler/framework"
	"k8s.io/kubernetes/pkg/scheduler/framework/plugins/nodevolumelimits"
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

func (h BaseHandle) SharedCSIManager() framework.CSIManager {
	return nodevolumelimits.NewCSIManager(h.Informers.Storage().V1().CSINodes().Lister())
}

func (BaseHandle) Parallelizer() framework.Parallelizer { return inOrder{} }

// inOrder is a Parallelizer that works on the caller's goroutine, where a panic can be recovered.
type inOrder struct{}

func (inOrder) Until(ctx context.Context, pieces int, work workqueue.DoWorkPieceFunc, _ string) {
	for piece := 0; piece < pieces && ctx.Err() == nil; piece++ {
		work(piece)
	}
}
