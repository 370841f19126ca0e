# The known defects of kube-scheduler. The files in data/ say which releases have each one.
#
# An id that starts with S or B is an upstream report, and one that starts with N was found by
# schedcheck. A defect takes effect in one of two ways: as an overlay under `defects` in a plugin
# file, or as a condition in the reference, which defect.hpp lists.
#
#   title     What goes wrong.
#   upstream  Issues and pull requests of kubernetes/kubernetes, the main one first.
#   earlier   The releases before the oldest modelled one that had it. This is only shown to users.
#   baseline  The release whose form without defects it is shown on. The default is 1.34.
#   needs     What that form needs beside the defect for it to show: features, and other defects.
#   altersFilter  True if it changes which nodes a Filter accepts.
#   fix       The proposed fix. Each defect of the newest release has one.
#   hidden    Why no case can show it on a real binary: `race`, `plugin` or `inside`. docs/faults.md
#             explains these.

S01:
  title: A goroutine requeues a failed pod, after the next Pop has cleared the record of moves
  upstream: [73078]
  earlier: "..1.13"
  needs: SchedulerQueueingHints=false, S02

S02:
  title: All pods in flight share one record of moves, which each Pop resets
  upstream: [73309, 73567, 73568]
  earlier: ".."
  needs: SchedulerQueueingHints=false

S03:
  title: Nothing flushes unschedulablePods periodically
  upstream: [72558, 72122, 73454, 73463]
  earlier: "..1.12"

S04:
  title: A pod that fails keeps its place ahead of others of its priority
  upstream: [73700, 73485, 71488, 72619]
  earlier: "..1.13"

S05:
  title: The backoff flush does not update the pending-pod gauges
  upstream: [75501]

S06:
  title: Plugins from which preCheck withholds a node's Add do not register for its later updates
  upstream: [109442, 109437, 109446, 109447, 109466]
  earlier: "1.21.."
  needs: SchedulerQueueingHints=false, B01, N29

S07:
  title: The Skip set is lost when a later PreFilter rejects
  upstream: [119769, 119942, 119943]

S08:
  title: PreFilter stops at a rejection, so preemption calls plugins that have no state
  upstream: [119779, 119770, 114433]
  earlier: ".."

S08b:
  title: Nodes outside the PreFilter set are candidates for preemption
  upstream: [119779, 119770, 114433]

S09:
  title: Preemption runs after an unresolvable PreFilter
  upstream: [119778, 119782, 119951, 119952, 119953]

S10:
  title: A rejection during the Permit wait records no rejector
  upstream: [119785]
  earlier: "1.21.."

S11:
  title: NodeAffinity's hint waits for a transition that preCheck has hidden
  upstream: [122288, 122326, 122285, 122327, 122284]
  needs: PreCheck=true, N29

S12:
  title: A plugin that narrows the node set is not a rejector
  upstream: [122251, 122018]

S13:
  title: NodeVolumeLimits queues for every new claim
  upstream: [124703, 121952]

S14:
  title: NodeAffinity's hint queues for any update of a matching node
  upstream: [127444, 127405]

S15:
  title: PreEnqueue is skipped between backoffQ and activeQ
  upstream: [117194, 115583]
  needs: SchedulerPopFromBackoffQ=false

S16:
  title: Filter runs although PreFilter answered Skip
  upstream: [114125, 112637, 113779]

S17:
  title: It takes more than one hint to queue a pod
  upstream: [118551, 119517]

S18:
  title: An unschedulable pod's own update requeues it whatever the hints say
  upstream: [122234, 121183]

B01:
  title: A plugin that registers for new nodes is not told when they lose a taint
  upstream: [122292, 123509]
  earlier: "1.22.."
  needs: SchedulerQueueingHints=false, N29

B02:
  title: A node's deletion emits no event
  upstream: [127464]
  earlier: ".."

B03:
  title: The add and the update of an assigned pod reach only the pods whose affinity matches it
  upstream: [122627]
  earlier: ".."

B03b:
  title: >-
    Without hints, the add and the update of an assigned pod reach only the pods whose affinity
    matches it or that PodTopologySpread rejected
  upstream: [122627]
  needs: SchedulerQueueingHints=false

