# The second pod is bound: from 1.35 a binding copies the node's zone and region into the pod's labels.
apiVersion: schedcheck/v1
kind: Scenario
name: topology-labels-at-binding
description: "the second pod is bound: from 1.35 a binding copies the node's zone and region into the pod's labels."
steps:
  - {create: {apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/hostname: a, topology.kubernetes.io/zone: east}}, status: {capacity: {pods: 32, cpu: 4, memory: "8Gi"}, allocatable: {pods: 32, cpu: 4, memory: "8Gi"}}}}
  - {create: {apiVersion: v1, kind: Pod, metadata: {name: first}, spec: {containers: [{name: app, image: pause}]}}}
  - {create: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: pause}], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {topology.kubernetes.io/zone: east}}}]}}}}}
  - {expect: Pod/p, is: bound}
