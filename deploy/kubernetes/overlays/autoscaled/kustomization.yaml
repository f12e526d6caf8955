# The base with 3 to 10 workers. Any other overlay can name the same component.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: boardpool

resources:
  - ../../base

components:
  - ../../components/autoscaler
