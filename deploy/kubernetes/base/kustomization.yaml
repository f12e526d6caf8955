# Three workers and their Redis. It needs a board in boards.yaml, and the Secret boardpool-tokens: see docs/deploying.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: boardpool

resources:
  - namespace.yaml
  - workers.yaml
  - redis.yaml

configMapGenerator:
  # Its name has no hash, so a change reaches the running workers and restarts none. Add profiles of your own to it.
  - name: boardpool-config
    files:
      - boards.yaml
    options:
      disableNameSuffixHash: true

  # Any setting of docs/reference/settings.md can go here. A change restarts the workers one by one.
  - name: boardpool-settings
    literals:
      - BOARDPOOL_CONFIG=/etc/boardpool-config/boards.yaml
      - BOARDPOOL_CONTACT=
      - BOARDPOOL_REDIS=redis://redis:6379
      # True of redis.yaml, which syncs each write and has no replica. Set it anew for another Redis.
      - BOARDPOOL_REDIS_DURABLE=true
      - BOARDPOOL_REDIS_PASSWORD_FILE=/etc/boardpool/redis-password
      - BOARDPOOL_API_TOKEN_FILE=/etc/boardpool/api-token
      - BOARDPOOL_LOG_FORMAT=json
      # A new pod remembers nothing, so it cannot tell a new Redis from one that lost the budget.
      - BOARDPOOL_COLD_START=wait
