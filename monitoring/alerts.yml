# Prometheus alert rules for the symptoms in docs/runbook.md. The thresholds suit a job that runs on
# live events, so change them for one that replays old ones.
groups:
  - name: flink-tsp
    rules:
      - alert: TspWatermarkMissing
        expr: max by (job_name, operator_name, input) (flink_taskmanager_job_task_operator_tsp_input_watermarkMissing) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Input {{ $labels.input }} of {{ $labels.job_name }} has no watermarks, so no transaction can run."
          remedy: Add a WatermarkStrategy with withIdleness, or use arrival order.

      - alert: TspFrontierLags
        expr: max by (job_name, operator_name) (flink_taskmanager_job_task_operator_tsp_frontierLagMillis) > 300000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.operator_name }} is over five minutes behind the clock."
          remedy: Find the input whose metric slowest is 1. Mend its source, or add idleness or tsp.quiet-wait.

      - alert: TspEventsHang
        expr: >
          max by (job_name, operator_name) (flink_taskmanager_job_task_operator_tsp_unreleased) > 0
          and max by (job_name, operator_name) (changes(flink_taskmanager_job_task_operator_tsp_frontier[5m])) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Events wait in {{ $labels.operator_name }}, and its frontier stands still."
          remedy: Set tsp.quiet-wait. If the log warns of a function that hangs, fail that event.

      - alert: TspFrontierAhead
        # The highest long is the end of a bounded job.
        expr: max by (job_name, operator_name) (flink_taskmanager_job_task_operator_tsp_frontier < 9e18) / 1000 > time() + 3600
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The frontier of {{ $labels.operator_name }} is over an hour ahead of the clock, so all events are late."
          remedy: Restore with tsp.frontier-reset, and add a TimestampGuard.

      - alert: TspEventsLate
        expr: sum by (job_name, operator_name, input) (rate(flink_taskmanager_job_task_operator_tsp_input_late[5m])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Events of {{ $labels.input }} come too late to run."
          remedy: Allow more disorder, wait longer for silent inputs, or set tsp.run-late-events.

      - alert: TspTransactionsFail
        expr: sum by (job_name, operator_name, input) (rate(flink_taskmanager_job_task_operator_tsp_input_failed[5m])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Transactions of {{ $labels.input }} fail."
          remedy: Read the exception of their outcomes. It names a bug or a limit.

      - alert: TspWorkersBusy
        expr: max by (job_name, operator_name) (flink_taskmanager_job_task_operator_tsp_workerUse) > 0.8
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The workers of {{ $labels.operator_name }} are nearly always busy."
          remedy: Give the shard more cores, or use more shards.

      - alert: TspHotRow
        # This needs tsp.metrics.hot-keys.
        expr: >
          max by (job_name, operator_name, table) (flink_taskmanager_job_task_operator_tsp_table_hottestKeyShare) > 0.5
          and on (job_name, operator_name) max by (job_name, operator_name) (
            flink_taskmanager_job_task_operator_tsp_workerUse * flink_taskmanager_job_task_operator_tsp_workers) > 0.8
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Most transactions of {{ $labels.operator_name }} use one row of {{ $labels.table }}, and keep a core busy."
          remedy: The metric hotKeys in Flink's web UI names the row. Split it, or make it a counter.

      - alert: TspCacheMisses
        expr: >
          sum by (job_name, operator_name, table) (rate(flink_taskmanager_job_task_operator_tsp_table_cacheMisses[5m]))
          > sum by (job_name, operator_name, table) (rate(flink_taskmanager_job_task_operator_tsp_table_cacheHits[5m]))
          and on (job_name, operator_name) max by (job_name, operator_name) (
            flink_taskmanager_job_task_operator_tsp_workerUse * flink_taskmanager_job_task_operator_tsp_workers) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.operator_name }} is busy, and most rows of {{ $labels.table }} are not in its cache."
          remedy: On RocksDB, raise tsp.cache.memory.

      - alert: TspShardsWait
        expr: >
          avg by (job_name, operator_name, input) (rate(flink_taskmanager_job_task_operator_tsp_input_waitNanos[5m])) / 1e9 > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The shards of {{ $labels.operator_name }} spend over a quarter of their time waiting for rows of {{ $labels.input }}."
          remedy: See "What holds several shards back" in the runbook.

      - alert: TspBacklogSpills
        expr: sum by (job_name, operator_name) (flink_taskmanager_job_task_operator_tsp_unreleasedSpilled) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "So many events wait in {{ $labels.operator_name }} that they spill, and its checkpoints grow."
          remedy: Use watermark alignment, and RocksDB with incremental checkpoints.

      - alert: TspKafkaTransactionsLost
        expr: >
          sum by (job_name, operator_name) (flink_taskmanager_job_task_operator_tsp_kafka_transactionsLost
            + flink_taskmanager_job_task_operator_tsp_kafka_transactionsInDoubt) > 0
        labels: {severity: critical}
        annotations:
          summary: "A topic of {{ $labels.job_name }} lacks records, or may. The tables are right."
          remedy: The log says which. Raise transaction.timeout.ms.

      - alert: TspKafkaTransactionOld
        expr: max by (job_name, operator_name) (flink_taskmanager_job_task_operator_tsp_kafka_transactionAgeMillis) > 300000
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No checkpoint has committed the records of {{ $labels.operator_name }} for five minutes."
          remedy: Mend the checkpoints before the transaction times out.

      - alert: TspKafkaRecordsInParts
        expr: sum by (job_name, operator_name) (rate(flink_taskmanager_job_task_operator_tsp_kafka_recordsInParts[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.operator_name }} writes records that are too large for one message."
          remedy: Raise max.request.size and max.message.bytes.

      - alert: TspJobRestarts
        expr: max by (job_name) (increase(flink_jobmanager_job_numRestarts[15m])) > 3
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job_name }} restarts again and again."
          remedy: If each failure names the same event, add it to tsp.fail-events.
