# This plugin is reduced from the public report koordinator-sh/koordinator#2308.
apiVersion: schedcheck/v1
kind: Plugin
name: DeviceShare
description: >
  Allocates the slots of the Device that is named after a node. The fix is to register for the
  deletion of a pod that uses slots.
kinds:
  Device:
    apiVersion: example.com/v1
    collection: devices
    fields:
      spec: {slots: int}
functions:
  uses(p): requests(p)['example.com/slot']
  free(n): devices.named(n.metadata.name).spec.slots - sum(podsOn(n).map(p, uses(p)))
filter:
  - name: no-slot
    reject: uses(pod) > 0 && uses(pod) > free(node)
events:
  - {resource: Device, actions: [Add, Update, Delete]}
  - {resource: Node, actions: [Add]}
  - {resource: Pod, actions: [Delete], queue: uses(old) > 0}