B04:
  title: NodeUnschedulable does not register for a new toleration
  upstream: [127427]

B05:
  title: PodTopologySpread does not register for a new toleration
  upstream: [127447]

B06:
  title: A node update with several changes emits only one event
  upstream: [121755, 118490]
  earlier: "1.21.."

B07:
  title: A pod in flight loses its place in inFlightEvents when an earlier pod is done
  upstream: [120413, 120445]
  needs: B60

B08:
  title: A pod whose attempt ended in an error goes to unschedulablePods
  upstream: [119105, 104013]
  earlier: ".."

B09:
  title: The rejectors of an earlier attempt outlive an error
  upstream: [120334, 120535, 120556, 120557, 120558]
  earlier: "1.21.."

B11:
  title: A direct rejection at Reserve or Permit records no rejector
  upstream: [119046]
  earlier: "1.21.."

B12:
  title: InterPodAffinity's hint ignores the deleted pod's own anti-affinity
  upstream: [135325, 134393]

B13:
  title: InterPodAffinity's hint requires a match on all anti-affinity terms
  upstream: [139161]

B14:
  title: InterPodAffinity's hint ignores the pod's own labels
  upstream: [135394]

B15:
  title: InterPodAffinity's hint misses that the last pod matching a pod's affinity has gone
  upstream: [141354, 142103]
  fix: >-
    Requeue the pod when a pod that matches its affinity terms is deleted or stops matching, if the
    pod matches those terms itself.

B16:
  title: InterPodAffinity's hint does not resolve namespaceSelector
  upstream: [141953, 141954, 143261]
  fix: In the hint, match namespaceSelector against the labels of the pod's namespace.

B19:
  title: A PreFilter node set that names an absent node is an error
  upstream: [123465, 124559, 124764, 124765]

B23:
  title: No cluster event reaches a gated pod
  upstream: [125527, 124618, 125643, 125644]

B24:
  title: A gated pod never counts as backing off
  upstream: [126029, 125538]

B25:
  title: The flush of unschedulablePods does not reach gated pods
  upstream: [139162, 139331, 140637, 140685]

B26:
  title: A pod's own update bypasses its backoff
  upstream: [98829, 98828]
  earlier: "..1.20"

B29:
  title: An update to a pod in flight queues it a second time
  upstream: [118226, 125578]
  earlier: ".."

B30:
  title: An update to a pod in flight is missing from the pod that is requeued
  upstream: [141645, 129967]
  fix: Have the queue remember the latest update to a pod in flight, and requeue that version.
  hidden: race

B30b:
  title: Done comes before binding, so an update queues the pod a second time
  upstream: [141645, 129967]
  fix: Keep the pod in flight until its binding cycle has ended.
  hidden: race

B31:
  title: A pod that is popped and skipped stays in flight
  upstream: [126962, 120622]

B32:
  title: Popping a pod that is already in flight leaks its first item of inFlightEvents
  upstream: [127016]
  needs: B29

B33:
  title: The failure handler takes a recreated pod for the deleted one of the same name
  upstream: [138324, 138316, 138435, 138434]
  earlier: ".."

B34:
  title: A pod is requeued before Done, and Pop discards it as a duplicate
  upstream: [139450, 139186]
  fix: Call Done under the same lock that puts the pod back in the queue.
  hidden: race

B36:
  title: Forgetting an assumed pod wakes no other pod
  upstream: [103805, 96478]
  earlier: "..1.22"
  needs: B60

B38:
  title: A pod that fails at Reserve or Permit stays assumed
  upstream: [93831, 93830]

B41:
  title: A victim that was waiting at Permit goes to unschedulablePods
  upstream: [135719, 100325]
  earlier: "1.22.."

B43:
  title: A deleted preemptor stays nominated
  upstream: [102498, 102339, 102667, 109248]
  earlier: "1.19..1.21"

B44:
  title: A pod that is already bound is nominated
  upstream: [109245, 109236, 109246, 109247, 109248]
  earlier: "1.21.."
  needs: B29

