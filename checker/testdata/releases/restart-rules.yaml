# The pod is bound. Only the action RestartAllContainers calls for a declared feature.
apiVersion: schedcheck/v1
kind: Scenario
name: restart-rules
description: "the pod is bound. Only the action RestartAllContainers calls for a declared feature."
steps:
  - {create: {apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/hostname: a}}, status: {capacity: {pods: 32, cpu: 4, memory: "8Gi"}, allocatable: {pods: 32, cpu: 4, memory: "8Gi"}}}}
  - {create: {apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: pause, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]}]}}}
  - {expect: Pod/p, is: bound}
