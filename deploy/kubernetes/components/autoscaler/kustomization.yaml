# More replicas serve more agents. They add no budget. Needs the cluster's metrics server.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - autoscaler.yaml

patches:
  # Or each apply would undo the autoscaler's choice.
  - target: {kind: Deployment, name: boardpool}
    patch: |
      - {op: remove, path: /spec/replicas}
