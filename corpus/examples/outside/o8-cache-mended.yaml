# This plugin is reduced from the public report koordinator-sh/koordinator#3148.
apiVersion: schedcheck/v1
kind: Plugin
name: CachedReservation
description: >
  A pod with a pool label waits for an available Reservation of that pool, which the plugin reads
  from a plugin cache. The fix is that the plugin's own event handler activates the pod once it has
  stored the Reservation.
kinds:
  Reservation:
    apiVersion: example.com/v1
    collection: reservations
    fields:
      status: {phase: Pending|Available|Failed}
functions:
  pool(object): object.metadata.labels['pool']
  serves(r): r.status.phase == 'Available' && pool(r) == pool(pod)
filter:
  - name: no-reservation
    reject: pool(pod) != '' && !cached.exists(r, serves(r))
    code: UnschedulableAndUnresolvable
events:
  - {resource: Reservation, actions: [Add, Update]}
  - {resource: Pod, actions: [UpdatePodLabel], queue: isSelf(new) && pool(new) != pool(old)}
copies:
  cached:
    of: Reservation
    activate: serves(new) && !serves(old)
