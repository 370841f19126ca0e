# The pod is bound: the scheduler keeps a set of ports, so the first deletion frees the port.
apiVersion: schedcheck/v1
kind: Scenario
name: shared-host-port
description: "the pod is bound: the scheduler keeps a set of ports, so the first deletion frees the port."
steps:
  - {create: {apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/hostname: a}}, status: {capacity: {pods: 32, cpu: 4, memory: "8Gi"}, allocatable: {pods: 32, cpu: 4, memory: "8Gi"}}}}
  - {create: {apiVersion: v1, kind: Pod, metadata: {name: one}, spec: {nodeName: a, containers: [{name: app, image: pause, ports: [{containerPort: 80, hostPort: 80}]}]}}}
  - {create: {apiVersion: v1, kind: Pod, metadata: {name: two}, spec: {nodeName: a, containers: [{name: app, image: pause, ports: [{containerPort: 80, hostPort: 80}]}]}}}
  - {create: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: pause, ports: [{containerPort: 80, hostPort: 80}]}]}}}
  - {delete: Pod/one}
  - {expect: Pod/p, is: bound}
