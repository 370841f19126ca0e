# Accepted. 1.37 has these three extension points, and 1.36 the first two.
{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [{schedulerName: default-scheduler, plugins: {placementGenerate: {}, placementScore: {}, podGroupPostFilter: {}}}]}
---
{apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/hostname: a}}, status: {capacity: {pods: 32, cpu: 4, memory: "8Gi"}, allocatable: {pods: 32, cpu: 4, memory: "8Gi"}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: app, image: pause}]}}
