# How the configuration of each release of kube-scheduler differs. fields.json is generated from the
# newest release, so this file has what older ones lack, and what only they have.
#
# A condition is a range of minor releases, an API version, or both. It holds with the
# default feature gates.
releases: [23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37]

# Newest first.
versions: {v1: 25.., v1beta3: ..28, v1beta2: ..27}

# The structs and the fields that only some releases or API versions have.
conditions:
  DynamicResourcesArgs: 34..
  DynamicResourcesArgs.bindingTimeout: 35..
  InterPodAffinityArgs.ignorePreferredTermsOfExistingPods: 27..
  KubeSchedulerConfiguration.delayCacheUntilActive: 28.. v1
  KubeSchedulerConfiguration.healthzBindAddress: v1beta2
  KubeSchedulerConfiguration.metricsBindAddress: v1beta2
  KubeSchedulerProfile.percentageOfNodesToScore: 26.. v1
  Plugins.placementGenerate: 36..
  Plugins.placementScore: 36..
  Plugins.podGroupPostFilter: 37..
  Plugins.preEnqueue: 26..
  TopologySpreadConstraint.matchLabelKeys: 25..
  TopologySpreadConstraint.minDomains: 24..
  TopologySpreadConstraint.nodeAffinityPolicy: 25..
  TopologySpreadConstraint.nodeTaintsPolicy: 25..

removedFields:
  KubeSchedulerConfiguration: {healthzBindAddress: string, metricsBindAddress: string}

resourceLocks:
  leases: ..
  configmapsleases: ..26
  endpointsleases: ..26
  configmaps: ..23
  endpoints: ..23

# The extension points of each in-tree plugin. `registered` is when the scheduler has the plugin,
# and `retired` is when it refuses the name at a single point and in pluginConfig.
plugins:
  AzureDiskLimits: &limits {registered: ..31, retired: 31.., preFilter: 28.., filter: ..}
  CinderLimits: *limits
  DefaultBinder: {registered: .., bind: ..}
  DefaultPreemption: {registered: .., preEnqueue: 32.., postFilter: .., podGroupPostFilter: 37..}
  DeferredPodScheduling: {registered: 37.., preFilter: .., filter: .., permit: ..}
  DynamicResources:
    registered: 26..
    preEnqueue: 28..
    preFilter: ..
    filter: ..
    postFilter: ..
    podGroupPostFilter: 37..
    preScore: ..31
    score: 35..
    reserve: ..
    preBind: 30..
    postBind: ..31
  EBSLimits: *limits
  GCEPDLimits: *limits
  GangScheduling: {registered: 35.., preEnqueue: .., permit: ..}
  ImageLocality: {registered: .., score: ..}
  InterPodAffinity: {registered: .., preFilter: .., filter: .., preScore: .., score: ..}
  NodeAffinity: {registered: .., preFilter: .., filter: .., preScore: .., score: ..}
  NodeDeclaredFeatures: {registered: 35.., preFilter: .., filter: ..}
  NodeName: {registered: .., preFilter: 37.., filter: ..}
  NodePorts: {registered: .., preFilter: .., filter: ..}
  NodeResourcesBalancedAllocation: {registered: .., preScore: 27.., score: ..}
  NodeResourcesFit:
    {registered: .., preFilter: .., filter: .., preScore: 27.., score: .., placementScore: 36..}
  NodeUnschedulable: {registered: .., preFilter: 37.., filter: ..}
  NodeVolumeLimits: {registered: .., preFilter: 28.., filter: ..}
  PodGroupPodsCount: {registered: 36.., placementScore: ..}
  PodTopologySpread: {registered: .., preFilter: .., filter: .., preScore: .., score: ..}
  PrioritySort: {registered: .., queueSort: ..}
  SchedulingGates: {registered: 26.., preEnqueue: ..}
  SelectorSpread: {registered: ..28, retired: ..28 v1, preScore: .., score: ..}
  TaintToleration: {registered: .., preFilter: 37.., filter: .., preScore: .., score: ..}
  TopologyPlacementGenerator: {registered: 36.., placementGenerate: ..}
  VolumeBinding:
    {registered: .., preFilter: .., filter: .., preScore: 30.., score: .., reserve: .., preBind: ..}
  VolumeRestrictions: {registered: .., preFilter: .., filter: ..}
  VolumeZone: {registered: .., preFilter: 27.., filter: ..}
