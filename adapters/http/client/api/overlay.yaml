overlay: 1.0.0
info: {title: What no client calls, version: "1"}
actions:
  - {target: $.webhooks, remove: true}
  - {target: "$.paths['/webhooks/{provider}']", remove: true}
