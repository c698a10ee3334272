# Prometheus alert rules for Sendonce. They expect the scrape job to be named "sendonce".
# Every instance reports the same backlog, so its gauges are taken by max, never by sum.
groups:
  - name: sendonce
    rules:
      - alert: SendonceDown
        expr: absent(up{job="sendonce"} == 1)
        for: 2m
        labels: { severity: page }
        annotations:
          summary: No instance answers scrapes.
          description: Check that the service runs, and that SENDONCE_METRICS_LISTEN is set.

      - alert: SendonceDatabaseUnreachable
        expr: sendonce_database_up == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot read its database."
          description: Callers get 503 and can retry with the same key. Backlog alerts are blind until it is back.

      - alert: SendonceOutcomeUnknown
        expr: max(sendonce_oldest_unknown_transfer_seconds) > 900
        for: 5m
        labels: { severity: page }
        annotations:
          summary: A transfer of {{ $value | humanizeDuration }} ago may or may not have been paid.
          description: List the transfers that are sending, and read their timelines. Do not refund or send again by hand.

      - alert: SendonceQueueStalled
        expr: |
          max by (queue) (sendonce_queue_age_seconds) > 300
            unless on (queue) label_replace(sendonce_provider_paused == 1, "queue", "$1", "provider", "(.+)")
        for: 5m
        labels: { severity: page }
        annotations:
          summary: Work in the queue {{ $labels.queue }} has been due for {{ $value | humanizeDuration }}.
          description: Check that some instance runs workers and has this provider configured, then the provider's latency.

      - alert: SendonceProviderFailing
        expr: |
          sum by (provider) (rate(sendonce_provider_calls_total{result=~"unknown|deferred"}[10m]))
            / sum by (provider) (rate(sendonce_provider_calls_total[10m])) > 0.2
        for: 10m
        labels: { severity: page }
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls to {{ $labels.provider }} fail."
          description: Payouts wait and are retried. Check the provider's status page and our credentials.

      - alert: SendonceFloatEmpty
        expr: max(sendonce_open_cases{kind="float_empty"}) > 0
        labels: { severity: page }
        annotations:
          summary: A provider has too little of our money to pay out.
          description: The review case names the provider and the currency. It closes when payouts flow again.

      - alert: SendonceFloatLow
        expr: max(sendonce_open_cases{kind="float_low"}) > 0
        labels: { severity: ticket }
        annotations:
          summary: Our balance at a provider is under the policy's lowFloatMinor.
          description: Top up before payouts wait. sendonce_provider_float_minor has each balance.

      - alert: SendonceDatabaseRestored
        expr: max(sendonce_restores) > max(min_over_time(sendonce_restores[6h]))
        labels: { severity: page }
        annotations:
          summary: The database was restored or failed over.
          description: Payouts are guarded. Deposits and other requests may be lost; follow docs/restore.md.

      - alert: SendonceDatabaseWorkerDown
        expr: max(sendonce_shards_down) > 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: A worker of the database cluster does not answer.
          description: Its customers get 503, and nothing is lost. Restart it, or promote its standby.

      - alert: SendoncePayoutsWaiting
        expr: max(sendonce_oldest_pending_transfer_seconds) > 3600
        labels: { severity: ticket }
        annotations:
          summary: A transfer has waited an hour without being sent.
          description: No provider of its route can pay it. Its timeline says why.

      - alert: SendonceBooksDisagree
        expr: max by (kind) (sendonce_open_cases{kind=~"contradiction|amount_differs|lost_payout|reconciliation|balance_differs|missed_deposit"}) > 0
        labels: { severity: page }
        annotations:
          summary: "A provider disagrees with our books: {{ $value }} open {{ $labels.kind }} cases."
          description: Money may be both paid and refunded. Work through the review cases in the console.

      - alert: SendonceNotReconciled
        expr: time() - max by (provider) (sendonce_reconciled_through_timestamp_seconds{scheduled="true"}) > 4 * 3600
        for: 2h
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.provider }} has not been reconciled for six hours."
          description: A return or a deposit whose webhook was lost is not being found. GET /v1/reconciliations says why runs fail.

      - alert: SendonceReconciliationFailing
        expr: max by (provider) (sendonce_reconciliation_result{result="failed"}) == 1
        for: 1h
        labels: { severity: ticket }
        annotations:
          summary: Reconciliation of {{ $labels.provider }} has failed for an hour.
          description: GET /v1/reconciliations has the problem of each run.

      - alert: SendonceProviderSlow
        expr: histogram_quantile(0.95, sum by (provider, le) (rate(sendonce_provider_call_duration_seconds_bucket[10m]))) > 5
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: One call in twenty to {{ $labels.provider }} takes over {{ $value | humanizeDuration }}.
          description: A call that times out leaves its transfer sending until a look-up answers.

      - alert: SendonceProviderStillPaused
        expr: max by (provider) (sendonce_provider_paused) == 1
        for: 1h
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.provider }} has been paused for an hour."
          description: Sends are still accepted and debited, and none is paid until it is resumed.

      - alert: SendonceCasesWaiting
        expr: max by (kind) (sendonce_open_cases) > 0
        for: 4h
        labels: { severity: ticket }
        annotations:
          summary: "{{ $value }} {{ $labels.kind }} cases wait for a person."
          description: Work through the review cases in the console.

      - alert: SendonceTransfersHeld
        expr: max(sendonce_held_transfers) > 0
        for: 4h
        labels: { severity: ticket }
        annotations:
          summary: "{{ $value }} transfers wait for a compliance decision."
          description: Their senders are debited. Release or reject them in the console.

      - alert: SendonceEventsUndelivered
        expr: max(sendonce_queue_depth{queue=".events"}) > 100
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: Webhooks to your backend are piling up.
          description: Check the receiver at SENDONCE_EVENTS_URL. Payouts are not delayed, and the feed has every event.

      - alert: SendonceKeysReused
        expr: sum by (operation) (increase(sendonce_requests_total{outcome="reused"}[15m])) > 10
        labels: { severity: ticket }
        annotations:
          summary: Callers use one key for different {{ $labels.operation }} requests.
          description: These are refused and move nothing. A client probably fails to make a new key for each intent.
