# The workers alone. Name your Redis below, without its password, which is in the Secret.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: boardpool

resources:
  - ../../base

configMapGenerator:
  - name: boardpool-settings
    behavior: merge
    literals:
      # redis://HOST:6379, rediss://USER@HOST:6379, redis-sentinel://... or redis-cluster://...
      - BOARDPOOL_REDIS=
      # true only if it loses no write that it acknowledged: see docs/reference/restarts.md.
      - BOARDPOOL_REDIS_DURABLE=false
      # For a private authority, add its certificate to the Secret and say /etc/boardpool/redis-ca.
      - BOARDPOOL_REDIS_CA_FILE=

patches:
  - target:
      labelSelector: app.kubernetes.io/name=redis
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata:
        name: any
