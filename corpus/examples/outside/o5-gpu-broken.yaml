# This plugin is reduced from the public report NexusGPU/tensor-fusion#603.
apiVersion: schedcheck/v1
kind: Plugin
name: GPUFit
description: >
  A pod needs one GPU with enough free memory. The bug is that the hint requires one event to free
  the whole request, so memory that is freed gradually never requeues the pod.
kinds:
  GPU:
    apiVersion: example.com/v1
    collection: gpus
    fields:
      status: {free: quantity}
functions:
  need(): requests(pod)['example.com/vram']
filter:
  - name: too-little-free
    reject: need() > 0 && !gpus.exists(g, g.status.free >= need())
events:
  - resource: GPU
    actions: [Add, Update]
    queue: new.status.free - old.status.free >= need()
