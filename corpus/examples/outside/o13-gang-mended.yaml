# This plugin is reduced from the public report kubernetes-sigs/scheduler-plugins#397.
apiVersion: schedcheck/v1
kind: Plugin
name: Coscheduling
description: >
  Binds the pods of a PodGroup only together. The fix is that a member that reaches Permit activates
  the others.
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
activate: member(other)
