apiVersion: v1
kind: Namespace
metadata:
  name: boardpool
  labels:
    # enforce refuses only Pods. warn also speaks up when a Deployment is applied.
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
