# How kube-scheduler 1.36 differs from its parent. README.md in this folder has the format.
version: 1.36.8
parent: "1.35"
confirmed: true

features:
  FailureFromLister: present
  AddOverwritesUnschedulable: present
  FailureSparesLastVictim: present
  PreBindCancellation: present
  ParallelPreBind: present
  DeclaredFeatureEvents: present
  DeviceClassResources: present

defects:
  B12: fixed
  B14: fixed
  B33: fixed
  B41: fixed
  B46b: fixed
  B54b: fixed
  B68: fixed

apiServer:
  resizesAnyPod: present

newPodFields:
  - status.resources
  - status.allocatedResources

defaultPlugins:
  - SchedulingGates
  - PrioritySort
  - NodeUnschedulable
  - NodeName
  - TaintToleration
  - NodeAffinity
  - NodePorts
  - NodeResourcesFit
  - VolumeRestrictions
  - NodeVolumeLimits
  - VolumeBinding
  - VolumeZone
  - PodTopologySpread
  - InterPodAffinity
  - DynamicResources
  - DefaultPreemption
  - NodeResourcesBalancedAllocation
  - ImageLocality
  - DefaultBinder
  - NodeDeclaredFeatures

patches:
  4:
    features: {FlushRestartsClock: present}
    defects: {B25: fixed}
  6:
    defects: {B70: fixed}
  7:
    defects: {B67: fixed}
