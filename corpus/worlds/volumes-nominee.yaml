apiVersion: schedcheck/v1
kind: World
name: volumes-nominee
description: Pod p preempts, and then loses its claim.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1}
    status: {allocatable: {pods: 1}}
  - kind: PersistentVolume
    metadata: {name: data}
    spec:
      capacity: {storage: 1Gi}
      csi: {driver: disk.example.com, volumeHandle: data}
      accessModes: [ReadWriteOnce]
      claimRef: {namespace: default, name: data}
    status: {phase: Bound}
  - kind: PersistentVolumeClaim
    metadata: {name: data, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
    spec: {accessModes: [ReadWriteOnce], volumeName: data, resources: {requests: {storage: 1Gi}}}
  - kind: Pod
    metadata: {name: victim}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause}]
  - kind: Pod
    metadata: {name: p}
    spec:
      priority: 10
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      containers: [{name: app, image: pause}]
changes:
  - delete: PersistentVolumeClaim/data
