apiVersion: schedcheck/v1
kind: World
name: volumes-migrated
description: >
  The node has migrated an in-tree plugin, so p's volume asks for the zone label of the CSI driver,
  which the node lacks.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {topology.kubernetes.io/zone: a}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: CSINode
    metadata:
      name: n1
      annotations: {storage.alpha.kubernetes.io/migrated-plugins: kubernetes.io/gce-pd}
    spec: {drivers: []}
  - kind: PersistentVolume
    metadata: {name: data, labels: {topology.kubernetes.io/zone: a}}
    spec:
      capacity: {storage: 1Gi}
      gcePersistentDisk: {pdName: data}
      accessModes: [ReadWriteOnce]
      claimRef: {namespace: default, name: data}
    status: {phase: Bound}
  - kind: PersistentVolumeClaim
    metadata: {name: data, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
    spec: {accessModes: [ReadWriteOnce], volumeName: data, resources: {requests: {storage: 1Gi}}}
  - kind: Pod
    metadata: {name: p}
    spec:
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers: [{name: app, image: pause}]
changes:
  - delete: CSINode/n1