B45:
  title: A nomination is kept when preemption can no longer help
  upstream: [106816, 106780, 85677, 107109]
  earlier: "..1.22"

B46:
  title: Deleting a nominated pod, or moving its nomination, wakes no other pod
  upstream: [129058, 126700, 135392]
  earlier: ".."
  needs: N18

B46b:
  title: Hints skip the events of nominated pods
  upstream: [129058, 126700, 135392]

B47:
  title: A pod that loses its nomination is not retried
  upstream: [128067, 138132]
  fix: Activate a pod whose nominatedNodeName another preemptor has cleared.

B49:
  title: A nominated pod may not preempt again although its node has become unresolvable
  upstream: [92604, 92600, 114623, 104266]
  earlier: "..1.18"

B49b:
  title: A nominated pod may not preempt again while a pod that is no victim terminates on its node
  upstream: [92604, 92600, 114623, 104266]
  earlier: ".."

B51:
  title: A victim that violates a PodDisruptionBudget is taken for the most important victim
  upstream: [128307, 128431, 128434, 128435]
  earlier: ".."

B53:
  title: A preemptor's only wake-up comes while its own preemption still gates it
  upstream: [140054, 140082, 141694, 142294, 133167]
  needs: B62
  fix: When a preemption ends, activate its preemptor if that pod is gated.

B54:
  title: The gauges drift when a pod is ungated
  upstream: [113946, 113945, 135368, 133464]

B54b:
  title: The gauges drift when an unschedulable pod becomes gated
  upstream: [113946, 113945, 135368, 133464]

B57:
  title: An event about a volume or a claim reaches the queue before VolumeBinding's cache
  upstream: [133929, 73216]
  hidden: race

B59:
  title: NodeVolumeLimits does not register for the deletion of a VolumeAttachment
  upstream: [126263, 125279, 128337]

B60:
  title: A pod that is deleted while it is being bound keeps its room
  upstream: [134157]
  earlier: ".."
  baseline: "1.35"

B61:
  title: An eviction fails if its victim is gone already, so the preemptor is retried at once
  upstream: [134294, 134217]
  earlier: ".."
  needs: B60

B62:
  title: A second preemption can start while the pod's first one still evicts its last victim
  upstream: [134730, 134249]
  baseline: "1.35"

B63:
  title: A preemptor stays gated if its last victim was deleted before the eviction
  upstream: [142623, 141694]
  baseline: "1.37"
  fix: Activate a gated preemptor if its last victim was gone already.

B64:
  title: A preemption whose victims are all gone already activates its preemptor, again and again
  upstream: [134245, 134247, 134217]
  earlier: "1.34.0..1.34.1"
  needs: B60

B65:
  title: The nomination of a pod that arrives gated holds no room
  upstream: [139057]

B66:
  title: A cleared nomination stays in the nominator, under an empty node name
  upstream: [139904]
  earlier: ".."

B67:
  title: A pod that was recreated while the watch was broken is handled as an update of the old one
  upstream: [144205, 144206]
  earlier: ".."
  baseline: "1.36"

B68:
  title: The gauge of unschedulable pods by plugin leaks when a pod is gated again, or is deleted
  upstream: [135981]

B69:
  title: The gauge of unschedulable pods by plugin leaks when a requeued pod is deleted
  upstream: [138482]

B70:
  title: A pod's own namespaceSelector with a negative operator matches the excluded namespaces too
  upstream: [141563, 142050]
  altersFilter: true

B71:
  title: A spread constraint with an empty selector counts no pod
  upstream: [141340]
  altersFilter: true
  fix: Count every pod of the namespace for an empty selector.

B72:
  title: Preemption ignores a PodDisruptionBudget with an empty selector, and pods without labels
  upstream: [141785]
  earlier: ".."
  fix: >-
    Treat an empty selector as one that matches every pod of the namespace, and match pods without
    labels too.

B73:
  title: A pod in a resize counts as the sum of each container's largest request
  upstream: [140047]
  altersFilter: true

B74:
  title: DynamicResources does not register for the deletion of an allocated claim
  upstream: [140831]

B75:
  title: After a failed PreBind, the devices of a claim that was allocated count as free
  upstream: [143450]
  baseline: "1.37"
  hidden: race
  fix: Do not set the claim cache back to the informer's object in Unreserve.

