apiVersion: schedcheck/v1
kind: World
name: node-affinity-added
description: >
  One node matches only the pod's selector, and the other matches only the profile's addedAffinity.
bound: 1
config:
  profiles:
    - schedulerName: default-scheduler
      pluginConfig:
        - name: NodeAffinity
          args:
            addedAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - {matchExpressions: [{key: pool, operator: In, values: [batch]}]}
objects:
  - apiVersion: v1
    kind: Node
    metadata: {name: n1, labels: {disk: ssd}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: n2, labels: {pool: batch}}
    status: {allocatable: {pods: "9"}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: p}
    spec: {containers: [{name: app, image: pause}], nodeSelector: {disk: ssd}}
