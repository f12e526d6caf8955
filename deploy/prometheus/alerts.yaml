# Every worker repeats the pool's figures, hence the max. Two pools of one name are told apart by their namespace.
# One outage can hit hundreds of boards. So for over five boards at once, the alerts that are built on a recorded series
# fire once, without the label pool, and their value is the number of boards. The single boards' alerts give way only
# when that one fires, so none ends while an outage grows.
groups:
  - name: boardpool
    rules:
      - alert: BoardpoolAbsent
        expr: absent(boardpool_redis_up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is scraped. Check the pods, and Prometheus's token and label.

      - record: boardpool:redis_down
        expr: max by (namespace, pool) (boardpool_redis_up) == 0
      - alert: BoardpoolRedisDown
        expr: |
          (
            boardpool:redis_down unless on (namespace)
            time() - ALERTS_FOR_STATE{alertname="BoardpoolRedisDown", pool=""} >= 120
          )
          or count by (namespace) (boardpool:redis_down) > 5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker can use Redis, so nothing is sent. The workers' logs say why.

      - record: boardpool:worker_cut_off
        expr: boardpool_redis_up == 0 and on (namespace, pool) boardpool_redis_up == 1
      - alert: BoardpoolWorkerCutOff
        expr: |
          (
            boardpool:worker_cut_off unless on (namespace, instance)
            time() - ALERTS_FOR_STATE{alertname="BoardpoolWorkerCutOff", pool=""} >= 300
          )
          or count by (namespace, instance) (boardpool:worker_cut_off) > 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: This worker cannot use Redis, though others can. Its log says why.

      - record: boardpool:no_leader
        expr: max by (namespace, pool) (boardpool_leader) == 0 and on (namespace, pool) boardpool_redis_up == 1
      - alert: BoardpoolNoLeader
        expr: |
          (
            boardpool:no_leader unless on (namespace)
            time() - ALERTS_FOR_STATE{alertname="BoardpoolNoLeader", pool=""} >= 120
          )
          or count by (namespace) (boardpool:no_leader) > 5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker leads, so nobody polls. Look at the lock in Redis.

      - alert: BoardpoolConfigProblem
        expr: max by (namespace) (boardpool_config_problem) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A worker keeps its earlier settings, and may not start again. See config_problem in /v1/boards.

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
      - record: boardpool:reads_stale
        expr: |
          max by (namespace, pool) (boardpool_last_read_age_seconds) > 1800
          unless on (namespace, pool) boardpool_hold_remaining_seconds{kind="paused"} > 0
      - alert: BoardpoolReadsStale
        expr: |
          (
            boardpool:reads_stale unless on (namespace)
            time() - ALERTS_FOR_STATE{alertname="BoardpoolReadsStale", pool=""} >= 600
          )
          or count by (namespace) (boardpool:reads_stale) > 5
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

      - alert: BoardpoolPostsInReview
        expr: max by (namespace, pool) (boardpool_outbox_posts{state="review"}) > 0
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: Posts wait for approval, and will expire without it. List them with boardpool outbox --review.

      - alert: BoardpoolConsumerBehind
        expr: max by (namespace, pool, group) (boardpool_consumer_lag + boardpool_consumer_pending) > 100
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: This consumer group is behind. Start its agents, or remove the group.
