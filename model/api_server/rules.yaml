# The validation rules of an API server for built-in objects, beyond the names, the types and the
# enums of schema.json. Where releases differ, the most permissive rule is used.
#
# A key names one or more structs, and a key below it one or more of their fields; "." is the struct
# itself. A field has one check, or a list of them:
#
#   required             It is set.
#   1..100, 0..          It is a number in this range.
#   is A|B               It is one of these.
#   dnsLabel, port, ...  It has this format of formats.cpp; `keys FORMAT` is for the keys of a map.
#   unique F G           No two items agree in these fields or, without any, are equal.
#   oneSource F G        Exactly one optional struct is set, apart from these; or atMostOneSource.
#   podResources, ...    A procedure of procedures.cpp finds nothing.
#   CAUSE: EXPRESSION    The expression, which describes the error, is false. It sees the struct as `self`,
#                        the pod or template around it as `owner`, and the `container` around it.
#
# Ranges, choices and formats apply to each value of a list or a map, and not to an absent field.
# The cause for an omission starts with "is missing", since a Scenario may leave fields out.
functions:
  isInit(c, p): p.spec.initContainers.exists(other, other.name == c.name)
  runsOnce(c, p): isInit(c, p) && c.restartPolicy != 'Always'
  # An API server adds a requirement for each label key that the pod has a label for. That has
  # happened already in a pod that has been admitted.
  isAdmitted(p): p.kind == 'Pod' && (has(p.spec.priority) || has(p.status))
  requirements(key, term, p): >
    size(term.labelSelector.matchExpressions.filter(r, r.key == key)) +
    (key in term.labelSelector.matchLabels ? 1 : 0) +
    (key in p.metadata.labels && !isAdmitted(p) ? size(term.matchLabelKeys.filter(k, k == key)) : 0)
  repeats(items): size(items.distinct()) < size(items)
  isHeadless(service): service.clusterIP == 'None' || 'None' in service.clusterIPs
  isExposed(service): service.type in ['NodePort', 'LoadBalancer']

# These hold only at the top of a manifest, and so not in a template.
manifests:
  all:
    metadata.namespace: dnsLabel
  Pod Node PersistentVolume PersistentVolumeClaim StorageClass CSINode VolumeAttachment:
    metadata.name: [required, dnsSubdomain]
  CSIDriver CSIStorageCapacity DeviceClass ResourceSlice ResourceClaim ResourceClaimTemplate:
    metadata.name: [required, dnsSubdomain]
  Deployment ReplicaSet DaemonSet ReplicationController Job CronJob PriorityClass RuntimeClass:
    metadata.name: [required, dnsSubdomain]
  Namespace Service StatefulSet: {metadata.name: [required, dnsLabel]}
  PodDisruptionBudget: {metadata.name: [required, pathSegment]}
  LimitRange: {metadata.name: dnsSubdomain}
  Namespace: {spec.finalizers: finalizer}
  Pod Node Namespace Service PersistentVolume PersistentVolumeClaim ReplicationController LimitRange:
    metadata.finalizers: finalizer
  Deployment ReplicaSet StatefulSet DaemonSet Job CronJob PriorityClass StorageClass CSINode VolumeAttachment:
    metadata.finalizers: finalizer
  Job:
    metadata.name: labelValue
    spec.selector:
      must not be set without manualSelector: >
        !self.spec.manualSelector && self.spec.selector.matchLabels.exists(k, !k.contains('job-name'))
      is missing, and manualSelector needs it: self.spec.manualSelector && !has(self.spec.selector)
  CronJob:
    metadata.name: cronJobName
    spec.jobTemplate.spec.selector:
      must not be set in a CronJob: >
        has(self.spec.jobTemplate.spec.selector) || self.spec.jobTemplate.spec.manualSelector
  PriorityClass:
    metadata.name:
      must not start with 'system-', unless it is a built-in class with its own value: >
        self.metadata.name.startsWith('system-') && (self.globalDefault ||
          !(self.metadata.name == 'system-cluster-critical' && self.value == 2000000000 ||
            self.metadata.name == 'system-node-critical' && self.value == 2000001000))
    value:
      must be at most 1000000000: self.value > 1000000000 && !self.metadata.name.startsWith('system-')

