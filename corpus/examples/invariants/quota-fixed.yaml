# The fix of quota-broken.yaml: the plugin counts the pods of the snapshot, which has those that are
# assumed too.
apiVersion: schedcheck/v1
kind: World
name: quota
plugins:
  - apiVersion: schedcheck/v1
    kind: Plugin
    name: TeamQuota
    kinds:
      Quota:
        apiVersion: example.com/v1
        collection: quotas
        fields: {spec: {pods: int}}
    functions:
      team(p): p.metadata.labels['team']
      used(): size(pods.filter(p, team(p) == team(pod)))
    preFilter:
      - name: over-quota
        reject: used() >= quotas.named(team(pod)).spec.pods
    events:
      - {resource: Pod, actions: [Delete]}
      - {resource: Quota, actions: [All]}
invariants:
  - name: within-quota
    each: q
    of: quotas
    always: size(pods.filter(p, p.metadata.labels['team'] == q.metadata.name)) <= q.spec.pods
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {capacity: {pods: 10}}}
  - {apiVersion: example.com/v1, kind: Quota, metadata: {name: blue}, spec: {pods: 1}}
  - {apiVersion: v1, kind: Pod, metadata: {name: a, labels: {team: blue}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: b, labels: {team: blue}}}
changes:
  - delete: Pod/a
faults: []
