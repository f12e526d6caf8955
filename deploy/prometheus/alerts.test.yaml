# Each step lists all the alerts that fire at that time, so one without samples says that none does.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a first quarantine, a change of leader and a short backoff raise nothing
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x90}
      - {series: 'boardpool_redis_up{pool="main", instance="b"}', values: 1x90}
      - {series: 'boardpool_leader{pool="main", instance="a"}', values: 1x10 0x79}
      - {series: 'boardpool_leader{pool="main", instance="b"}', values: 0x11 1x78}
      - {series: 'boardpool_hold_remaining_seconds{pool="main", instance="a", kind="quarantine", method="GET"}', values: 130 70 10 0x87}
      - {series: 'boardpool_hold_remaining_seconds{pool="main", instance="a", kind="backoff", method="GET"}', values: 0x20 60 0x68}
      - {series: 'boardpool_last_read_age_seconds{pool="main", instance="a"}', values: Inf Inf Inf 0+60x15 0+60x15 0+60x15}
      - {series: 'boardpool_requests_total{pool="main", instance="a", method="GET", status="200"}', values: 1+2x90}
      - {series: 'boardpool_polling_failing{pool="main", instance="a"}', values: 0x90}
      - {series: 'boardpool_outbox_posts{pool="main", instance="a", state="waiting"}', values: 5x90}
      - {series: 'boardpool_outbox_posts{pool="main", instance="a", state="given_up"}', values: 0x90}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 2m}
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 11m}
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 21m}
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 45m}

  - name: workers that vanish are missed
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x5 stale}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 10m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 11m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolAbsent", severity="critical"}'
            value: 1

  - name: an outage of Redis is one alert, not one for each worker and the leader
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x4 0x20}
      - {series: 'boardpool_redis_up{pool="main", instance="b"}', values: 1x4 0x20}
      - {series: 'boardpool_leader{pool="main", instance="a"}', values: 1x4 0x20}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 6m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolRedisDown", severity="critical", pool="main"}'
            value: 1

  - name: the alerts of five boards last until the one for six fires
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="b1", instance="a"}', values: 0x20}
      - {series: 'boardpool_redis_up{pool="b2", instance="a"}', values: 0x20}
      - {series: 'boardpool_redis_up{pool="b3", instance="a"}', values: 0x20}
      - {series: 'boardpool_redis_up{pool="b4", instance="a"}', values: 0x20}
      - {series: 'boardpool_redis_up{pool="b5", instance="a"}', values: 0x20}
      - {series: 'boardpool_redis_up{pool="b6", instance="a"}', values: 1x9 0x10}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples: [{labels: "{}", value: 5}]
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: "{}", value: 1}]

  - name: a worker that alone has lost Redis is named
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x90}
      - {series: 'boardpool_redis_up{pool="main", instance="b"}', values: 0x20}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 4m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 5m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolWorkerCutOff", severity="warning", pool="main", instance="b"}'
            value: 1

  - name: a pool without a leader is reported
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x90}
      - {series: 'boardpool_leader{pool="main", instance="a"}', values: 0x20}
      - {series: 'boardpool_leader{pool="main", instance="b"}', values: 0x20}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 1m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 2m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolNoLeader", severity="critical", pool="main"}'
            value: 1

  - name: the first 429 is reported, and so is a later one
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x90}
      - {series: 'boardpool_requests_total{pool="main", instance="a", method="POST", status="429"}', values: _x10 1x39 2x40}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 9m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 10m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolRateLimited", severity="warning", pool="main", method="POST"}'
            value: 1
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 30m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 51m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolRateLimited", severity="warning", pool="main", method="POST"}'
            value: 1
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 70m}

  - name: an old 429 does not come back after missed scrapes
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x90}
      - {series: 'boardpool_requests_total{pool="main", instance="a", method="GET", status="429"}', values: 1x29 stale _x9 1x40}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 41m}
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 50m}

  - name: failing polls warn first, and page once the board is old
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x90}
      - {series: 'boardpool_polling_failing{pool="main", instance="a"}', values: 1x90}
      - {series: 'boardpool_last_read_age_seconds{pool="main", instance="a"}', values: 0+60x90}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 4m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 40m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolPollingFailing", severity="warning", pool="main"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 41m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolPollingFailing", severity="warning", pool="main"}'
            value: 1
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolReadsStale", severity="critical", pool="main"}'
            value: 1

  - name: a board that was never read is stale
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x90}
      - {series: 'boardpool_last_read_age_seconds{pool="main", instance="a"}', values: Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 9m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 10m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolReadsStale", severity="critical", pool="main"}'
            value: 1

  - name: a forgotten pause is one warning, not old reads and late posts too
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x90}
      - {series: 'boardpool_hold_remaining_seconds{pool="main", instance="a", kind="paused", method="GET"}', values: 7200-60x90}
      - {series: 'boardpool_hold_remaining_seconds{pool="main", instance="a", kind="paused", method="POST"}', values: 7200-60x90}
      - {series: 'boardpool_last_read_age_seconds{pool="main", instance="a"}', values: 0+60x90}
      - {series: 'boardpool_outbox_oldest_age_seconds{pool="main", instance="a"}', values: 0+60x90}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 29m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 60m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolLongHold", severity="warning", pool="main", kind="paused"}'
            value: 1

  - name: a post that waits too long is reported
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x90}
      - {series: 'boardpool_outbox_oldest_age_seconds{pool="main", instance="a"}', values: 0+60x90}
      - {series: 'boardpool_hold_remaining_seconds{pool="main", instance="a", kind="paused", method="POST"}', values: 0x90}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 20m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 21m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolPostsLate", severity="warning", pool="main"}'
            value: 1

  - name: a post that gave up is reported once, until a person has dealt with it
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x90}
      - {series: 'boardpool_outbox_posts{pool="main", instance="a", state="given_up"}', values: 1x10 0x10}
      - {series: 'boardpool_outbox_posts{pool="main", instance="b", state="given_up"}', values: 1x10 0x10}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 10m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolPostsGivenUp", severity="warning", pool="main"}'
            value: 1
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 11m}

  - name: posts in review are reported once nobody has cleared them for four hours
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x300}
      - {series: 'boardpool_outbox_posts{pool="main", instance="a", state="review"}', values: 2x240 0x10}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 239m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 240m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolPostsInReview", severity="warning", pool="main"}'
            value: 1
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 241m}

  - name: a group that stays behind is named, and one that catches up is not
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="main", instance="a"}', values: 1x90}
      - {series: 'boardpool_consumer_lag{pool="main", instance="a", group="stuck"}', values: 60x30}
      - {series: 'boardpool_consumer_pending{pool="main", instance="a", group="stuck"}', values: 60x30}
      - {series: 'boardpool_consumer_lag{pool="main", instance="a", group="busy"}', values: 500-50x10 0x20}
      - {series: 'boardpool_consumer_pending{pool="main", instance="a", group="busy"}', values: 1x30}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 14m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolConsumerBehind", severity="warning", pool="main", group="stuck"}'
            value: 1

  - name: an outage of Redis under many boards is one alert, and the few that stay down are then named
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="b1", instance="a"}', values: 0x30}
      - {series: 'boardpool_redis_up{pool="b2", instance="a"}', values: 0x30}
      - {series: 'boardpool_redis_up{pool="b3", instance="a"}', values: 0x10 1x19}
      - {series: 'boardpool_redis_up{pool="b4", instance="a"}', values: 0x10 1x19}
      - {series: 'boardpool_redis_up{pool="b5", instance="a"}', values: 0x10 1x19}
      - {series: 'boardpool_redis_up{pool="b6", instance="a"}', values: 0x10 1x19}
      - {series: 'boardpool_redis_up{pool="b7", instance="a"}', values: 1x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 5m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolRedisDown", severity="critical"}'
            value: 1
      - expr: ALERTS{alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolRedisDown", severity="critical", pool="b1"}'
            value: 1
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolRedisDown", severity="critical", pool="b2"}'
            value: 1

  - name: the alerts of five boards last until the one for six fires
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="b1", instance="a"}', values: 0x20}
      - {series: 'boardpool_redis_up{pool="b2", instance="a"}', values: 0x20}
      - {series: 'boardpool_redis_up{pool="b3", instance="a"}', values: 0x20}
      - {series: 'boardpool_redis_up{pool="b4", instance="a"}', values: 0x20}
      - {series: 'boardpool_redis_up{pool="b5", instance="a"}', values: 0x20}
      - {series: 'boardpool_redis_up{pool="b6", instance="a"}', values: 1x9 0x10}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples: [{labels: "{}", value: 5}]
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: "{}", value: 1}]

  - name: a worker that alone has lost the Redis of many boards is named once
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="b1", instance="a"}', values: 1x10}
      - {series: 'boardpool_redis_up{pool="b2", instance="a"}', values: 1x10}
      - {series: 'boardpool_redis_up{pool="b3", instance="a"}', values: 1x10}
      - {series: 'boardpool_redis_up{pool="b4", instance="a"}', values: 1x10}
      - {series: 'boardpool_redis_up{pool="b5", instance="a"}', values: 1x10}
      - {series: 'boardpool_redis_up{pool="b6", instance="a"}', values: 1x10}
      - {series: 'boardpool_redis_up{pool="b1", instance="b"}', values: 0x10}
      - {series: 'boardpool_redis_up{pool="b2", instance="b"}', values: 0x10}
      - {series: 'boardpool_redis_up{pool="b3", instance="b"}', values: 0x10}
      - {series: 'boardpool_redis_up{pool="b4", instance="b"}', values: 0x10}
      - {series: 'boardpool_redis_up{pool="b5", instance="b"}', values: 0x10}
      - {series: 'boardpool_redis_up{pool="b6", instance="b"}', values: 0x10}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 6m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolWorkerCutOff", severity="warning", instance="b"}'
            value: 1

  - name: many boards without a leader, and so with old reads, page once for each
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="b1", instance="a"}', values: 1x20}
      - {series: 'boardpool_redis_up{pool="b2", instance="a"}', values: 1x20}
      - {series: 'boardpool_redis_up{pool="b3", instance="a"}', values: 1x20}
      - {series: 'boardpool_redis_up{pool="b4", instance="a"}', values: 1x20}
      - {series: 'boardpool_redis_up{pool="b5", instance="a"}', values: 1x20}
      - {series: 'boardpool_redis_up{pool="b6", instance="a"}', values: 1x20}
      - {series: 'boardpool_leader{pool="b1", instance="a"}', values: 0x20}
      - {series: 'boardpool_leader{pool="b2", instance="a"}', values: 0x20}
      - {series: 'boardpool_leader{pool="b3", instance="a"}', values: 0x20}
      - {series: 'boardpool_leader{pool="b4", instance="a"}', values: 0x20}
      - {series: 'boardpool_leader{pool="b5", instance="a"}', values: 0x20}
      - {series: 'boardpool_leader{pool="b6", instance="a"}', values: 0x20}
      - {series: 'boardpool_last_read_age_seconds{pool="b1", instance="a"}', values: 2000+60x20}
      - {series: 'boardpool_last_read_age_seconds{pool="b2", instance="a"}', values: 2000+60x20}
      - {series: 'boardpool_last_read_age_seconds{pool="b3", instance="a"}', values: 2000+60x20}
      - {series: 'boardpool_last_read_age_seconds{pool="b4", instance="a"}', values: 2000+60x20}
      - {series: 'boardpool_last_read_age_seconds{pool="b5", instance="a"}', values: 2000+60x20}
      - {series: 'boardpool_last_read_age_seconds{pool="b6", instance="a"}', values: 2000+60x20}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 11m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolNoLeader", severity="critical"}'
            value: 1
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolReadsStale", severity="critical"}'
            value: 1

  - name: a bad configuration is reported once for all workers, until it is mended
    interval: 1m
    input_series:
      - {series: 'boardpool_redis_up{pool="b1", instance="a"}', values: 1x20}
      - {series: 'boardpool_config_problem{instance="a"}', values: 1x10 0x9}
      - {series: 'boardpool_config_problem{instance="b"}', values: 1x10 0x9}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 4m}
      - expr: ALERTS{alertstate="firing"}
        eval_time: 5m
        exp_samples:
          - labels: 'ALERTS{alertstate="firing", alertname="BoardpoolConfigProblem", severity="warning"}'
            value: 1
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 11m}
