apiVersion: v1
kind: Node
metadata: {name: worker}
status: {allocatable: {pods: 10}}
---
apiVersion: v1
kind: Pod
metadata: {name: job}
spec: {containers: [{name: app, image: app}]}
