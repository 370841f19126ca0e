# Models pkg/scheduler/framework/plugins/dynamicresources/dynamicresources.go, and the allocator of
# k8s.io/dynamic-resource-allocation/structured as far as `unsupported` does not say otherwise. In
# this file `c` is a ResourceClaim, `r` the `exactly` of a request, `s` a ResourceSlice, and `d` one
# of its devices.
#
# Upstream's function names are those of 1.37. The body of this file is the plugin with all its
# defects fixed, and `history` and `defects` at the end say how each release differs (see "Overlays"
# in docs/plugins.md).
apiVersion: schedcheck/v1
kind: Plugin
name: DynamicResources
description: Allocates devices for the pod's ResourceClaims, and reserves the claims for the pod.
releases: 1.34..
applies: has(pod.spec.resourceClaims)
parallelPreBind: true
args:
  filterTimeout: string
  bindingTimeout: string
copies:
  # This is the assume cache. It passes its changes on to the queue, and `resourceClaims` reads it.
  cachedClaims: {of: ResourceClaim, source: relay}
  # These are the claims that Reserve has allocated and PreBind has yet to write.
  inFlight: {of: ResourceClaim, source: plugin}
  # These two are the cycle's stateData: the pod's claims, and those that the cycle allocates.
  cycleClaims: {of: ResourceClaim, source: cycle}
  allocations: {of: ResourceClaim, source: cycle}
