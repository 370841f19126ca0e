apiVersion: v1
kind: Node
metadata: {name: worker}
status: {allocatable: {pods: 10}}
---
apiVersion: example.com/v1
kind: Reservation
metadata: {name: daily}
---
apiVersion: v1
kind: Pod
metadata:
  name: report
  labels: {reservation: nightly}
spec:
  containers: [{name: app, image: report}]
