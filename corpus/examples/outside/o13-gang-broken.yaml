# After kubernetes-sigs/scheduler-plugins#397.
apiVersion: schedcheck/v1
kind: Plugin
name: Coscheduling
description: >
  The pods of a PodGroup are placed only together.
  Nothing wakes an early member when a later one comes, so they take turns to wait and never meet.
kinds:
  PodGroup:
    apiVersion: example.com/v1
    collection: podGroups
    namespaced: true
    fields:
      spec: {minMember: int}
functions:
  group(p): p.metadata.labels['pod-group']
  member(p): p.metadata.namespace == pod.metadata.namespace && group(p) == group(pod)
  least(): podGroups.named(pod.metadata.namespace, group(pod)).spec.minMember
  visible(): size((pods + pendingPods).filter(p, member(p)).map(p, p.metadata.name).distinct())
preFilter:
  - name: too-few-members
    reject: visible() < least()
    code: UnschedulableAndUnresolvable
permit:
  - name: incomplete
    wait: size(pods.filter(p, member(p))) + 1 < least()
    seconds: 10
events:
  - {resource: PodGroup, actions: [All]}
  - {resource: Pod, actions: [Add, UpdatePodLabel], queue: member(new) && group(new) != group(old)}
  - {resource: Node, actions: [Add]}
