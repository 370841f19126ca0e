# The Go names and types of what model/api/kinds.yaml declares. `UPDATE_PINS=1 ./dev go` writes this
# file from the types of k8s.io/api. `~string` stands for any named string type.
names:
  CSIDriver: storagev1.CSIDriver
  CSINode: storagev1.CSINode
  CSIStorageCapacity: storagev1.CSIStorageCapacity
  Condition: v1.NodeCondition
  Container: v1.Container
  ContainerStatus: v1.ContainerStatus
  DeviceClass: resourcev1.DeviceClass
  LabelSelector: metav1.LabelSelector
  Metadata: metav1.ObjectMeta
  Namespace: v1.Namespace
  Node: v1.Node
  NodeAffinity: v1.NodeAffinity
  NodeRequirement: v1.NodeSelectorRequirement
  PersistentVolume: v1.PersistentVolume
  PersistentVolumeClaim: v1.PersistentVolumeClaim
  Pod: v1.Pod
  PodAffinity: v1.PodAffinity
  PodDisruptionBudget: policyv1.PodDisruptionBudget
  PriorityClass: schedulingv1.PriorityClass
  ReplicaSet: appsv1.ReplicaSet
  ReplicationController: v1.ReplicationController
  ResourceClaim: resourcev1.ResourceClaim
  ResourceClaimTemplate: resourcev1.ResourceClaimTemplate
  ResourceSlice: resourcev1.ResourceSlice
  Resources: v1.ResourceRequirements
  Service: v1.Service
  SpreadConstraint: v1.TopologySpreadConstraint
  StatefulSet: appsv1.StatefulSet
  StorageClass: storagev1.StorageClass
  VolumeAttachment: storagev1.VolumeAttachment