N01:
  title: NodeAffinity's hint misses a node that comes to meet addedAffinity
  fix: Compare the old and the new node by addedAffinity as well as by the pod's own affinity.

N02:
  title: NodeResourcesFit's node hint does not ignore the ignored resources
  fix: Leave out the ignored resources when the hint tests whether the pod fits the node.

N03:
  title: NodeVolumeLimits does not register for new nodes
  fix: Register for the addition of a node.

N04:
  title: NodeVolumeLimits misses a limit that is removed
  fix: Requeue the pod when a driver of the CSINode loses its limit.

N05:
  title: NodeVolumeLimits does not register for changes to claims, volumes and storage classes
  fix: Register for changes to claims, volumes and storage classes.

N06:
  title: NodeVolumeLimits' attachment hint forgets ephemeral volumes
  fix: Count a pod's ephemeral volumes as claims in the hint for a VolumeAttachment.

N07:
  title: PodTopologySpread does not register for a counted pod that starts terminating
  fix: Register for the update with which a counted pod starts terminating.

N08:
  title: PodTopologySpread's hint misses a node that enters or leaves the pod's node affinity
  fix: Requeue the pod when a node starts or stops meeting its node affinity.

N09:
  title: PodTopologySpread's hint misses that the pod's own labels changed its selector
  fix: Requeue the pod when a change to its labels changes the selector of one of its constraints.

N10:
  title: PodTopologySpread does not register for the objects that its default selector comes from
  fix: Register for changes to Services, ReplicaSets, StatefulSets and ReplicationControllers.

N11:
  title: PodTopologySpread's hint queues for taints that it ignores
  fix: Look at a node's taints only for a constraint with nodeTaintsPolicy Honor.

N12:
  title: PodTopologySpread's AddPod and RemovePod count pods that PreFilter does not
  fix: Count an added or a removed pod by the same test as PreFilter.

N13:
  title: InterPodAffinity's hint skips a new node for a pod that has no terms
  fix: Requeue a pod that has no terms for any new node.

N14:
  title: InterPodAffinity's hint misses node labels that the pod's terms do not gain from
  fix: >-
    Requeue the pod for any change to a node's labels, since the hint cannot see the terms of
    assigned pods.

N15:
  title: InterPodAffinity does not register for deleted nodes
  fix: Register for the deletion of a node.

N16:
  title: A pod deleted after the failure handler read it is queued anyway
  fix: Mark a pod that is deleted while in flight, and drop it when it comes back.
  hidden: race

N17:
  title: A new toleration emits no event unless the list grows
  fix: Emit UpdatePodToleration whenever the tolerations differ.

N18:
  title: A nomination that ends only in the scheduler's memory wakes no other pod
  fix: Emit the deletion of an assigned pod whenever the nominator drops or moves a nomination.

N19:
  title: A change to a nominated pod wakes no other pod
  fix: For an update to a nominated pod, emit the events of the same update to an assigned pod.

N20:
  title: An update to an assumed pod reaches no hint
  fix: Record an update to an assumed pod among its in-flight events.
  hidden: plugin

N21:
  title: A node's deletion is sent to the queue before the cache forgets the node
  fix: Remove the node from the cache before the event goes to the queue.
  hidden: race

N22:
  title: Namespaces, Services and other built-in kinds have no event handler
  fix: Install an event handler for every kind that a plugin registers for.

N23:
  title: PreFilter decides to Skip without looking at nominated pods
  fix: Do not let a plugin Skip if a nominated pod could make its Filter reject.

N24:
  title: NodeVolumeLimits does not register for an assigned pod that shares the pod's volumes
  fix: Register for the addition of an assigned pod.

N25:
  title: The status patch is computed from a stale copy of the pod
  fix: >-
    Always write nominatedNodeName in the status patch, whatever the scheduler's copy of the pod
    says.
  hidden: race

N26:
  title: A plugin that rejects only in the preemption dry run is not a rejector
  fix: Record the plugins that reject the pod in the dry run among its rejectors.