functions:
  # These functions model foreachPodResourceClaim, for an entry `e` of a pod's resourceClaims. A
  # status without a name means that the entry needs no claim.
  statusesOf(p, e): p.status.resourceClaimStatuses.filter(status, status.name == e.name)
  namesOf(p, e): >
    has(e.resourceClaimName) ? [e.resourceClaimName] :
    statusesOf(p, e).map(status, status.resourceClaimName).filter(name, name != '')
  claimNamed(name): resourceClaims.named(pod.metadata.namespace, name)
  isUsable(c, e): c != null && !terminating(c) && (has(e.resourceClaimName) || isControlledBy(c, pod))
  resolves(p): >
    p.spec.resourceClaims.all(e, (has(e.resourceClaimName) || size(statusesOf(p, e)) > 0) &&
                                 namesOf(p, e).all(name, isUsable(claimNamed(name), e)))
  claims(): pod.spec.resourceClaims.map(e, namesOf(pod, e)).flatten().distinct().map(name, claimNamed(name))
  isAllocated(c): has(c.status.allocation)
  unallocated(): claims().filter(c, !isAllocated(c))
  wanted(): unallocated().map(c, c.spec.devices.requests).flatten().map(request, request.exactly)
  draft(c): inFlight.named(c.metadata.namespace, c.metadata.name)
  isInFlight(c): draft(c) != null && draft(c).metadata.uid == c.metadata.uid

  # These functions model GatherPools. Of a pool's slices that reach the node, only the highest
  # generation counts. If they are too few, the pool's other slices are counted too.
  selectsTerms(selector, n): selector.nodeSelectorTerms.exists(t, meetsNodeTerm(t, n))
  reaching(n): >
    resourceSlices.filter(s, s.spec.allNodes || s.spec.nodeName == n.metadata.name ||
                             selectsTerms(s.spec.nodeSelector, n))
  poolOf(s, slices): >
    slices.filter(o, o.spec.driver == s.spec.driver && o.spec.pool.name == s.spec.pool.name)
  isCurrent(s, slices): poolOf(s, slices).all(o, o.spec.pool.generation <= s.spec.pool.generation)
  current(n): reaching(n).filter(s, isCurrent(s, reaching(n)))
  isCompleteIn(s, slices): >
    size(poolOf(s, slices).filter(o, o.spec.pool.generation == s.spec.pool.generation)) ==
    s.spec.pool.resourceSliceCount
  isOutdated(s, n): "!isCompleteIn(s, current(n)) && !isCurrent(s, resourceSlices)"
  isComplete(s, n): isCompleteIn(s, current(n)) || isCompleteIn(s, resourceSlices)
  repeatsDevice(s, slices): >
    poolOf(s, slices).exists(a, poolOf(s, slices).exists(b,
      a.metadata.name != b.metadata.name && a.spec.pool.generation == b.spec.pool.generation &&
      a.spec.devices.exists(d, b.spec.devices.exists(e, e.name == d.name))))
  isBroken(s, n): "!isOutdated(s, n) && (!isComplete(s, n) || repeatsDevice(s, current(n)))"
  slicesOn(n): current(n).filter(s, !isOutdated(s, n) && !isBroken(s, n))
  failsOnRepeatedDevice(): "false"

  # These functions model isSelectable. `verdict` is that of the first selector which does not
  # match, or '' if all do. A device is identified by its driver, its pool and its name.
  texts(selectors): selectors.map(one, one.cel.expression)
  selectorsOf(r): texts(deviceClasses.named(r.deviceClassName).spec.selectors) + texts(r.selectors)
  verdict(r, s, d): >
    first(selectorsOf(r).map(text, deviceSelector(text, s.spec.driver, d)).filter(one, one != 'match'))
  idOf(s, d): "[s.spec.driver, s.spec.pool.name, d.name]"
  withVerdict(result, r, slices): >
    slices.map(s, s.spec.devices.filter(d, verdict(r, s, d) == result).map(d, idOf(s, d))).flatten()
  matching(r, n): withVerdict('', r, slicesOn(n))
  resultsOf(c): c.status.allocation.devices.results
  used(): >
    (resourceClaims + inFlight).map(c, resultsOf(c)).flatten().filter(one, !one.adminAccess)
      .map(one, [one.driver, one.pool, one.device])
  free(r, n): matching(r, n).filter(id, !(id in used()))

  # The allocator backtracks, so it succeeds exactly if an assignment exists. By Hall's theorem one
  # does if no set of requests needs more devices than are free for it. With up to three kinds of
  # request, it is enough to try the devices of each pair and those of all.
  takesAll(r): r.allocationMode == 'All'
  need(r, n): "takesAll(r) ? max([1, size(matching(r, n))]) : has(r.count) ? r.count : 1"
  suffices(ids, n): >
    sum(wanted().filter(r, free(r, n).all(id, id in ids)).map(r, need(r, n))) <= size(ids.distinct())
  canAllocate(n): >
    wanted().all(a, wanted().all(b, suffices(free(a, n) + free(b, n), n))) &&
    suffices(wanted().map(r, free(r, n)).flatten(), n)
  isUnavailable(c, n): >
    has(c.status.allocation.nodeSelector) && !selectsTerms(c.status.allocation.nodeSelector, n)

  # These functions serve the effects.
  isReserved(c): c.status.reservedFor.exists(user, user.uid == pod.metadata.uid)
  otherUsers(c): c.status.reservedFor.filter(user, user.uid != pod.metadata.uid)
  stranded(rejected): >
    claims().filter(c, size(otherUsers(c)) == 0 &&
                       rejected.exists(n, isUnavailable(c, n) && canAllocate(n)))
  allocationOf(c): allocations.named(c.metadata.namespace, c.metadata.name).status.allocation
  sources(c, n): >
    slicesOn(n).filter(s, resultsOf(draft(c)).exists(one,
      s.spec.devices.exists(d, idOf(s, d) == [one.driver, one.pool, one.device])))
  sourceTerms(c, n): sources(c, n).map(s, s.spec.nodeSelector.nodeSelectorTerms).flatten()
  isLocal(c, n): sources(c, n).exists(s, has(s.spec.nodeName))
  finalizer(): "'resource.kubernetes.io/delete-protection'"
  cannotBind(c, stored): >
    stored.metadata.uid != c.metadata.uid || terminating(stored) ||
    isAllocated(stored) != isAllocated(c) || size(otherUsers(stored)) >= 256
  # `history` and `defects` replace these.
  assumesEveryReply(): "true"
  restoresCache(): "false"
  failsWithoutState(): "false"
  hasChanged(before, after): >
    before.status != after.status || before.metadata.ownerReferences != after.metadata.ownerReferences

  # These functions serve `unsupported`.
  relevant(): >
    resourceSlices.filter(s, wanted().exists(r, s.spec.devices.exists(d, verdict(r, s, d) != 'mismatch')))
  anywhere(result, r): size(withVerdict(result, r, resourceSlices)) > 0