structs:
  appsv1.ReplicaSet:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec appsv1.ReplicaSetSpec
  appsv1.ReplicaSetSpec:
    selector: Selector *metav1.LabelSelector
  appsv1.StatefulSet:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec appsv1.StatefulSetSpec
  appsv1.StatefulSetSpec:
    selector: Selector *metav1.LabelSelector
  metav1.LabelSelector:
    matchExpressions: MatchExpressions []metav1.LabelSelectorRequirement
    matchLabels: MatchLabels map[string]string
  metav1.LabelSelectorRequirement:
    key: Key string
    operator: Operator ~string
    values: Values []string
  metav1.ObjectMeta:
    annotations: Annotations map[string]string
    deletionTimestamp: DeletionTimestamp *metav1.Time
    finalizers: Finalizers []string
    labels: Labels map[string]string
    name: Name string
    namespace: Namespace string
    ownerReferences: OwnerReferences []metav1.OwnerReference
    uid: UID ~string
  metav1.OwnerReference:
    apiVersion: APIVersion string
    controller: Controller *bool
    kind: Kind string
    name: Name string
    uid: UID ~string
  policyv1.PodDisruptionBudget:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec policyv1.PodDisruptionBudgetSpec
    status: Status policyv1.PodDisruptionBudgetStatus
  policyv1.PodDisruptionBudgetSpec:
    selector: Selector *metav1.LabelSelector
  policyv1.PodDisruptionBudgetStatus:
    disruptedPods: DisruptedPods map[string]metav1.Time
    disruptionsAllowed: DisruptionsAllowed int32
  resourcev1.AllocationResult:
    devices: Devices resourcev1.DeviceAllocationResult
    nodeSelector: NodeSelector *v1.NodeSelector
  resourcev1.CELDeviceSelector:
    expression: Expression string
  resourcev1.Device:
    allowMultipleAllocations: AllowMultipleAllocations *bool
    attributes: Attributes map[v1.QualifiedName]v1.DeviceAttribute
    bindingConditions: BindingConditions []string
    bindsToNode: BindsToNode *bool
    consumesCounters: ConsumesCounters []resourcev1.DeviceCounterConsumption
    name: Name string
    taints: Taints []resourcev1.DeviceTaint
  resourcev1.DeviceAllocationResult:
    results: Results []resourcev1.DeviceRequestAllocationResult
  resourcev1.DeviceClaim:
    constraints: Constraints []resourcev1.DeviceConstraint
    requests: Requests []resourcev1.DeviceRequest
  resourcev1.DeviceClass:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec resourcev1.DeviceClassSpec
  resourcev1.DeviceClassSpec:
    extendedResourceName: ExtendedResourceName *string
    selectors: Selectors []resourcev1.DeviceSelector
  resourcev1.DeviceRequest:
    exactly: Exactly *resourcev1.ExactDeviceRequest
    firstAvailable: FirstAvailable []resourcev1.DeviceSubRequest
    name: Name string
  resourcev1.DeviceRequestAllocationResult:
    adminAccess: AdminAccess *bool
    device: Device string
    driver: Driver string
    pool: Pool string
    request: Request string
  resourcev1.DeviceSelector:
    cel: CEL *resourcev1.CELDeviceSelector
  resourcev1.ExactDeviceRequest:
    adminAccess: AdminAccess *bool
    allocationMode: AllocationMode ~string
    capacity: Capacity *resourcev1.CapacityRequirements
    count: Count int64
    deviceClassName: DeviceClassName string
    selectors: Selectors []resourcev1.DeviceSelector
  resourcev1.ResourceClaim:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec resourcev1.ResourceClaimSpec
    status: Status resourcev1.ResourceClaimStatus
  resourcev1.ResourceClaimConsumerReference:
    name: Name string
    resource: Resource string
    uid: UID ~string
  resourcev1.ResourceClaimSpec:
    devices: Devices resourcev1.DeviceClaim
  resourcev1.ResourceClaimStatus:
    allocation: Allocation *resourcev1.AllocationResult
    devices: Devices []resourcev1.AllocatedDeviceStatus
    reservedFor: ReservedFor []resourcev1.ResourceClaimConsumerReference
  resourcev1.ResourceClaimTemplate:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec resourcev1.ResourceClaimTemplateSpec
  resourcev1.ResourceClaimTemplateSpec:
    spec: Spec resourcev1.ResourceClaimSpec
  resourcev1.ResourcePool:
    generation: Generation int64
    name: Name string
    resourceSliceCount: ResourceSliceCount int64
  resourcev1.ResourceSlice:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec resourcev1.ResourceSliceSpec
  resourcev1.ResourceSliceSpec:
    allNodes: AllNodes *bool
    devices: Devices []resourcev1.Device
    driver: Driver string
    nodeName: NodeName *string
    nodeSelector: NodeSelector *v1.NodeSelector
    perDeviceNodeSelection: PerDeviceNodeSelection *bool
    pool: Pool resourcev1.ResourcePool
    sharedCounters: SharedCounters []resourcev1.CounterSet
  schedulingv1.PriorityClass:
    globalDefault: GlobalDefault bool
    metadata: ObjectMeta metav1.ObjectMeta
    preemptionPolicy: PreemptionPolicy *~string
    value: Value int32
  storagev1.CSIDriver:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec storagev1.CSIDriverSpec
  storagev1.CSIDriverSpec:
    preventPodSchedulingIfMissing: PreventPodSchedulingIfMissing *bool
    storageCapacity: StorageCapacity *bool
  storagev1.CSINode:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec storagev1.CSINodeSpec
  storagev1.CSINodeDriver:
    allocatable: Allocatable *storagev1.VolumeNodeResources
    name: Name string
  storagev1.CSINodeSpec:
    drivers: Drivers []storagev1.CSINodeDriver
  storagev1.CSIStorageCapacity:
    capacity: Capacity *resource.Quantity
    maximumVolumeSize: MaximumVolumeSize *resource.Quantity
    metadata: ObjectMeta metav1.ObjectMeta
    nodeTopology: NodeTopology *metav1.LabelSelector
    storageClassName: StorageClassName string
  storagev1.StorageClass:
    allowedTopologies: AllowedTopologies []v1.TopologySelectorTerm
    metadata: ObjectMeta metav1.ObjectMeta
    provisioner: Provisioner string
    volumeBindingMode: VolumeBindingMode *~string
  storagev1.VolumeAttachment:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec storagev1.VolumeAttachmentSpec
  storagev1.VolumeAttachmentSource:
    persistentVolumeName: PersistentVolumeName *string
  storagev1.VolumeAttachmentSpec:
    attacher: Attacher string
    nodeName: NodeName string
    source: Source storagev1.VolumeAttachmentSource
  storagev1.VolumeNodeResources:
    count: Count *int32
  v1.AWSElasticBlockStoreVolumeSource:
    volumeID: VolumeID string
  v1.Affinity:
    nodeAffinity: NodeAffinity *v1.NodeAffinity
    podAffinity: PodAffinity *v1.PodAffinity
    podAntiAffinity: PodAntiAffinity *v1.PodAntiAffinity
  v1.AzureDiskVolumeSource:
    diskURI: DataDiskURI string
  v1.CSIPersistentVolumeSource:
    driver: Driver string
    volumeHandle: VolumeHandle string
  v1.CSIVolumeSource:
    driver: Driver string
  v1.CinderPersistentVolumeSource:
    volumeID: VolumeID string
  v1.CinderVolumeSource:
    volumeID: VolumeID string
  v1.Container:
    image: Image string
    name: Name string
    ports: Ports []v1.ContainerPort
    resources: Resources v1.ResourceRequirements
    restartPolicy: RestartPolicy *~string
    restartPolicyRules: RestartPolicyRules []v1.ContainerRestartRule
  v1.ContainerPort:
    containerPort: ContainerPort int32
    hostIP: HostIP string
    hostPort: HostPort int32
    protocol: Protocol ~string
  v1.ContainerRestartRule:
    action: Action ~string
  v1.ContainerStatus:
    allocatedResources: AllocatedResources v1.ResourceList
    name: Name string
    resources: Resources *v1.ResourceRequirements
  v1.GCEPersistentDiskVolumeSource:
    pdName: PDName string
    readOnly: ReadOnly bool
  v1.ISCSIPersistentVolumeSource:
    iqn: IQN string
    readOnly: ReadOnly bool
  v1.ISCSIVolumeSource:
    iqn: IQN string
    readOnly: ReadOnly bool
  v1.Namespace:
    metadata: ObjectMeta metav1.ObjectMeta
  v1.Node:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec v1.NodeSpec
    status: Status v1.NodeStatus
  v1.NodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: RequiredDuringSchedulingIgnoredDuringExecution
      *v1.NodeSelector
  v1.NodeCondition:
    reason: Reason string
    status: Status ~string
    type: Type ~string
  v1.NodeSelector:
    nodeSelectorTerms: NodeSelectorTerms []v1.NodeSelectorTerm
  v1.NodeSelectorRequirement:
    key: Key string
    operator: Operator ~string
    values: Values []string
  v1.NodeSelectorTerm:
    matchExpressions: MatchExpressions []v1.NodeSelectorRequirement
    matchFields: MatchFields []v1.NodeSelectorRequirement
  v1.NodeSpec:
    taints: Taints []v1.Taint
    unschedulable: Unschedulable bool
  v1.NodeStatus:
    allocatable: Allocatable v1.ResourceList
    capacity: Capacity v1.ResourceList
    conditions: Conditions []v1.NodeCondition
    declaredFeatures: DeclaredFeatures []string
  v1.ObjectReference:
    apiVersion: APIVersion string
    kind: Kind string
    name: Name string
    namespace: Namespace string
    uid: UID ~string
  v1.PersistentVolume:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec v1.PersistentVolumeSpec
    status: Status v1.PersistentVolumeStatus
  v1.PersistentVolumeClaim:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec v1.PersistentVolumeClaimSpec
    status: Status v1.PersistentVolumeClaimStatus
  v1.PersistentVolumeClaimSpec:
    accessModes: AccessModes []~string
    resources: Resources v1.VolumeResourceRequirements
    selector: Selector *metav1.LabelSelector
    storageClassName: StorageClassName *string
    volumeAttributesClassName: VolumeAttributesClassName *string
    volumeMode: VolumeMode *~string
    volumeName: VolumeName string
  v1.PersistentVolumeClaimStatus:
    phase: Phase ~string
  v1.PersistentVolumeClaimVolumeSource:
    claimName: ClaimName string
  v1.PersistentVolumeSpec:
    accessModes: AccessModes []~string
    awsElasticBlockStore: AWSElasticBlockStore *v1.AWSElasticBlockStoreVolumeSource
    azureDisk: AzureDisk *v1.AzureDiskVolumeSource
    capacity: Capacity v1.ResourceList
    cinder: Cinder *v1.CinderPersistentVolumeSource
    claimRef: ClaimRef *v1.ObjectReference
    csi: CSI *v1.CSIPersistentVolumeSource
    gcePersistentDisk: GCEPersistentDisk *v1.GCEPersistentDiskVolumeSource
    iscsi: ISCSI *v1.ISCSIPersistentVolumeSource
    nodeAffinity: NodeAffinity *v1.VolumeNodeAffinity
    portworxVolume: PortworxVolume *v1.PortworxVolumeSource
    rbd: RBD *v1.RBDPersistentVolumeSource
    storageClassName: StorageClassName string
    volumeAttributesClassName: VolumeAttributesClassName *string
    volumeMode: VolumeMode *~string
  v1.PersistentVolumeStatus:
    phase: Phase ~string
  v1.Pod:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec v1.PodSpec
    status: Status v1.PodStatus
  v1.PodAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: RequiredDuringSchedulingIgnoredDuringExecution
      []v1.PodAffinityTerm
  v1.PodAffinityTerm:
    labelSelector: LabelSelector *metav1.LabelSelector
    matchLabelKeys: MatchLabelKeys []string
    mismatchLabelKeys: MismatchLabelKeys []string
    namespaceSelector: NamespaceSelector *metav1.LabelSelector
    namespaces: Namespaces []string
    topologyKey: TopologyKey string
  v1.PodAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: RequiredDuringSchedulingIgnoredDuringExecution
      []v1.PodAffinityTerm
  v1.PodCondition:
    reason: Reason string
    status: Status ~string
    type: Type ~string
  v1.PodResourceClaim:
    name: Name string
    resourceClaimName: ResourceClaimName *string
    resourceClaimTemplateName: ResourceClaimTemplateName *string
  v1.PodResourceClaimStatus:
    name: Name string
    resourceClaimName: ResourceClaimName *string
  v1.PodSchedulingGate:
    name: Name string
  v1.PodSpec:
    affinity: Affinity *v1.Affinity
    containers: Containers []v1.Container
    hostNetwork: HostNetwork bool
    hostUsers: HostUsers *bool
    initContainers: InitContainers []v1.Container
    nodeName: NodeName string
    nodeSelector: NodeSelector map[string]string
    overhead: Overhead v1.ResourceList
    preemptionPolicy: PreemptionPolicy *~string
    priority: Priority *int32
    priorityClassName: PriorityClassName string
    resourceClaims: ResourceClaims []v1.PodResourceClaim
    resources: Resources *v1.ResourceRequirements
    schedulerName: SchedulerName string
    schedulingGates: SchedulingGates []v1.PodSchedulingGate
    tolerations: Tolerations []v1.Toleration
    topologySpreadConstraints: TopologySpreadConstraints []v1.TopologySpreadConstraint
    volumes: Volumes []v1.Volume
  v1.PodStatus:
    allocatedResources: AllocatedResources v1.ResourceList
    conditions: Conditions []v1.PodCondition
    containerStatuses: ContainerStatuses []v1.ContainerStatus
    initContainerStatuses: InitContainerStatuses []v1.ContainerStatus
    nominatedNodeName: NominatedNodeName string
    phase: Phase ~string
    resourceClaimStatuses: ResourceClaimStatuses []v1.PodResourceClaimStatus
    resources: Resources *v1.ResourceRequirements
    startTime: StartTime *metav1.Time
  v1.PortworxVolumeSource:
    volumeID: VolumeID string
  v1.RBDPersistentVolumeSource:
    image: RBDImage string
    monitors: CephMonitors []string
    pool: RBDPool string
    readOnly: ReadOnly bool
  v1.RBDVolumeSource:
    image: RBDImage string
    monitors: CephMonitors []string
    pool: RBDPool string
    readOnly: ReadOnly bool
  v1.ReplicationController:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec v1.ReplicationControllerSpec
  v1.ReplicationControllerSpec:
    selector: Selector map[string]string
  v1.ResourceRequirements:
    limits: Limits v1.ResourceList
    requests: Requests v1.ResourceList
  v1.Service:
    metadata: ObjectMeta metav1.ObjectMeta
    spec: Spec v1.ServiceSpec
  v1.ServiceSpec:
    selector: Selector map[string]string
  v1.Taint:
    effect: Effect ~string
    key: Key string
    value: Value string
  v1.Toleration:
    effect: Effect ~string
    key: Key string
    operator: Operator ~string
    tolerationSeconds: TolerationSeconds *int64
    value: Value string
  v1.TopologySelectorLabelRequirement:
    key: Key string
    values: Values []string
  v1.TopologySelectorTerm:
    matchLabelExpressions: MatchLabelExpressions []v1.TopologySelectorLabelRequirement
  v1.TopologySpreadConstraint:
    labelSelector: LabelSelector *metav1.LabelSelector
    matchLabelKeys: MatchLabelKeys []string
    maxSkew: MaxSkew int32
    minDomains: MinDomains *int32
    nodeAffinityPolicy: NodeAffinityPolicy *~string
    nodeTaintsPolicy: NodeTaintsPolicy *~string
    topologyKey: TopologyKey string
    whenUnsatisfiable: WhenUnsatisfiable ~string
  v1.Volume:
    awsElasticBlockStore: AWSElasticBlockStore *v1.AWSElasticBlockStoreVolumeSource
    azureDisk: AzureDisk *v1.AzureDiskVolumeSource
    cinder: Cinder *v1.CinderVolumeSource
    csi: CSI *v1.CSIVolumeSource
    ephemeral: Ephemeral *v1.EphemeralVolumeSource
    gcePersistentDisk: GCEPersistentDisk *v1.GCEPersistentDiskVolumeSource
    iscsi: ISCSI *v1.ISCSIVolumeSource
    name: Name string
    persistentVolumeClaim: PersistentVolumeClaim *v1.PersistentVolumeClaimVolumeSource
    portworxVolume: PortworxVolume *v1.PortworxVolumeSource
    rbd: RBD *v1.RBDVolumeSource
  v1.VolumeNodeAffinity:
    required: Required *v1.NodeSelector
  v1.VolumeResourceRequirements:
    requests: Requests v1.ResourceList