N27:
  title: A pod goes to unschedulablePods when its synchronous preemption fails
  needs: SchedulerAsyncPreemption=false

N28:
  title: A change to a pod between its assumption and its binding wakes no other pod
  fix: When the bound pod replaces the assumed one, emit events for what differs between them.

N29:
  title: >-
    preCheck withholds a node's event, and the rejector does not register for what later makes the
    node pass
  needs: SchedulerQueueingHints=false

N30:
  title: The node hints of three plugins look only at the new state of the node

N31:
  title: InterPodAffinity's hint queues for any label of a node that has a topology key

N32:
  title: Activating a pod that is in flight does nothing

N33:
  title: PodTopologySpread's hint skips the pod's own update

N34:
  title: NodeVolumeLimits does not register for a limit that rises

N35:
  title: A nominated pod that is skipped because it terminates keeps its nomination
  fix: Delete the nomination of a pod that is skipped.
  hidden: inside

N36:
  title: >-
    A nominated pod that waits for its victims is not woken by their deletion unless a rejector's
    hint queues it
  fix: Requeue a nominated pod when a victim on its node is deleted, whichever plugins rejected it.

N37:
  title: preCheck does not ignore the ignored resources
  needs: PreCheck=true

N38:
  title: preCheck withholds a node's event from a pod that could preempt there
  needs: PreCheck=true

N39:
  title: A nomination outlives a dry run that ends in an error
  fix: Clear the nomination if the dry run ends in an error.
  hidden: plugin

N40:
  title: A deleted preemptor stays nominated if a new pod has its name
  fix: Have the nominator compare UIDs when it looks the pod up in the lister.
  hidden: race

N41:
  title: >-
    PodTopologySpread does not register for a change of the pod's controller, which changes its
    default selector
  fix: Register for the pod's own update, and requeue it if its controller has changed.

N42:
  title: >-
    InterPodAffinity's hint misses a pod that leaves one anti-affinity term and still matches
    another
  fix: Requeue the pod if the other pod stops matching any one term.

N43:
  title: An eviction deletes a new pod that has the name of the victim
  baseline: "1.37"
  fix: Give the patch and the deletion the victim's UID as a precondition.

N44:
  title: Removing a pod frees its host port although another pod on the node has the same one
  fix: Count the users of each host port.

N45:
  title: VolumeRestrictions' hint misses the deletion of a pod of another namespace that used the disk
  fix: Compare inline disks before the namespace, which matters only to claims.

N46:
  title: Preemption takes a claim of the same name in another namespace for the pod's own
  altersFilter: true
  fix: Compare the namespace in VolumeRestrictions' AddPod and RemovePod.

N47:
  title: VolumeBinding misses that Unreserve has freed a volume or a selected node
  fix: Register for the deletion of an assigned pod, which follows Unreserve.

N48:
  title: VolumeBinding's CSIDriver hint looks at inline volumes instead of the claim's provisioner
  fix: Requeue the pod if the driver provisions one of its claims.

N49:
  title: VolumeBinding does not register for the deletion of a CSIDriver that tracks capacity
  fix: Register for the deletion of a CSIDriver.

N50:
  title: VolumeBinding does not register for the deletion of a volume that is reserved for the claim
  fix: Register for the deletion of a PersistentVolume.

N51:
  title: VolumeBinding does not register for the deletion of a CSINode with migrated plugins
  fix: Register for the deletion of a CSINode.

N52:
  title: DynamicResources misses that Unreserve has freed devices
  fix: Register for the deletion of an assigned pod, which follows Unreserve.

N53:
  title: DynamicResources' hint misses that the pod has become the owner of its generated claim
  fix: Compare the claim's owners as well as its status.

N54:
  title: A nominated pod that a plugin rejects at PreFilter keeps its nomination
  fix: >-
    Let DynamicResources' PostFilter return Unschedulable, and not an error, if its PreFilter has
    not run.

N55:
  title: DynamicResources does not register for the deletion of a ResourceSlice
  fix: Register for the deletion of a ResourceSlice.

N56:
  title: VolumeRestrictions does not register for the deletion of a node whose pod uses the claim
  fix: Register for the deletion of a node.