unsupported:
  firstAvailable: unallocated().exists(c, c.spec.devices.requests.exists(one, has(one.firstAvailable)))
  constraints: unallocated().exists(c, has(c.spec.devices.constraints))
  adminAccess: wanted().exists(r, r.adminAccess)
  capacity requests: wanted().exists(r, has(r.capacity))
  a CEL selector that is not a conjunction of equalities: wanted().exists(r, anywhere('unsupported', r))
  a CEL selector that fails for some devices: >
    wanted().exists(r, anywhere('error', r) && (size(wanted()) > 1 || anywhere('', r)))
  more than three kinds of request in a pod: >
    size(wanted().map(r, selectorsOf(r)).distinct()) > 3
  device taints: relevant().exists(s, s.spec.devices.exists(d, has(d.taints)))
  shared counters: relevant().exists(s, s.spec.devices.exists(d, has(d.consumesCounters)))
  per-device node selection: relevant().exists(s, s.spec.perDeviceNodeSelection)
  allowMultipleAllocations: relevant().exists(s, s.spec.devices.exists(d, d.allowMultipleAllocations))
  binding conditions: >
    relevant().exists(s, s.spec.devices.exists(d, d.bindsToNode || has(d.bindingConditions)))
  a pool that lists a device twice: >
    failsOnRepeatedDevice() && size(wanted()) > 0 && resourceSlices.exists(s, repeatsDevice(s, resourceSlices))

preEnqueue:
  - {name: claim-unresolved, reject: "!resolves(pod)", code: UnschedulableAndUnresolvable}

preFilter:
  - {name: claim-unresolved, reject: "!resolves(pod)", code: UnschedulableAndUnresolvable}
  - {name: no-claims, skip: size(claims()) == 0}
  - name: claim-in-flight
    reject: unallocated().exists(c, isInFlight(c))
    code: UnschedulableAndUnresolvable
  - name: class-missing
    reject: wanted().exists(r, deviceClasses.named(r.deviceClassName) == null)
    code: UnschedulableAndUnresolvable

filter:
  - name: pool-broken
    reject: wanted().exists(r, takesAll(r)) && current(node).exists(s, isBroken(s, node))
    code: Error
  - name: too-many-devices
    reject: unallocated().exists(c, sum(c.spec.devices.requests.map(one, need(one.exactly, node))) > 32)
    code: Error
  - name: selector-failed
    reject: >
      wanted().exists(r, withVerdict('error', r, slicesOn(node)).exists(id, takesAll(r) || !(id in used())))
    code: Error
  - {name: no-devices, reject: "!canAllocate(node)", code: UnschedulableAndUnresolvable}
  - name: claim-elsewhere
    reject: claims().exists(c, isUnavailable(c, node))
    code: UnschedulableAndUnresolvable

postFilter:
  # PostFilter runs for every pod, also for one without claims.
  - {name: no-state, reject: missedPreFilter && failsWithoutState(), code: Error}

preBind:
  - {name: no-claims, skip: size(cycleClaims) == 0}

effects:
  # PostFilter deallocates one claim that keeps the pod from a node, unless another pod uses it.
  postFilter:
    - write: first(stranded(rejectedNodes))
      failIf: stored != first(stranded(rejectedNodes))
      set: {status: {allocation: null, reservedFor: null, devices: null}}
  reserve:
    - each: c
      of: claims()
      do:
        - {assume: c, in: cycleClaims}
    - each: c
      of: unallocated()
      do:
        - {assume: c, in: inFlight}
        - each: request
          of: c.spec.devices.requests
          do:
            # The order of the slices is open. Within one, the allocator takes the first devices
            # that leave enough for the pod's other requests.
            - choose: ids
              of: free(request.exactly, node)
              count: need(request.exactly, node)
              alike: >
                slicesOn(node).map(s, s.spec.devices.exists(d, idOf(s, d) == item)) +
                wanted().map(r, item in matching(r, node))
              do:
                - each: s
                  of: slicesOn(node)
                  do:
                    - each: d
                      of: s.spec.devices.filter(d, idOf(s, d) in ids)
                      do:
                        - assume: draft(c)
                          in: inFlight
                          set:
                            status:
                              allocation:
                                devices:
                                  results:
                                    - resultsOf(draft(c))
                                    - request: request.name
                                      driver: s.spec.driver
                                      pool: s.spec.pool.name
                                      device: d.name
        # These two effects model createNodeSelector.
        - when: isLocal(c, node)
          assume: draft(c)
          in: inFlight
          set:
            status:
              allocation:
                nodeSelector:
                  nodeSelectorTerms:
                    - matchFields:
                        - {key: "'metadata.name'", operator: "'In'", values: [node.metadata.name]}
        - when: "!isLocal(c, node) && size(sourceTerms(c, node)) > 0"
          assume: draft(c)
          in: inFlight
          set:
            status:
              allocation:
                nodeSelector:
                  nodeSelectorTerms:
                    - matchExpressions: sourceTerms(c, node).map(t, t.matchExpressions).flatten().distinct()
                      matchFields: sourceTerms(c, node).map(t, t.matchFields).flatten().distinct()
        - {assume: draft(c), in: allocations}
  # These effects model bindClaim. It retries a conflict on a fresh read, so its writes apply to the
  # stored claim.
  preBind:
    - each: c
      of: cycleClaims.filter(c, !isReserved(c))
      do:
        - when: "!isAllocated(c) && !(finalizer() in c.metadata.finalizers)"
          write: c
          failIf: cannotBind(c, stored)
          set:
            metadata:
              finalizers: ["stored.metadata.finalizers.filter(one, one != finalizer())", finalizer()]
        - when: "!isAllocated(c) || assumesEveryReply()"
          write: c
          failIf: cannotBind(c, stored)
          set:
            status:
              allocation: "isAllocated(c) ? stored.status.allocation : allocationOf(c)"
              reservedFor: &reserved
                - otherUsers(stored)
                - &user {resource: "'pods'", name: pod.metadata.name, uid: pod.metadata.uid}
          assumeIn: cachedClaims
        - when: isAllocated(c) && !assumesEveryReply()
          write: c
          failIf: cannotBind(c, stored)
          set: {status: {reservedFor: *reserved}}
        - {assume: c, in: cycleClaims, set: {status: {reservedFor: [*user]}}}
        - {when: "!isAllocated(c) && !assumesEveryReply()", restore: c, in: inFlight}
    - each: c
      of: allocations
      do:
        - {restore: c, in: inFlight}
  # An allocation that was written stays.
  unreserve:
    - each: c
      of: cycleClaims.filter(c, isInFlight(c))
      do:
        - {restore: c, in: inFlight}
        - {when: restoresCache(), restore: c, in: cachedClaims}
    - each: c
      of: cycleClaims.filter(c, isReserved(c) && claimNamed(c.metadata.name) != null)
      do:
        - {write: c, set: {status: {reservedFor: otherUsers(stored)}}}

