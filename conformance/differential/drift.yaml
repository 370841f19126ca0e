# What `drift` adds to its random worlds, to cover fields that the worlds seldom have. Each entry
# under `patches` is merged into some of the objects of its kind.
patches:
  Pod:
    - spec: {initContainers: [{name: init, resources: {requests: {cpu: 3, memory: 1Gi}}}]}
    - spec: {initContainers: [{name: side, restartPolicy: Always, resources: {requests: {cpu: 500m}}, ports: [{containerPort: 1, hostPort: 81}]}, {name: init, resources: {requests: {cpu: 1}}}]}
    - spec: {initContainers: [{name: init, ports: [{containerPort: 1, hostPort: 81}]}]}
    - spec: {overhead: {cpu: 250m, memory: 100Mi}}
    - spec: {resources: {requests: {cpu: 2, memory: 512Mi}}}
    - spec: {containers: [{name: app, resources: {requests: {memory: 600Mi, ephemeral-storage: 1Gi, cpu: 0}}}]}
    - spec: {containers: [{name: app, resources: {limits: {hugepages-2Mi: 4Mi, cpu: 100m, example.com/gpu: 1}}}]}
    - spec: {containers: [{name: app, ports: [{containerPort: 1, hostPort: 81, hostIP: 10.0.0.1}]}]}
    - spec: {containers: [{name: app, ports: [{containerPort: 1, hostPort: 81, hostIP: 10.0.0.2}, {containerPort: 2, hostPort: 80, protocol: UDP}]}]}
    - spec: {hostNetwork: true, containers: [{name: app, ports: [{containerPort: 81}]}]}
    - spec: {tolerations: [{key: c, value: one}]}
    - spec: {tolerations: [{key: c, operator: Equal, value: two, effect: NoExecute}, {operator: Exists, effect: NoSchedule}]}
    - spec: {nodeSelector: {gen: "3"}}
    - spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: gen, operator: Lt, values: ["2"]}]}, {matchExpressions: [{key: zone, operator: DoesNotExist}]}]}}}}
    - spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [n0]}, {key: metadata.name, operator: In, values: [n1]}]}]}}}}
    - spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: NotIn, values: [n0]}]}, {}]}}}}
    - spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: x}}}, {topologyKey: host, labelSelector: {matchLabels: {rev: a}}}]}}}
    - spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}, namespaceSelector: {matchExpressions: [{key: team, operator: DoesNotExist}]}}]}}}
    - spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: x}}, matchLabelKeys: [rev]}]}}}
    - spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}]}
    - spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: x}}}, {maxSkew: 2, topologyKey: host, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {rev: a}}}]}
    - spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: host, whenUnsatisfiable: ScheduleAnyway, labelSelector: {}}]}
    - spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: unbound}}, {name: w, persistentVolumeClaim: {claimName: c0}}]}
    - spec: {volumes: [{name: v, ephemeral: {}}]}
    - spec: {volumes: [{name: v, awsElasticBlockStore: {volumeID: vol-1}}]}
    - spec: {volumes: [{name: v, awsElasticBlockStore: {volumeID: vol-2}}, {name: w, emptyDir: {}}]}
    - spec: {volumes: [{name: v, awsElasticBlockStore: {volumeID: "aws://east/vol-1"}}]}
    - spec: {containers: [{name: app, restartPolicy: Never, restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: In, values: [42]}}]}]}
    - spec: {hostNetwork: true, hostUsers: false}
    - metadata: {labels: {app: x, rev: a}}
    - metadata: {labels: {app: x}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: owner, uid: owner, controller: true}]}
  Node:
    - spec: {taints: [{key: c, value: one, effect: NoExecute}]}
    - spec: {taints: [{key: c, value: two, effect: PreferNoSchedule}, {key: a, effect: NoSchedule}]}
    - spec: {unschedulable: true}
    - status: {allocatable: {memory: 1Gi, ephemeral-storage: 1Gi, cpu: 3500m}}
    - status: {allocatable: {hugepages-2Mi: 4Mi, example.com/gpu: 1, memory: 2Gi}}
    - status: {declaredFeatures: [RestartAllContainersOnContainerExits]}
    - status: {declaredFeatures: [UserNamespacesHostNetworkSupport]}
    - metadata: {labels: {zone: a, gen: three}}
    - metadata: {labels: {zone: b, host: shared, gen: "1"}}
  CSINode:
    - spec: {drivers: [{name: ebs.csi.aws.com, allocatable: {count: 1}}, {name: d, allocatable: {count: 1}}]}
    - spec: {drivers: [{name: d}]}
# Each of these objects is added to a world with probability 1/2.
objects:
  - {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: owner}, spec: {selector: {matchLabels: {app: x}}}}
  - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: class}, provisioner: d}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: unbound}, spec: {storageClassName: class}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: p0-v}, spec: {storageClassName: class}}
