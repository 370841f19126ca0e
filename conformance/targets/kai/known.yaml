apiVersion: schedcheck/v1
kind: KnownFailures
failures: []