events:
  - {resource: Node, actions: [Add, UpdateNodeLabel, UpdateNodeAllocatable]}
  # This hint models isSchedulableAfterClaimChange. Any claim that is deallocated frees devices.
  - name: claims
    resource: ResourceClaim
    actions: [Add, Update]
    queue: >
      resolves(pod) &&
      ((isAllocated(old) && !isAllocated(new)) ||
       (claims().exists(c, c.metadata.uid == new.metadata.uid) && (old == null || hasChanged(old, new))))
  - name: deletedClaims
    resource: ResourceClaim
    actions: [Delete]
    queue: isAllocated(old)
  # This hint models isSchedulableAfterTargetPodUpdate.
  - name: generatedClaims
    resource: Pod
    actions: [UpdatePodGeneratedResourceClaim]
    queue: isSelf(new) && resolves(new)
  - {resource: DeviceClass, actions: [Add, Update]}
  # Upstream does not register for Delete.
  - {name: slices, resource: ResourceSlice, actions: [Add, Update, Delete]}
  # Upstream lacks this registration, which is a proposed fix. The deletion of an assumed pod is the
  # event that follows Unreserve.
  - name: unreserved
    resource: Pod
    actions: [Delete]
    queue: placed(old) && has(old.spec.resourceClaims)

history:
  # This release uses a pool that lacks some of its slices, and counts only those that reach the
  # node.
  - releases: "1.34"
    functions:
      isOutdated(s, n): "false"
      isComplete(s, n): isCompleteIn(s, current(n))
      slicesOn(n): current(n)
      failsOnRepeatedDevice(): "true"
  # In these releases PreBind assumes only a new allocation, and ends its flight at once.
  - releases: ..1.36
    functions:
      assumesEveryReply(): "false"
  - releases: 1.37..
    resources: {generatedClaims: TargetPod}

defects:
  # The plugin does not register for the deletion of a claim, which frees its devices.
  B74:
    events: {deletedClaims: []}
  # Unreserve sets the cache back to the informer's claim, although its allocation was written.
  B75:
    functions:
      restoresCache(): "true"
  # Unreserve frees the devices that are in flight, and no event that the plugin registers for
  # follows.
  N52:
    events: {unreserved: []}
  # The claim hint compares only the status, although PreEnqueue also reads the owner.
  N53:
    functions:
      hasChanged(before, after): before.status != after.status
  # PostFilter fails for a pod that an earlier plugin rejected at PreFilter, so DefaultPreemption is
  # not called, and the pod keeps its nomination.
  N54:
    functions:
      failsWithoutState(): "true"
  # The plugin does not register for the deletion of a slice.
  N55:
    events: {slices: [Add, Update]}