structs:
  # Metadata and selectors
  ObjectMeta:
    labels: [keys qualifiedName, labelValue]
    annotations: keys caselessName
    finalizers: qualifiedName
    ownerReferences:
      must have at most one controller: size(self.ownerReferences.distinct().filter(o, o.controller)) > 1
  OwnerReference: {apiVersion kind name uid: required, apiVersion: groupVersion}
  LabelSelector:
    matchLabels: [keys qualifiedName, labelValue]
  LabelSelectorRequirement:
    operator: is In|NotIn|Exists|DoesNotExist
    values: labelValue
  LabelSelectorRequirement NodeSelectorRequirement:
    key: [required, qualifiedName]
    operator: required
    values:
      is missing, and the operator needs it: self.operator in ['In', 'NotIn'] && !has(self.values)
      must not be set with this operator: self.operator in ['Exists', 'DoesNotExist'] && has(self.values)
      must be one value with this operator: self.operator in ['Gt', 'Lt'] && size(self.values) != 1

  # Where a pod may run
  NodeSelector:
    nodeSelectorTerms: required
    .: requiredNodeValues
  NodeSelectorTerm:
    .: nodeNames
    matchFields:
      only metadata.name can be matched, with In or NotIn and one value: >
        self.matchFields.exists(r, r.key != 'metadata.name' || !(r.operator in ['In', 'NotIn']) || size(r.values) != 1)
  PreferredSchedulingTerm WeightedPodAffinityTerm:
    weight: [required, 1..100]
  PodAffinityTerm:
    topologyKey: qualifiedName
    namespaces: dnsLabel
    mismatchLabelKeys:
      - qualifiedName
      - must not be set without a labelSelector: has(self.mismatchLabelKeys) && !has(self.labelSelector)
        must not have a key of matchLabelKeys: self.mismatchLabelKeys.exists(k, k in self.matchLabelKeys)
  PodAffinityTerm TopologySpreadConstraint:
    topologyKey: required
    matchLabelKeys:
      - qualifiedName
      - must not be set without a labelSelector: has(self.matchLabelKeys) && !has(self.labelSelector)
        must not have a key twice, or one of the labelSelector: >
          self.matchLabelKeys.exists(k, requirements(k, self, owner) > 1)
  TopologySpreadConstraint:
    maxSkew: [required, 1..]
    whenUnsatisfiable: required
    minDomains:
      - 1..
      - must not be set with ScheduleAnyway: has(self.minDomains) && self.whenUnsatisfiable == 'ScheduleAnyway'
  Toleration:
    key: qualifiedName
    value:
      - labelValue
      - must not be set with the operator Exists: has(self.value) && self.operator == 'Exists'
    operator:
      - is Equal|Exists
      - must be Exists when there is no key: "!has(self.key) && self.operator != 'Exists'"
    tolerationSeconds:
      must not be set unless the effect is NoExecute: has(self.tolerationSeconds) && self.effect != 'NoExecute'
  PodSchedulingGate: {name: [required, qualifiedName]}

  # The rest of a pod
  PodSpec:
    .: [podResources, hostPorts]
    containers: required
    containers initContainers volumes schedulingGates resourceClaims: unique name
    initContainers:
      must not have the name of a container: >
        self.initContainers.exists(i, has(i.name) && self.containers.exists(c, c.name == i.name))
    ephemeralContainers:
      must not be set in a new pod: has(self.ephemeralContainers) && !has(owner.status)
    topologySpreadConstraints: unique topologyKey whenUnsatisfiable
    nodeSelector: [keys qualifiedName, labelValue]
    nodeName:
      - dnsSubdomain
      - must not be set while there are scheduling gates: has(self.nodeName) && has(self.schedulingGates)
        is missing, and a mirror pod needs it: >
          !has(self.nodeName) && 'kubernetes.io/config.mirror' in owner.metadata.annotations
    priorityClassName runtimeClassName serviceAccountName: dnsSubdomain
    hostname subdomain: dnsLabel
    overhead: overhead
    activeDeadlineSeconds: 1..2147483647
    resources:
      must not be set in a Windows pod: has(self.resources) && self.os.name == 'windows'
      must not have claims: has(self.resources.claims)
    dnsConfig.nameservers:
      is missing, and the dnsPolicy None needs it: self.dnsPolicy == 'None' && !has(self.dnsConfig.nameservers)
    shareProcessNamespace:
      must not be set beside hostPID: self.shareProcessNamespace && self.hostPID
  PodOS: {name: [required, is linux|windows]}
  PodReadinessGate: {conditionType: [required, qualifiedName]}
  PodDNSConfig:
    nameservers:
      - ipAddress
      - must be at most three: size(self.nameservers) > 3
    searches: searchDomain
  PodDNSConfigOption: {name: required}
  Sysctl: {name: [required, sysctlName]}
  HostAlias: {ip: [required, ipAddress], hostnames: dnsSubdomain}
  PodResourceClaim:
    name: [required, dnsLabel]
    resourceClaimName resourceClaimTemplateName: dnsSubdomain
    resourceClaimName:
      is missing, and so is resourceClaimTemplateName: >
        !has(self.resourceClaimName) && !has(self.resourceClaimTemplateName)
      must not be set beside resourceClaimTemplateName: >
        has(self.resourceClaimName) && has(self.resourceClaimTemplateName)
  core.ResourceClaim:
    name:
      must be one of the pod's resourceClaims: owner.spec.resourceClaims.all(c, c.name != self.name)
  PodSecurityContext:
    fsGroup supplementalGroups: 0..2147483647
    sysctls: unique name
  PodSecurityContext SecurityContext: {runAsUser runAsGroup: 0..2147483647}
  SecurityContext:
    privileged:
      must not be set while allowPrivilegeEscalation is false: >
        self.privileged && has(self.allowPrivilegeEscalation) && !self.allowPrivilegeEscalation
  SeccompProfile AppArmorProfile:
    type: required
    localhostProfile:
      must be set exactly if the type is Localhost: has(self.localhostProfile) != (self.type == 'Localhost')

  # Containers
  Container:
    name: [required, dnsLabel]
    image: [required, trimmed]
    restartPolicy: is Always|OnFailure|Never
    ports: unique name
    volumeMounts: unique mountPath
    volumeDevices: [unique name, unique devicePath]
    resizePolicy: unique resourceName
    resources.claims: unique name request
    lifecycle:
      must not be set in an init container that is no sidecar: has(self.lifecycle) && runsOnce(self, owner)
    livenessProbe.successThreshold startupProbe.successThreshold: 1..1
    readinessProbe.terminationGracePeriodSeconds:
      must not be set: has(self.readinessProbe.terminationGracePeriodSeconds)
  ContainerPort:
    name: portName
    containerPort: [required, 1..65535]
    hostPort:
      - 1..65535
      - must equal containerPort on the host network: >
          owner.spec.hostNetwork && has(self.containerPort) && self.hostPort != self.containerPort &&
          !isInit(container, owner)
  ContainerResizePolicy:
    resourceName: [required, is cpu|memory]
    restartPolicy:
      - required
      - is NotRequired|RestartContainer
      - must be NotRequired in a pod that is never restarted: >
          owner.spec.restartPolicy == 'Never' && self.restartPolicy != 'NotRequired'
  EnvVar:
    name: [required, envName]
    valueFrom:
      must not be set beside value: has(self.valueFrom) && has(self.value)
    valueFrom.fieldRef.fieldPath:
      must name one key of the map: self.valueFrom.fieldRef.fieldPath in ['metadata.labels', 'metadata.annotations']
  EnvVarSource EnvFromSource Probe LifecycleHandler: {.: oneSource}
  EnvFromSource: {prefix: envName}
  ConfigMapEnvSource SecretEnvSource ConfigMapKeySelector SecretKeySelector: {name: required}
  ConfigMapEnvSource SecretEnvSource: {name: namePrefix}
  ConfigMapKeySelector SecretKeySelector: {name: dnsSubdomain, key: [required, configKey]}
  ObjectFieldSelector: {apiVersion: is v1, fieldPath: [required, downwardField]}
  ResourceFieldSelector: {resource: [required, downwardResource]}
  Probe:
    .:
      must not be set in an init container that is no sidecar: runsOnce(container, owner)
    initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold: 0..
    terminationGracePeriodSeconds: 1..
  ExecAction: {command: required}
  HTTPGetAction TCPSocketAction GRPCAction: {port: [required, port]}
  HTTPHeader: {name: [required, headerName]}
  SleepAction:
    seconds:
      - 0..
      - must be at most the pod's terminationGracePeriodSeconds: >
          self.seconds > (has(owner.spec.terminationGracePeriodSeconds) ? max([1, owner.spec.terminationGracePeriodSeconds]) : 30)
  VolumeMount VolumeDevice:
    name:
      must be one of the pod's volumes: owner.spec.volumes.all(v, v.name != self.name)
  VolumeMount:
    mountPath: required
    subPath subPathExpr: relativePath
    subPathExpr:
      must not be set beside subPath: has(self.subPath) && has(self.subPathExpr)
    mountPropagation:
      must not be Bidirectional unless the container is privileged: >
        self.mountPropagation == 'Bidirectional' && !container.securityContext.privileged
    recursiveReadOnly:
      - is Disabled|IfPossible|Enabled
      - must not be set without readOnly: self.recursiveReadOnly in ['IfPossible', 'Enabled'] && !self.readOnly
  VolumeDevice: {devicePath: [required, noBackstep]}

  # Volumes
  Volume: {name: [required, dnsLabel], .: atMostOneSource}
  VolumeProjection: {.: atMostOneSource}
  ProjectedVolumeSource:
    sources:
      must not have a path twice: >
        repeats(self.sources.map(s, (s.configMap.items + s.secret.items).map(i, i.path) +
                                    s.downwardAPI.items.map(i, i.path)).flatten())
  EmptyDirVolumeSource: {sizeLimit: 0..}
  HostPathVolumeSource LocalVolumeSource: {path: [required, noBackstep]}
  SecretVolumeSource: {secretName: required}
  ConfigMapVolumeSource ConfigMapProjection SecretProjection: {name: required}
  SecretVolumeSource ConfigMapVolumeSource DownwardAPIVolumeSource ProjectedVolumeSource:
    defaultMode: 0..511
  KeyToPath: {key: required}
  KeyToPath DownwardAPIVolumeFile: {path: [required, relativePath], mode: 0..511}
  DownwardAPIVolumeFile:
    .: oneSource
    fieldRef.fieldPath:
      must be a field of metadata: has(self.fieldRef) && !self.fieldRef.fieldPath.startsWith('metadata.')
    resourceFieldRef.containerName:
      is missing: has(self.resourceFieldRef) && !has(self.resourceFieldRef.containerName)
  ServiceAccountTokenProjection: {path: required, expirationSeconds: 600..4294967296}
  PersistentVolumeClaimVolumeSource: {claimName: required}
  EphemeralVolumeSource: {volumeClaimTemplate: required}
  NFSVolumeSource:
    server: required
    path:
      must be an absolute path: "!self.path.startsWith('/')"
  CSIVolumeSource CSIPersistentVolumeSource: {driver: [required, driverName]}
  CSIPersistentVolumeSource: {volumeHandle: required}
  AWSElasticBlockStoreVolumeSource CinderVolumeSource CinderPersistentVolumeSource PortworxVolumeSource:
    volumeID: required
  GCEPersistentDiskVolumeSource: {pdName: required}
  AWSElasticBlockStoreVolumeSource GCEPersistentDiskVolumeSource: {partition: 0..255}
  AzureDiskVolumeSource: {diskName diskURI: required}
  RBDVolumeSource RBDPersistentVolumeSource: {monitors image: required}
  ISCSIVolumeSource ISCSIPersistentVolumeSource: {targetPortal iqn: required, lun: 0..255}

  # Storage
  PersistentVolumeClaimSpec PersistentVolumeSpec:
    accessModes:
      - required
      - must not have ReadWriteOncePod beside another mode: >
          'ReadWriteOncePod' in self.accessModes && size(self.accessModes.distinct()) > 1
    storageClassName: optionalName
  PersistentVolumeClaimSpec: {resources.requests: storage}
  PersistentVolumeSpec:
    .: oneSource claimRef nodeAffinity
    nodeAffinity:
      is missing, and a local volume needs it: has(self.local) && !has(self.nodeAffinity)
  PersistentVolume:
    spec.capacity:
      - storage
      - must have nothing but storage: size(self.spec.capacity) > 1
  VolumeNodeAffinity: {required: required}
  StorageClass:
    provisioner: [required, caselessName]
    reclaimPolicy: is Delete|Retain
    allowedTopologies: unique
  TopologySelectorTerm: {matchLabelExpressions: [required, unique key]}
  TopologySelectorLabelRequirement: {key: [required, qualifiedName], values: [required, unique]}
  CSIStorageCapacity: {storageClassName: required}
  ResourceSliceSpec: {driver: [required, driverName], devices: unique name}
  ResourcePool: {name: required, resourceSliceCount: [required, 1..]}
  Device DeviceRequest: {name: [required, dnsLabel]}
  ExactDeviceRequest: {deviceClassName: [required, dnsSubdomain]}
  CELDeviceSelector: {expression: required}
  DeviceRequestAllocationResult: {request driver pool device: required}
  CSINodeSpec: {drivers: unique name}
  CSINodeDriver:
    name: [required, driverName]
    nodeID: required
    topologyKeys: [qualifiedName, unique]
    allocatable.count: 0..
  VolumeAttachmentSpec: {attacher: [required, driverName], nodeName: [required, dnsSubdomain]}
  VolumeAttachmentSource:
    persistentVolumeName:
      - dnsSubdomain
      - is missing, and so is inlineVolumeSpec: "!has(self.persistentVolumeName) && !has(self.inlineVolumeSpec)"
        must not be set beside inlineVolumeSpec: has(self.persistentVolumeName) && has(self.inlineVolumeSpec)

  # Nodes and policies
  NodeSpec: {taints: unique key effect, podCIDR podCIDRs: cidr}
  NodeStatus: {capacity allocatable: nodeAmounts}
  Taint: {key: [required, qualifiedName], value: labelValue, effect: required}
  RuntimeClass: {handler: [required, dnsLabel], overhead.podFixed: overhead}
  Scheduling:
    nodeSelector: [keys qualifiedName, labelValue]
    tolerations: unique key operator value effect
  LimitRangeSpec: {limits: unique type}
  LimitRangeItem:
    .: limitRangeItem
    type:
      must be Container, Pod, PersistentVolumeClaim or a name with a prefix: >
        !(self.type in ['Container', 'Pod', 'PersistentVolumeClaim']) && !self.type.contains('/')
      must not be Pod if there are defaults: self.type == 'Pod' && (has(self.default) || has(self.defaultRequest))
    max:
      is missing, and so is min: >
        self.type == 'PersistentVolumeClaim' && !('storage' in self.min) && !('storage' in self.max)
  PodDisruptionBudgetSpec:
    minAvailable maxUnavailable: countOrShare
    maxUnavailable:
      must not be set beside minAvailable: has(self.minAvailable) && has(self.maxUnavailable)
  ServiceSpec:
    selector: [keys qualifiedName, labelValue]
    clusterIP:
      - clusterIp
      - must not be None in a Service of this type: isHeadless(self) && isExposed(self)
    externalIPs: ipAddress
    externalName:
      - searchDomain
      - is missing: self.type == 'ExternalName' && !has(self.externalName)
    loadBalancerSourceRanges:
      - cidr
      - must not be set unless the type is LoadBalancer: has(self.loadBalancerSourceRanges) && self.type != 'LoadBalancer'
    externalTrafficPolicy:
      must not be set in a Service that is not reachable from outside: >
        has(self.externalTrafficPolicy) && !isExposed(self) && !has(self.externalIPs)
    ports:
      - unique name
      - unique port protocol
      - is missing: "!has(self.ports) && !isHeadless(self) && self.type != 'ExternalName'"
        must each have a name if there are several: size(self.ports) > 1 && self.ports.exists(p, !has(p.name))
        must not have a nodePort in a Service of the type ClusterIP: >
          self.type in ['', 'ClusterIP'] && self.ports.exists(p, has(p.nodePort))
  ServicePort: {name: dnsLabel, port: required, port targetPort nodePort: port, appProtocol: qualifiedName}

  # Workloads
  DeploymentSpec ReplicaSetSpec StatefulSetSpec DaemonSetSpec: {selector: required, .: templateSelector}
  DeploymentSpec ReplicaSetSpec StatefulSetSpec ReplicationControllerSpec: {replicas: 0..}
  DeploymentSpec ReplicaSetSpec StatefulSetSpec DaemonSetSpec ReplicationControllerSpec:
    minReadySeconds: 0..
    template.spec.restartPolicy: is Always
    template.spec.activeDeadlineSeconds:
      must not be set in a pod that is always restarted: has(self.template.spec.activeDeadlineSeconds)
  DeploymentSpec DaemonSetSpec: {revisionHistoryLimit: 0..}
  DeploymentSpec:
    progressDeadlineSeconds:
      must be more than minReadySeconds: >
        (has(self.progressDeadlineSeconds) ? self.progressDeadlineSeconds : 600) <= self.minReadySeconds
  DeploymentStrategy StatefulSetUpdateStrategy:
    rollingUpdate:
      must not be set unless the type is RollingUpdate: has(self.rollingUpdate) && !(self.type in ['', 'RollingUpdate'])
  RollingUpdateDeployment: {maxSurge: countOrPercent, maxUnavailable: countOrShare, .: deploymentRollout}
  DaemonSetUpdateStrategy: {.: daemonSetRollout}
  RollingUpdateDaemonSet: {maxSurge maxUnavailable: countOrShare}
  StatefulSetSpec: {serviceName: dnsLabel, ordinals.start: 0.., updateStrategy.type: is RollingUpdate|OnDelete}
  RollingUpdateStatefulSetStrategy: {partition: 0.., maxUnavailable: countOrShare, .: statefulSetRollout}
  StatefulSetPersistentVolumeClaimRetentionPolicy: {whenDeleted whenScaled: is Retain|Delete}
  ReplicationControllerSpec:
    template: required
    selector:
      - keys qualifiedName
      - labelValue
      - is missing, and the template has no labels: "!has(self.selector) && !has(self.template.metadata.labels)"
        must match the labels of the template: >
          has(self.template) && self.selector.exists(k,
            !(k in self.template.metadata.labels) || self.template.metadata.labels[k] != self.selector[k])
  JobSpec:
    .: jobSelector
    parallelism completions activeDeadlineSeconds backoffLimit backoffLimitPerIndex maxFailedIndexes ttlSecondsAfterFinished: 0..
    template.spec.restartPolicy:
      - required
      - is OnFailure|Never
      - must be Never in a Job with a podFailurePolicy: >
          has(self.podFailurePolicy) && self.template.spec.restartPolicy == 'OnFailure'
    completions:
      is missing, and an Indexed Job needs it: >
        self.completionMode == 'Indexed' && !has(self.completions) && has(self.parallelism)
    completionMode:
      must be Indexed in a Job with backoffLimitPerIndex or a successPolicy: >
        self.completionMode != 'Indexed' && (has(self.backoffLimitPerIndex) || has(self.successPolicy))
    backoffLimitPerIndex:
      is missing, and maxFailedIndexes needs it: has(self.maxFailedIndexes) && !has(self.backoffLimitPerIndex)
  PodFailurePolicyRule:
    action: required
    onExitCodes:
      must be set exactly if onPodConditions is not: has(self.onExitCodes) == has(self.onPodConditions)
  PodFailurePolicyOnExitCodesRequirement: {operator values: required}
  CronJobSpec:
    schedule: [required, schedule]
    startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit: 0..
