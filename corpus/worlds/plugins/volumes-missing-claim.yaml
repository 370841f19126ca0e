apiVersion: schedcheck/v1
kind: World
name: volumes-missing-claim
description: The pod names a claim that does not exist yet.
bound: 1
config:
  profiles:
    - schedulerName: default-scheduler
      plugins:
        multiPoint:
          disabled: [{name: VolumeBinding}, {name: VolumeRestrictions}, {name: VolumeZone}]
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {pods: "9"}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
