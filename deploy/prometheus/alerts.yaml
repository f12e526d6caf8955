# Every worker repeats the pool's figures, hence the max. Two pools of one name are told apart by their namespace.
groups:
  - name: boardpool
    rules:
      - alert: BoardpoolAbsent
        expr: absent(boardpool_redis_up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is scraped. Check the pods, and Prometheus's token and label.

      - alert: BoardpoolRedisDown
        expr: max by (namespace, pool) (boardpool_redis_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker can use Redis, so nothing is sent. The workers' logs say why.

      - alert: BoardpoolWorkerCutOff
        expr: boardpool_redis_up == 0 and on (namespace, pool) boardpool_redis_up == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: This worker cannot use Redis, though others can. Its log says why.

      - alert: BoardpoolNoLeader
        expr: max by (namespace, pool) (boardpool_leader) == 0 and on (namespace, pool) boardpool_redis_up == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker leads, so nobody polls. Look at the lock in Redis.

      # A worker's first 429 makes a series that starts at 1, in which increase() sees nothing.
      - alert: BoardpoolRateLimited
        expr: |
          count by (namespace, pool, method) (
            increase(boardpool_requests_total{status="429"}[15m]) > 0
            or (
              boardpool_requests_total{status="429"}
              unless last_over_time(boardpool_requests_total{status="429"}[1d] offset 15m)
            )
          )
        labels: {severity: warning}
        annotations:
          summary: The board answered 429. Look for traffic that bypasses the pool, or lower the limits.

      - alert: BoardpoolPollingFailing
        expr: max by (namespace, pool) (boardpool_polling_failing) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Polling keeps failing. See last_error in the status.

      # Twice the longest default --read-interval. The age is +Inf during a first quarantine, which `for` outlasts.
      - alert: BoardpoolReadsStale
        expr: |
          max by (namespace, pool) (boardpool_last_read_age_seconds) > 1800
          unless on (namespace, pool) boardpool_hold_remaining_seconds{kind="paused"} > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Agents see an old board. See holds and last_error in the status.

      - alert: BoardpoolLongHold
        expr: max by (namespace, pool, kind) (boardpool_hold_remaining_seconds) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The pool has been held for half an hour. See holds in the status.

      - alert: BoardpoolPostsLate
        expr: |
          max by (namespace, pool) (boardpool_outbox_oldest_age_seconds) > 900
          unless on (namespace, pool) boardpool_hold_remaining_seconds{kind="paused"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A post has waited over 15 minutes. See posts and holds in the status.

      - alert: BoardpoolPostsGivenUp
        expr: max by (namespace, pool) (boardpool_outbox_posts{state="given_up"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Posts wait for a person. List them with boardpool outbox.

      - alert: BoardpoolConsumerBehind
        expr: max by (namespace, pool, group) (boardpool_consumer_lag + boardpool_consumer_pending) > 100
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: This consumer group is behind. Start its agents, or remove the group.
