# The examples with which --help ends, by command. Each key is printed as a comment above its
# command line. docs/manual_test.py runs them.
schedcheck:
  Why are my pods pending?: kubectl get nodes,pods,namespaces -A -o json | schedcheck explain -
  Can a pod of these manifests get stuck?: schedcheck check deploy/
  Are the hints of this plugin right?: schedcheck prove quota.yaml
  Show the flags of a command: schedcheck check --help
explain:
  Explain every pending pod: kubectl get nodes,pods,namespaces -A -o json | schedcheck explain -
  Explain one pod, with the names of the nodes: schedcheck explain dump.yaml --pod shop/cache-0 --verbose
check:
  Check the pending pods of a cluster: kubectl get nodes,pods,namespaces -A -o json | schedcheck check -
  Check a Helm chart, and write an HTML report: helm template ./chart | schedcheck check - --html report.html
  Check an assigned pod on several releases: schedcheck check dump.yaml --pod shop/db-0 --release 1.33..1.37
  In CI, fail only on new findings: schedcheck check deploy/ --known known.json --junit report.xml
replay:
  Replay a finding step by step: schedcheck replay findings/no-lost-wakeup-1.json
  See which releases have the finding: schedcheck replay findings/no-lost-wakeup-1.json --release 1.29..1.37
fuzz:
  Test your plugin in random worlds: schedcheck fuzz --plugin quota.yaml --runs 5000
  Make long runs in one cluster: schedcheck fuzz dump.yaml --seed 7 --keep-going
hunt:
  Find one bug, and print its trace: schedcheck hunt B12
  Find all bugs, and write a scenario for each: schedcheck hunt --out scenarios
prove:
  Prove your own plugin file: schedcheck prove quota.yaml
  Repair its hints, and print them as Go: schedcheck prove quota.yaml --fix fixed.yaml
  Prove an in-tree plugin of one release: schedcheck prove NodeAffinity --release 1.32 --html report.html
conform:
  Test a real kube-scheduler: schedcheck conform --kube-bin /opt/kubernetes/bin
  Test your own scheduler through an adapter: schedcheck conform --adapter ./my-adapter --known known.json
drift:
  Compare the plugin files with upstream's plugins: schedcheck drift --adapter ./upstream --cases 1000
serve:
  Use the reference for 1.33 as the target of conform: schedcheck conform --adapter 'schedcheck serve --release 1.33'
list:
  List the known bugs: schedcheck list defects
  List the releases as JSON: schedcheck list releases --json
completion:
  Write the script for bash: schedcheck completion bash
  Write the script for fish: schedcheck completion fish
