# The oldest release that is modelled. It has no parent, so this file lists all that it has.
# README.md in this folder has the format.
version: 1.23.5
confirmed: true

features:
  PreCheck: present
  PreCheckOfEveryTaint: present
  TaintFallback: present

defects:
  S02: hints off
  S06: present
  S08: present
  S10: present
  B01: present
  B02: present
  B03: present
  B06: present
  B08: present
  B09: present
  B11: present
  B29: present
  B33: present
  B41: present
  B44: present
  B46: present
  B47: present
  B49b: present
  B51: present
  B60: present
  B61: present
  B66: present
  B67: present
  B72: present
  N03: present
  N04: present
  N05: present
  N10: present
  N12: present
  N15: present
  N16: present
  N18: present
  N19: present
  N20: present
  N22: present
  N24: present
  N26: present
  N27: async off
  N28: present
  N29: present
  N32: present
  N34: present
  N35: present
  N36: present
  N37: present
  N38: present
  N39: present
  N40: present
  N43: present
  N44: present

# SchedulingGates and DynamicResources came later. They are listed here for their place in the
# order, and do nothing while the API server drops the fields that they read.
defaultPlugins:
  - SchedulingGates
  - PrioritySort
  - NodeUnschedulable
  - NodeName
  - TaintToleration
  - NodeAffinity
  - NodePorts
  - NodeResourcesFit
  - VolumeRestrictions
  - NodeVolumeLimits
  - VolumeBinding
  - VolumeZone
  - PodTopologySpread
  - InterPodAffinity
  - DynamicResources
  - DefaultPreemption
  - NodeResourcesBalancedAllocation
  - ImageLocality
  - DefaultBinder
