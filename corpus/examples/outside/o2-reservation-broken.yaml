# This plugin is reduced from the public report koordinator-sh/koordinator#3145.
apiVersion: schedcheck/v1
kind: Plugin
name: Reservation
description: >
  A pod that names a pool in an annotation waits for an available Reservation with that label. The
  bug is that the plugin does not register for a change to the pod's own annotation.
kinds:
  Reservation:
    apiVersion: example.com/v1
    collection: reservations
    fields:
      status: {phase: Pending|Available|Failed}
functions:
  wanted(p): p.metadata.annotations['example.com/pool']
  serves(r): r.status.phase == 'Available' && r.metadata.labels['pool'] == wanted(pod)
filter:
  - name: no-reservation
    reject: wanted(pod) != '' && !reservations.exists(r, serves(r))
    code: UnschedulableAndUnresolvable
events:
  - {resource: Pod, actions: [Delete]}
  - {resource: Reservation, actions: [Add, Update, Delete]}
