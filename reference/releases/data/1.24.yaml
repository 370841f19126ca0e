# How kube-scheduler 1.24 differs from its parent. README.md in this folder has the format.
version: 1.24.3
parent: "1.23"
confirmed: true

features:
  AllFiltersRun: present
  FlushAfterFiveMinutes: present
  PreCheckOfEveryTaint: absent

defects:
  S06: fixed
  S08b: present
  S12: present
  B19: present
  B44: fixed
  B68: present
  B69: present
