# The Kubernetes kinds and fields that the model knows. Manifests are checked against these types,
# and plugin files may read exactly these fields. Other fields are kept, but never read.
#
# A type is string, bool, int, quantity, a name from `types`, "[]T", "map T", "A|B|C" (one of these
# strings), or a mapping of fields. A type may use only those above it. Of a field with the type {},
# a plugin file can tell only whether it is set.
types:
  Metadata:
    name: string
    namespace: string
    uid: string
    labels: map string
    annotations: map string
    deletionTimestamp: string
    finalizers: "[]string"
    ownerReferences:
      - {apiVersion: string, kind: string, name: string, uid: string, controller: bool}
  LabelSelector:
    matchLabels: map string
    matchExpressions:
      - {key: string, operator: In|NotIn|Exists|DoesNotExist, values: "[]string"}
  NodeRequirement: {key: string, operator: In|NotIn|Exists|DoesNotExist|Gt|Lt, values: "[]string"}
  NodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: &nodeSelector
      nodeSelectorTerms:
        - {matchExpressions: "[]NodeRequirement", matchFields: "[]NodeRequirement"}
  PodAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: LabelSelector
        namespaces: "[]string"
        namespaceSelector: LabelSelector
        topologyKey: string
        matchLabelKeys: "[]string"
        mismatchLabelKeys: "[]string"
  SpreadConstraint:
    maxSkew: int
    topologyKey: string
    whenUnsatisfiable: DoNotSchedule|ScheduleAnyway
    labelSelector: LabelSelector
    minDomains: int
    nodeAffinityPolicy: Honor|Ignore
    nodeTaintsPolicy: Honor|Ignore
    matchLabelKeys: "[]string"
  Effect: NoSchedule|PreferNoSchedule|NoExecute
  Resources: {requests: map quantity, limits: map quantity}
  Container:
    name: string
    image: string
    restartPolicy: Always|OnFailure|Never
    restartPolicyRules:
      - {action: string}
    resources: Resources
    ports:
      - {containerPort: int, hostPort: int, hostIP: string, protocol: TCP|UDP|SCTP}
  ContainerStatus: {name: string, resources: Resources, allocatedResources: map quantity}
  Condition: {type: string, status: string, reason: string}
  # The ways in which a pod or a PersistentVolume names a disk without CSI.
  InTreeDisks: &disks
    awsElasticBlockStore: {volumeID: string}
    gcePersistentDisk: {pdName: string, readOnly: bool}
    azureDisk: {diskURI: string}
    cinder: {volumeID: string}
    portworxVolume: {volumeID: string}
    rbd: {image: string, pool: string, monitors: "[]string", readOnly: bool}
    iscsi: {iqn: string, readOnly: bool}

