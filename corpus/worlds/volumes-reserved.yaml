apiVersion: schedcheck/v1
kind: World
name: volumes-reserved
description: >
  A volume that no node reaches is reserved for p's claim, and hides a free one. It lacks the claim's
  access mode, so the two are never bound.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {topology.kubernetes.io/zone: a}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: StorageClass
    metadata: {name: late}
    provisioner: kubernetes.io/no-provisioner
    volumeBindingMode: WaitForFirstConsumer
  - kind: PersistentVolume
    metadata: {name: free}
    spec:
      capacity: {storage: 1Gi}
      csi: {driver: disk.example.com, volumeHandle: free}
      storageClassName: late
      accessModes: [ReadWriteOnce]
    status: {phase: Available}
  - kind: PersistentVolume
    metadata: {name: reserved}
    spec:
      capacity: {storage: 1Gi}
      csi: {driver: disk.example.com, volumeHandle: reserved}
      storageClassName: late
      accessModes: [ReadOnlyMany]
      claimRef: {namespace: default, name: data}
      nodeAffinity:
        required:
          nodeSelectorTerms: [{matchExpressions: [{key: rack, operator: Exists}]}]
  - kind: PersistentVolumeClaim
    metadata: {name: data}
    spec: {storageClassName: late, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  - kind: Pod
    metadata: {name: p}
    spec:
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers: [{name: app, image: pause}]
changes:
  - delete: PersistentVolume/reserved
