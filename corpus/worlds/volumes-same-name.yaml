apiVersion: schedcheck/v1
kind: World
name: volumes-same-name
description: >
  A pod that p cannot preempt uses p's ReadWriteOncePod claim. A pod that it can preempt uses a claim
  of the same name in another namespace. The node of both may be deleted.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {topology.kubernetes.io/zone: a}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Node
    metadata: {name: n2}
    status: {allocatable: {pods: 10}}
  - kind: PersistentVolume
    metadata: {name: data}
    spec:
      capacity: {storage: 1Gi}
      csi: {driver: disk.example.com, volumeHandle: data}
      accessModes: [ReadWriteOncePod]
      claimRef: {namespace: default, name: data}
    status: {phase: Bound}
  - kind: PersistentVolumeClaim
    metadata: {name: data, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
    spec: {accessModes: [ReadWriteOncePod], volumeName: data, resources: {requests: {storage: 1Gi}}}
  - kind: Pod
    metadata: {name: holder}
    spec:
      nodeName: n1
      priority: 20
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: stranger, namespace: other}
    spec:
      nodeName: n1
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: p}
    spec:
      priority: 10
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers: [{name: app, image: pause}]
changes:
  - delete: Node/n1