kinds:
  Node:
    apiVersion: v1
    collection: nodes
    fields:
      spec:
        unschedulable: bool
        taints:
          - {key: string, value: string, effect: Effect}
      status:
        allocatable: map quantity
        capacity: map quantity
        conditions: "[]Condition"
        declaredFeatures: "[]string"
  Pod:
    apiVersion: v1
    collection: pods
    namespaced: true
    fields:
      spec:
        nodeName: string
        schedulerName: string
        priority: int
        priorityClassName: string
        preemptionPolicy: PreemptLowerPriority|Never
        hostNetwork: bool
        hostUsers: bool
        containers: "[]Container"
        initContainers: "[]Container"
        resources: Resources
        overhead: map quantity
        nodeSelector: map string
        affinity: {nodeAffinity: NodeAffinity, podAffinity: PodAffinity, podAntiAffinity: PodAffinity}
        topologySpreadConstraints: "[]SpreadConstraint"
        tolerations:
          - {key: string, operator: Equal|Exists, value: string, effect: Effect, tolerationSeconds: int}
        schedulingGates:
          - {name: string}
        resourceClaims:
          - {name: string, resourceClaimName: string, resourceClaimTemplateName: string}
        volumes:
          - <<: *disks
            name: string
            persistentVolumeClaim: {claimName: string}
            ephemeral: {}
            csi: {driver: string}
      status:
        phase: Pending|Running|Succeeded|Failed|Unknown
        nominatedNodeName: string
        startTime: string
        conditions: "[]Condition"
        containerStatuses: "[]ContainerStatus"
        initContainerStatuses: "[]ContainerStatus"
        resources: Resources
        allocatedResources: map quantity
        resourceClaimStatuses:
          - {name: string, resourceClaimName: string}
  Namespace:
    apiVersion: v1
    collection: namespaces
  PriorityClass:
    apiVersion: scheduling.k8s.io/v1
    collection: priorityClasses
    fields: {value: int, globalDefault: bool, preemptionPolicy: PreemptLowerPriority|Never}
  PodDisruptionBudget:
    apiVersion: policy/v1
    collection: podDisruptionBudgets
    namespaced: true
    fields:
      spec: {selector: LabelSelector}
      status: {disruptionsAllowed: int, disruptedPods: map string}
  CSINode:
    apiVersion: storage.k8s.io/v1
    collection: csiNodes
    fields:
      spec:
        drivers:
          - {name: string, allocatable: {count: int}}
  StorageClass:
    apiVersion: storage.k8s.io/v1
    collection: storageClasses
    fields:
      provisioner: string
      volumeBindingMode: string
      allowedTopologies:
        - matchLabelExpressions:
            - {key: string, values: "[]string"}
  PersistentVolume:
    apiVersion: v1
    collection: persistentVolumes
    fields:
      spec:
        <<: *disks
        csi: {driver: string, volumeHandle: string}
        storageClassName: string
        volumeAttributesClassName: string
        volumeMode: string
        accessModes: "[]string"
        capacity: map quantity
        claimRef: {apiVersion: string, kind: string, namespace: string, name: string, uid: string}
        nodeAffinity: {required: *nodeSelector}
      status: {phase: string}
  PersistentVolumeClaim:
    apiVersion: v1
    collection: persistentVolumeClaims
    namespaced: true
    fields:
      spec:
        volumeName: string
        storageClassName: string
        volumeAttributesClassName: string
        volumeMode: string
        accessModes: "[]string"
        selector: LabelSelector
        resources: {requests: map quantity}
      status: {phase: string}
  VolumeAttachment:
    apiVersion: storage.k8s.io/v1
    collection: volumeAttachments
    fields:
      spec: {attacher: string, nodeName: string, source: {persistentVolumeName: string}}
  CSIDriver:
    apiVersion: storage.k8s.io/v1
    collection: csiDrivers
    fields:
      spec: {storageCapacity: bool, preventPodSchedulingIfMissing: bool}
  CSIStorageCapacity:
    apiVersion: storage.k8s.io/v1
    collection: csiStorageCapacities
    namespaced: true
    fields:
      storageClassName: string
      nodeTopology: LabelSelector
      capacity: quantity
      maximumVolumeSize: quantity
  DeviceClass:
    apiVersion: resource.k8s.io/v1
    collection: deviceClasses
    fields:
      spec:
        selectors: &selectors
          - cel: {expression: string}
        extendedResourceName: string
  ResourceSlice:
    apiVersion: resource.k8s.io/v1
    collection: resourceSlices
    fields:
      spec:
        driver: string
        pool: {name: string, generation: int, resourceSliceCount: int}
        nodeName: string
        nodeSelector: *nodeSelector
        allNodes: bool
        perDeviceNodeSelection: bool
        sharedCounters: [{}]
        devices:
          - name: string
            attributes: {}
            taints: [{}]
            consumesCounters: [{}]
            allowMultipleAllocations: bool
            bindsToNode: bool
            bindingConditions: "[]string"
  ResourceClaim:
    apiVersion: resource.k8s.io/v1
    collection: resourceClaims
    namespaced: true
    fields:
      spec: &claimSpec
        devices:
          requests:
            - name: string
              exactly:
                deviceClassName: string
                selectors: *selectors
                allocationMode: string
                count: int
                adminAccess: bool
                capacity: {}
              firstAvailable: [{}]
          constraints: [{}]
      status:
        allocation:
          devices:
            results:
              - {request: string, driver: string, pool: string, device: string, adminAccess: bool}
          nodeSelector: *nodeSelector
        reservedFor:
          - {resource: string, name: string, uid: string}
        devices: [{}]
  ResourceClaimTemplate:
    apiVersion: resource.k8s.io/v1
    collection: resourceClaimTemplates
    namespaced: true
    fields:
      spec: {spec: *claimSpec}
  # These four give their selectors to the default constraints of PodTopologySpread.
  Service:
    apiVersion: v1
    collection: services
    namespaced: true
    fields:
      spec: {selector: map string}
  ReplicationController:
    apiVersion: v1
    collection: replicationControllers
    namespaced: true
    fields:
      spec: {selector: map string}
  ReplicaSet:
    apiVersion: apps/v1
    collection: replicaSets
    namespaced: true
    fields:
      spec: {selector: LabelSelector}
  StatefulSet:
    apiVersion: apps/v1
    collection: statefulSets
    namespaced: true
    fields:
      spec: {selector: LabelSelector}
