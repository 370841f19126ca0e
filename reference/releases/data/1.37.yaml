# How kube-scheduler 1.37 differs from its parent. README.md in this folder has the format.
version: 1.37.3
parent: "1.36"
confirmed: true

features:
  TaintFallback: absent
  InMemoryVictimActivates: present
  FlushRestartsClock: present
  SameNameCoexists: present
  ScaleUpEvents: present
  MissingDriverCheck: present

defects:
  B13: fixed
  B25: fixed
  B65: fixed
  B66: fixed
  B69: fixed
  B70: fixed
  B73: fixed
  B74: fixed
  B75: present
  N42: present

apiServer:
  completesPodLevelResources: present

# NodeName has moved ahead of NodeUnschedulable.
defaultPlugins:
  - SchedulingGates
  - PrioritySort
  - NodeName
  - NodeUnschedulable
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
  3:
    defects: {B67: fixed}
