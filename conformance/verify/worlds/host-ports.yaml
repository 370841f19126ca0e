apiVersion: schedcheck/v1
kind: World
name: host-ports
description: Pod p needs a host port that another pod holds on the only node.
bound: 1
faults: []
objects:
  - kind: Node
    metadata: {name: n1}
    status: {allocatable: {pods: 10}}
  - kind: Pod
    metadata: {name: holder}
    spec:
      nodeName: n1
      containers: [{name: app, image: pause, ports: [{containerPort: 80, hostPort: 80}]}]
  - kind: Pod
    metadata: {name: p}
    spec:
      containers: [{name: app, image: pause, ports: [{containerPort: 80, hostPort: 80}]}]
