# A pod has to be in a queue that has a parent. Neither queue has a limit.
apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: default-parent-queue}
spec:
  resources:
    cpu: {quota: -1, limit: -1, overQuotaWeight: 1}
    gpu: {quota: -1, limit: -1, overQuotaWeight: 1}
    memory: {quota: -1, limit: -1, overQuotaWeight: 1}
---
apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: default-queue}
spec:
  parentQueue: default-parent-queue
  resources:
    cpu: {quota: -1, limit: -1, overQuotaWeight: 1}
    gpu: {quota: -1, limit: -1, overQuotaWeight: 1}
    memory: {quota: -1, limit: -1, overQuotaWeight: 1}
---
# KAI gives this class to a pod that has none. Its own chart sets it to 50, but in Kubernetes such a
# pod has the priority 0. As the global default, it also applies to a gang's PodGroup.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: train}
value: 0
globalDefault: true
