apiVersion: v1
kind: Node
metadata: {name: worker}
status: {allocatable: {pods: 10}}
---
apiVersion: example.com/v1
kind: GPU
metadata: {name: card}
spec: {node: worker}
status: {phase: Pending, free: 16Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: trainer
  annotations: {example.com/vram: 8Gi}
spec:
  containers: [{name: app, image: trainer}]
