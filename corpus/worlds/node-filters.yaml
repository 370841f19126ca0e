apiVersion: schedcheck/v1
kind: World
name: node-filters
description: >
  Each of four nodes rejects pod p for a different reason. Two of the reasons involve plugin
  arguments.
bound: 1
faults: []
config:
  profiles:
    - pluginConfig:
        - {name: NodeResourcesFit, args: {ignoredResources: [example.com/gpu]}}
        - name: NodeAffinity
          args:
            addedAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms: [{matchExpressions: [{key: spare, operator: DoesNotExist}]}]
objects:
  - kind: Node
    metadata: {name: cordoned}
    spec: {unschedulable: true}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Node
    metadata: {name: tainted}
    spec: {taints: [{key: held, effect: NoSchedule}]}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Node
    metadata: {name: spare, labels: {spare: "yes"}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Node
    metadata: {name: small}
    status: {allocatable: {pods: 10}}
  - kind: Pod
    metadata: {name: p}
    spec:
      tolerations: [{key: other, operator: Exists}, {key: other, operator: Exists}]
      containers: [{name: app, image: pause, resources: {limits: {cpu: 1, example.com/gpu: 1}}}]
