# Plugins with one planted wake-up fault each. A text with <<right ~ wrong>> has two forms. The
# first must be proved on the release `ideal`, and the second must be refuted with a scenario that
# replays. The text under `kinds` is prepended to every plugin.
kinds: |
  kinds:
    Pool:
      apiVersion: example.com/v1
      collection: pools
      fields:
        spec:
          zone: string
          limit: int
          tags: "[]string"
          grid: ["[]int"]
          shares: map int
          groups: map []string
          racks: [{id: string, hosts: [{id: string, up: bool, disks: "[]string"}]}]
        status: {phase: Pending|Ready|Failed, free: quantity}

counts:
  fifty pods: |
    filter: [{reject: size(podsOn(node)) >= 50}]
    events: [{resource: Node, actions: [Add]}<<, {resource: Pod, actions: [Delete]} ~ >>]
  a limit from a function: |
    functions:
      limit(n): "n.metadata.labels['size'] == 'big' ? 20 : n.metadata.labels['size'] == 'small' ? 10 : 0"
    filter: [{reject: size(podsOn(node)) >= limit(node)}]
    events: [{resource: Node, actions: [Add, UpdateNodeLabel]}<<, {resource: Pod, actions: [Delete]} ~ >>]
  a limit of at least five: |
    filter: [{reject: "size(podsOn(node)) >= max([5, int(node.metadata.labels['max'])]) || node.spec.unschedulable"}]
    events: [{resource: Node, actions: [Add, Update]}<<, {resource: Pod, actions: [Delete]} ~ >>]
  a count in a list: |
    filter: [{reject: "size(podsOn(node)) in [5, 6] || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update]}, {resource: Pod, actions: [<<Add, Delete ~ Delete>>]}]
  a difference of counts: |
    functions:
      of(n, app): podsOn(n).filter(p, p.metadata.labels['app'] == app)
    filter: [{reject: "size(of(node, 'a')) - 4 > size(of(node, 'b')) || 'off' in node.metadata.labels"}]
    events:
      - {resource: Node, actions: [Add, Update]}
      - {resource: Pod, actions: [<<Add, ~ >> Delete, UpdatePodLabel]}
  a sum of ones: |
    filter: [{reject: "sum(podsOn(node).map(p, p.spec.hostNetwork ? 2 : 1)) > 12 || 'off' in node.metadata.labels"}]
    events:
      - {resource: Node, actions: [Add, Update]}
      - {resource: Pod, actions: [Delete], queue: <<holdsRoom(old) ~ old.spec.hostNetwork>>}
  a sum of capped amounts: |
    filter: [{reject: "sum(podsOn(node).map(p, min([2, int(p.metadata.labels['weight'])]))) > 15 || 'off' in node.metadata.labels"}]
    events:
      - {resource: Node, actions: [Add, Update]}
      - {resource: Pod, actions: [Add, Delete<<, UpdatePodLabel ~ >>]}
  a threshold in the hint alone: |
    functions:
      limit(n): int(n.metadata.labels['max'])
    filter: [{reject: size(podsOn(node)) >= limit(node)}]
    events:
      - {resource: Pod, actions: [Delete]}
      - {resource: Node, actions: [Add]}
      - {resource: Node, actions: [UpdateNodeLabel], queue: "limit(new) > limit(old)<< ~ && limit(old) < 10>>"}
  a threshold in the arguments: |
    args: {most: int}
    invalidArgs: {most is too low: args.most < 8}
    filter: [{reject: "size(podsOn(node)) >= args.most || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update]}<<, {resource: Pod, actions: [Delete]} ~ >>]
  a kind behind a threshold: |
    filter: [{reject: "size(podsOn(node)) > 6 && size(services) == 0 || 'off' in node.metadata.labels"}]
    events:
      - {resource: Node, actions: [Add, Update]}
      - {resource: Pod, actions: [Delete]}
      <<- {resource: Service, actions: [Add]} ~ >>
  nodes: |
    filter: [{reject: "size(nodes) > 10 && !('big' in node.metadata.labels) || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update<<, Delete ~ >>]}]
  nodes that host an app: |
    functions:
      hosts(n): podsOn(n).exists(p, 'db' in p.metadata.labels)
    filter: [{reject: "size(nodes.filter(n, hosts(n))) >= 6 || 'off' in node.metadata.labels"}]
    events:
      - {resource: Node, actions: [All]}
      - {resource: Pod, actions: [Delete<<, UpdatePodLabel ~ >>]}
  pods summed over the nodes of a zone: |
    functions:
      zone(n): n.metadata.labels['zone']
    filter: [{reject: "sum(nodes.filter(n, zone(n) == zone(node)).map(n, size(podsOn(n)))) >= 8 || zone(node) == ''"}]
    events: [{resource: Node, actions: [All]}<<, {resource: Pod, actions: [Delete]} ~ >>]
  distinct zones: |
    functions:
      zones(): nodes.map(n, n.metadata.labels['zone']).distinct()
    filter: [{reject: "size(zones()) > 5 || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update<<, Delete ~ >>]}]
  distinct teams on a node: |
    filter: [{reject: "size(podsOn(node).map(p, p.metadata.labels['team']).distinct()) > 4 || 'off' in node.metadata.labels"}]
    events:
      - {resource: Node, actions: [Add, Update]}
      - {resource: Pod, actions: [Delete<<, UpdatePodLabel ~ >>]}
  taints: |
    filter: [{reject: "size(node.spec.taints) > 4 || 'off' in node.metadata.labels"}]
    events:
      - {resource: Node, actions: [Add, UpdateNodeLabel]}
      - {resource: Node, actions: [UpdateNodeTaint], queue: "<<size(new.spec.taints) <= 4 ~ size(new.spec.taints) <= 3>>"}
  ports of all the pods: |
    filter: [{reject: "size(podsOn(node).map(p, p.spec.containers.map(c, c.ports).flatten()).flatten()) > 20 || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update]}<<, {resource: Pod, actions: [Delete]} ~ >>]
  map keys: |
    filter: [{reject: "size(node.metadata.annotations) > 9 || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, UpdateNodeLabel<<, UpdateNodeAnnotation ~ >>]}]
  custom objects: |
    filter: [{reject: "size(pools.filter(q, q.status.phase == 'Ready')) < 7"}]
    events: [{resource: Pool, actions: [Add<<, Update ~ >>]}]
  namespaces: |
    filter: [{reject: "size(namespaces) < 7 || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update]}<<, {resource: Namespace, actions: [Add]} ~ >>]
  a count in a hint: |
    filter: [{reject: "!pools.exists(q, 'gpu' in q.spec.tags)"}]
    events: [{resource: Pool, actions: [Add, Update], queue: "'gpu' in new.spec.tags<< ~ && size(new.spec.tags) < 6>>"}]
  a count of the pod's own volumes in a hint: |
    filter: [{reject: "!('disk' in node.metadata.labels)"}]
    events: [{resource: Node, actions: [Add, UpdateNodeLabel], queue: "size(pod.spec.volumes) <<>= 0 ~ < 5>>"}]
  small containers that add up: |
    functions:
      small(p): p.spec.containers.all(c, c.resources.requests['memory'] <= 1) && !has(p.spec.initContainers) && !has(p.spec.overhead) && !has(p.spec.resources)
    filter: [{reject: "small(pod) && requests(pod)['memory'] > 6 && !('roomy' in node.metadata.annotations) || 'off' in node.metadata.labels"}]
    events:
      - {resource: Pod, actions: [Update]}
      - {resource: Node, actions: [Add, UpdateNodeLabel<<, UpdateNodeAnnotation ~ >>]}
  a crowded node beside an empty one: |
    filter: [{reject: "size(podsOn(node)) >= 12 && nodes.exists(n, size(podsOn(n)) < 3) || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [All]}, {resource: Pod, actions: [<<Add, ~ >> Delete]}]
  a count under each: |
    filter:
      - each: q
        of: pools
        rules: [{reject: "size(q.spec.tags) > 5 || q.status.phase == 'Failed'"}]
    events:
      - {resource: Pool, actions: [Delete]}
      - {resource: Pool, actions: [Update], queue: "old.status.phase == 'Failed' || size(old.spec.tags) <<> 5 ~ > 6>>"}
  a sum over a map: |
    filter: [{reject: "pools.exists(q, size(q.spec.shares.filter(k, q.spec.shares[k] > 0)) > 8) || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update]}, {resource: Pool, actions: [Delete<<, Update ~ >>]}]
  tolerations of the pod: |
    filter: [{reject: "size(pod.spec.tolerations) < 6 && has(node.spec.taints)"}]
    events: [{resource: Node, actions: [Add, UpdateNodeTaint]}, {resource: Pod, actions: [<<UpdatePodToleration ~ UpdatePodLabel>>]}]
  anti-affinity by selector: |
    functions:
      avoids(): pod.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution
      hit(p): avoids().exists(t, selects(t.labelSelector, p.metadata.labels))
    filter: [{reject: "podsOn(node).exists(p, hit(p))"}]
    events:
      - {resource: Node, actions: [Add]}
      - {resource: Pod, actions: [Delete, UpdatePodLabel], queue: "hit(old) && (new == null || !hit(new))<< ~ && size(avoids()) < 4>>"}
  small pods that add up: |
    functions:
      limit(p): sum(p.spec.containers.map(c, c.resources.limits['memory']))
    filter: [{reject: "sum(podsOn(node).filter(p, limit(p) <= 1).map(p, limit(p))) > 7 || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update]}, {resource: Pod, actions: [Update<<, Delete ~ >>]}]

witnesses:
  all for exists: |
    functions:
      wants(x): pod.spec.containers.exists(c, c.ports.exists(y, y.containerPort == x.containerPort))
    filter: [{reject: "podsOn(node).exists(p, p.spec.containers.exists(c, c.ports.exists(x, wants(x))))"}]
    events:
      - {resource: Node, actions: [Add]}
      - {resource: Pod, actions: [Delete], queue: "old.spec.containers.exists(c, c.ports.<<exists ~ all>>(x, wants(x)))"}
  four roles on a node: |
    functions:
      runs(n, role): podsOn(n).exists(p, p.metadata.labels['role'] == role)
    filter: [{reject: "runs(node, 'a') && runs(node, 'b') && runs(node, 'c') && runs(node, 'd') || 'off' in node.metadata.labels"}]
    events:
      - {resource: Node, actions: [Add, Update]}
      - {resource: Pod, actions: [Delete<<, UpdatePodLabel ~ >>]}
  a node in each of five zones: |
    filter: [{reject: "['a', 'b', 'c', 'd', 'e'].all(z, nodes.exists(n, n.metadata.labels['zone'] == z)) || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update<<, Delete ~ >>]}]
  three taints between rule and hint: |
    functions:
      bears(n, key): n.spec.taints.exists(t, t.key == key)
    filter: [{reject: "bears(node, 'a') && bears(node, 'b')"}]
    events:
      - {resource: Node, actions: [Add]}
      - {resource: Node, actions: [UpdateNodeTaint], queue: "<<bears(old, 'a') ~ !bears(old, 'c')>>"}
  three named objects: |
    functions:
      ready(name): pools.named(name).status.phase == 'Ready'
    filter: [{reject: "!(ready('a') && ready('b') && ready('c') || 'free' in node.metadata.labels)"}]
    events: [{resource: Node, actions: [Add, Update]}, {resource: Pool, actions: [Add<<, Update ~ >>]}]
  three keys from the arguments: |
    args: {a: string, b: string, c: string}
    functions:
      marked(n): "[args.a, args.b, args.c].all(k, k.startsWith('x') && k in n.metadata.annotations) && args.a != args.b && args.b != args.c && args.a != args.c"
    filter: [{reject: "marked(node) || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, UpdateNodeLabel<<, UpdateNodeAnnotation ~ >>]}]
  three keys by their values: |
    filter: [{reject: "['x', 'y', 'z', 'w', 'v'].all(v, node.metadata.annotations.exists(k, node.metadata.annotations[k] == v)) || node.spec.unschedulable"}]
    events: [{resource: Node, actions: [Add, UpdateNodeTaint<<, UpdateNodeAnnotation ~ >>]}]
  three namespaces: |
    functions:
      from(n, space): podsOn(n).exists(p, p.metadata.namespace == space)
    filter: [{reject: "pod.metadata.namespace == 'a' && from(node, 'b') && from(node, 'c') || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update]}<<, {resource: Pod, actions: [Delete]} ~ >>]
  four different pods: |
    functions:
      id(p): p.metadata.uid
    filter:
      - reject: >
          'off' in node.metadata.labels ||
          podsOn(node).exists(a, podsOn(node).exists(b, id(a) != id(b) && podsOn(node).exists(c,
            !(id(c) in [id(a), id(b)]) && podsOn(node).exists(d, !(id(d) in [id(a), id(b), id(c)])))))
    events: [{resource: Node, actions: [Add, Update]}<<, {resource: Pod, actions: [Delete]} ~ >>]
  a list that equals a literal: |
    filter: [{reject: "pools.exists(q, q.spec.tags == ['a', 'b', 'c', 'd']) || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update]}, {resource: Pool, actions: [Delete<<, Update ~ >>]}]
  three members of a list: |
    filter: [{reject: "!pools.exists(q, 'a' in q.spec.tags && 'b' in q.spec.tags && 'c' in q.spec.tags) && !('free' in node.metadata.labels)"}]
    events: [{resource: Node, actions: [Add, Update]}, {resource: Pool, actions: [Add<<, Update ~ >>]}]
  a pod for each item of a list: |
    filter:
      - reject: >
          'off' in node.metadata.labels ||
          pools.exists(q, ['a', 'b', 'c', 'd'].all(t, t in q.spec.tags) &&
                          q.spec.tags.all(t, podsOn(node).exists(p, p.metadata.labels['tag'] == t)))
    events:
      - {resource: Node, actions: [Add, Update]}
      - {resource: Pool, actions: [All]}
      - {resource: Pod, actions: [Delete<<, UpdatePodLabel ~ >>]}
  a list three deep: |
    functions:
      spare(h): h.up && 'ssd' in h.disks
    filter: [{reject: "!pools.exists(q, q.spec.racks.exists(r, r.hosts.exists(h, spare(h))))"}]
    events:
      - resource: Pool
        actions: [Add, Update]
        queue: new.spec.racks.exists(r, r.hosts.exists(h, h.up && h.disks.<<exists ~ all>>(d, d == 'ssd')))
  a list of lists: |
    filter: [{reject: "!pools.exists(q, q.spec.grid.exists(row, 1 in row))"}]
    events:
      - resource: Pool
        actions: [Add, Update]
        queue: new.spec.grid.exists(row, 1 in row<< ~ && !(2 in row && 3 in row)>>)
  a map of lists: |
    filter: [{reject: "!pools.exists(q, 'x' in q.spec.groups['g'])"}]
    events:
      - resource: Pool
        actions: [Add, Update]
        queue: "'x' in new.spec.groups['g']<< ~ && !('y' in new.spec.groups['g'] && 'z' in new.spec.groups['g'])>>"

fields:
  a condition of a node: |
    filter: [{reject: "!node.status.conditions.exists(c, c.type == 'GpuReady' && c.status == 'True')"}]
    events: [{resource: Node, actions: [Add<<, UpdateNodeCondition ~ >>]}]
  an image: |
    filter: [{reject: "podsOn(node).exists(p, p.spec.containers.exists(c, c.image.startsWith('old/')))"}]
    events: [{resource: Node, actions: [Add]}, {resource: Pod, actions: [Delete<<, Update ~ >>]}]
  a pod that terminates: |
    filter: [{reject: "podsOn(node).exists(p, 'solo' in p.metadata.labels && !terminating(p))"}]
    events:
      - {resource: Node, actions: [Add]}
      - {resource: Pod, actions: [Delete, <<Update ~ UpdatePodLabel>>]}
  an annotation of the namespace: |
    preFilter: [{reject: "'frozen' in namespaces.named(pod.metadata.namespace).metadata.annotations"}]
    events: [{resource: Namespace, actions: [Update], queue: "<<new.metadata.name == pod.metadata.namespace ~ old.metadata.labels != new.metadata.labels>>"}]
  a disruption budget: |
    filter: [{reject: "podDisruptionBudgets.exists(b, selects(b.spec.selector, pod.metadata.labels) && b.status.disruptionsAllowed < 1)"}]
    events:
      - {resource: Pod, actions: [UpdatePodLabel]}
      - {resource: PodDisruptionBudget, actions: [Delete]}
      - resource: PodDisruptionBudget
        actions: [Update]
        queue: new.status.disruptionsAllowed > 0<< || old.spec != new.spec ~ >>
  a claim that binds: |
    functions:
      claim(v): persistentVolumeClaims.named(pod.metadata.namespace, v.persistentVolumeClaim.claimName)
    preFilter: [{reject: "pod.spec.volumes.exists(v, has(v.persistentVolumeClaim) && claim(v).spec.volumeName == '')"}]
    events:
      - resource: PersistentVolumeClaim
        actions: [Add, Update]
        queue: pod.spec.volumes.<<exists ~ all>>(v, v.persistentVolumeClaim.claimName == new.metadata.name)
  a custom object that is being deleted: |
    filter: [{reject: "pools.exists(q, !has(q.metadata.deletionTimestamp) && q.spec.zone == node.metadata.name)"}]
    events:
      - {resource: Node, actions: [Add]}
      - {resource: Pool, actions: [Delete]}
      - {resource: Pool, actions: [Update], queue: "old.spec != new.spec<< || has(new.metadata.deletionTimestamp) ~ >>"}
  a fraction of a quantity: |
    filter: [{reject: "pools.named('main').status.free < requests(pod)['cpu']"}]
    events:
      - {resource: Pod, actions: [UpdatePodScaleDown]}
      - {resource: Pool, actions: [Add, Update], queue: "new.status.free <<> old.status.free ~ >= old.status.free + 0.01>>"}
  node affinity and taints: |
    functions:
      suits(n): selectsNode(pod, n) && toleratesNode(pod, n)
    filter: [{reject: "!suits(node)", code: UnschedulableAndUnresolvable}]
    events:
      - {resource: Pod, actions: [<<UpdatePodToleration ~ UpdatePodLabel>>]}
      - {resource: Node, actions: [Add, UpdateNodeLabel, UpdateNodeTaint], queue: suits(new) && (old == null || !suits(old))}
  a quota of a namespace: |
    functions:
      used(): sum(pods.filter(p, p.metadata.namespace == pod.metadata.namespace).map(p, requests(p)['cpu']))
    preFilter: [{reject: "used() + requests(pod)['cpu'] > pools.named(pod.metadata.namespace).status.free"}]
    events:
      - {resource: Node, actions: [Delete]}
      - {resource: Pool, actions: [Add, Update], queue: new.metadata.name == pod.metadata.namespace}
      - {resource: Pod, actions: [Delete<<, UpdatePodScaleDown ~ >>], queue: old.metadata.namespace == pod.metadata.namespace}
  a skew over zones: |
    functions:
      zone(n): n.metadata.labels['zone']
      peer(p): p.metadata.labels['app'] == pod.metadata.labels['app']
      load(z): sum(nodes.filter(n, zone(n) == z).map(n, size(podsOn(n).filter(p, peer(p)))))
    filter: [{reject: "load(zone(node)) - min(nodes.map(n, load(zone(n)))) > 4 || zone(node) == ''"}]
    events:
      - {resource: Node, actions: [Add, Delete, UpdateNodeLabel]}
      - {resource: Pod, actions: [<<Add, ~ >> Delete, UpdatePodLabel], queue: "peer(old) || peer(new) || isSelf(new)"}

# These faults concern status fields. No release emits an event when such a field of a nominated pod
# changes. On the default release that is only a note, so these plugins are tested there.
statuses:
  the phase of a pod: |
    filter: [{reject: "podsOn(node).exists(p, p.status.phase == 'Pending')"}]
    events: [{resource: Node, actions: [Add]}, {resource: Pod, actions: [Delete<<, Update ~ >>]}]
  a finalizer of a pod: |
    filter: [{reject: "podsOn(node).exists(p, 'example.com/hold' in p.metadata.finalizers)"}]
    events: [{resource: Node, actions: [Add]}, {resource: Pod, actions: [Delete, <<Update ~ UpdatePodLabel>>]}]

# These faults need replicas that cannot be written as a scenario, so the outcome for the second
# form is unknown.
unreproducible:
  many pods on a node each: |
    filter: [{reject: "size(pods) > 10 && nodes.all(n, size(podsOn(n)) <= 1) || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [All]}, {resource: Pod, actions: [Add<<, Delete ~ >>]}]
  5000 nodes: |
    filter: [{reject: "size(nodes) > 5000 || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update<<, Delete ~ >>]}]
  five priorities: |
    filter: [{reject: "size(podsOn(node).map(p, p.spec.priority).distinct()) >= 5 || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [Add, Update]}<<, {resource: Pod, actions: [Delete]} ~ >>]
  small nodes that add up: |
    functions:
      used(some): sum(some.map(p, p.spec.overhead['memory']))
    filter: [{reject: "used(pods) > 40 && nodes.all(n, used(podsOn(n)) <= 2) || 'off' in node.metadata.labels"}]
    events: [{resource: Node, actions: [All]}, {resource: Pod, actions: [Add<<, Delete ~ >>]}]
