apiVersion: schedcheck/v1
kind: World
name: declared-features
description: >
  Pod p needs a feature of the kubelet that the only node does not declare. The node may come to
  declare it, and a node that has it may join.
bound: 2
faults: []
objects:
  - kind: Node
    metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
    status: {allocatable: {cpu: 1, pods: 10}}
  - kind: Pod
    metadata: {name: p}
    spec:
      containers:
        - name: app
          image: pause
          restartPolicy: Never
          restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: In, values: [42]}}]
changes:
  - {patch: Node/n1, merge: {status: {declaredFeatures: [RestartAllContainersOnContainerExits]}}}
  - {patch: Node/n1, merge: {status: {declaredFeatures: null}}}
  - create:
      kind: Node
      metadata: {name: n2}
      status: {allocatable: {pods: 10}, declaredFeatures: [RestartAllContainersOnContainerExits]}
