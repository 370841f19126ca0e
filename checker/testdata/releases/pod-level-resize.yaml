# The patch is accepted, and the pod is bound.
apiVersion: schedcheck/v1
kind: Scenario
name: pod-level-resize
description: "the patch is accepted, and the pod is bound."
steps:
  - {create: {apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/hostname: a}}, status: {capacity: {pods: 32, cpu: 4, memory: "8Gi"}, allocatable: {pods: 32, cpu: 4, memory: "8Gi"}}}}
  - {create: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: pause}], resources: {requests: {cpu: 8}}}}}
  - {patch: Pod/p, merge: {spec: {resources: {requests: {cpu: 2}}}}}
  - {expect: Pod/p, is: bound}
