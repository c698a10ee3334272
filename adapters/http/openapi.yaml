openapi: 3.1.0
info:
  title: Sendonce
  version: "1"
  summary: Money transfers in which a retry never moves money twice.
  license: {name: MIT, identifier: MIT}
  description: |
    **Idempotency.** Every `POST` under `/v1` needs an `Idempotency-Key`. Make a random one when the user confirms, save
    it before the first request, and reuse it on every retry. The same key and request get the original status and bytes,
    with `Idempotent-Replayed: true`. After a timeout, a 409 or a 5xx the outcome is unknown: retry with the same key.

    **Retention.** Responses and refusals are stored for at least 48 hours, unless the installation sets another
    `SENDONCE_KEY_RETENTION`. A key that moved money, or was abandoned, stays bound for good: a later retry gets the same
    status code and the same resource as it now stands. A send, collection or batch that was refused stays refused.

    **Conventions.** Amounts are integers in minor units. A request's unknown, repeated or wrongly cased members are
    refused; responses may gain members. Errors are `application/problem+json` with a stable code in `error`. Every
    response has an `X-Request-Id`, which is yours if you sent one. An unknown path is 404 `not_found`, and a wrong
    method 405 `method_not_allowed`. Headers past 100 lines or about 16 KiB get a plain 431.
servers:
  - {url: /, description: This installation}
tags:
  - {name: Transfers, description: Money out of a wallet.}
  - {name: Recipients, description: Whom a customer pays.}
  - {name: Wallets, description: "Deposits, balances and statements."}
  - {name: Customers, description: "Who owns wallets, recipients and keys."}
  - {name: Instruments, description: "Virtual accounts, mandates and cards, and collections under a mandate."}
  - {name: Events, description: "What changed, as a feed and as signed webhooks."}
  - {name: Operations, description: "Review cases, providers and the books."}
  - {name: Service, description: Calls that take no credential of ours.}

paths:
  /v1/transfers:
    post:
      tags: [Transfers]
      operationId: sendTransfer
      summary: Send money
      description: >-
        Debits the amount and its fee once for the key. The refusals, in order of precedence, are `key_abandoned`,
        `customer_closed`, `customer_frozen`, `kyc_required`, `recipient_not_found`, `quote_used`, `quote_expired`, `quote_mismatch`,
        `currency_mismatch`, `destination_unsupported`, `currency_unsupported`, `screening_rejected`, `limit_exceeded` and `insufficient_funds`.
      security: [{apiKey: [send]}, {apiKey: [write]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/ActingFor"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SendRequest"}}}
      responses:
        "202":
          description: Accepted and debited. It is `pending`, `held` or, between wallets, already `paid`.
          headers:
            Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}
            Location: {description: The transfer's path., required: true, schema: {type: string}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Transfer"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      tags: [Transfers]
      operationId: listTransfers
      summary: List transfers
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/OnlyFor"}
        - {$ref: "#/components/parameters/InStatus"}
        - {$ref: "#/components/parameters/MadeUnder"}
        - {name: batchId, in: query, description: "Keeps to a batch's items, those that it replayed included.", schema: {$ref: "#/components/schemas/ID"}}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page, newest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/TransferList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/transfers/abandon:
    post:
      tags: [Transfers]
      operationId: abandonTransfer
      summary: Settle whether a key sent money
      description: >-
        Send the transfer's or the batch's own key, and no body. If the key has made neither it never will: a request still
        on its way gets `key_abandoned`. Abandoning a batch's key does not close the keys of its items.
      security: [{apiKey: [send]}, {apiKey: [write]}, {customerToken: []}]
      parameters:
        - name: kind
          in: query
          description: What the key was used for. After a restore, a key that could be a lost batch's gets 503.
          schema: {type: string, enum: [transfer, batch]}
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/ActingFor"}
      responses:
        "200":
          description: Whether the key made a transfer or a batch.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Abandonment"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/transfers/{id}:
    get:
      tags: [Transfers]
      operationId: getTransfer
      summary: Get a transfer
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/OnlyFor"}
      responses:
        "200":
          description: The transfer as it stands.
          content: {application/json: {schema: {$ref: "#/components/schemas/Transfer"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/transfers/{id}/timeline:
    get:
      tags: [Transfers]
      operationId: getTimeline
      summary: Get all that is recorded about a transfer
      description: >-
        It takes a collection's id too. A customer token sees what happened and when, but not what staff or providers
        said.
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/OnlyFor"}
      responses:
        "200":
          description: The timeline, each part oldest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/Timeline"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/transfers/{id}/cancel:
    post:
      tags: [Transfers]
      operationId: cancelTransfer
      summary: Cancel a transfer
      description: >-
        Refunds a `pending` or `held` transfer with its fee. Any other is `not_cancellable`.
      security: [{apiKey: [send]}, {apiKey: [write]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/ActingFor"}
      responses:
        "200":
          description: Cancelled and refunded.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Transfer"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/transfers/{id}/release:
    post:
      tags: [Transfers]
      operationId: releaseTransfer
      summary: Release a held transfer
      description: Refusals are `not_held`, `customer_frozen`, `kyc_required`, and for a wallet's payee `limit_exceeded` and `recipient_not_found`.
      security: [{apiKey: [comply]}, {apiKey: [operate]}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ReasonRequest"}}}
      responses:
        "200":
          description: On its way.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Transfer"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/transfers/{id}/reject:
    post:
      tags: [Transfers]
      operationId: rejectTransfer
      summary: Reject a held transfer
      description: Any other is `not_held`.
      security: [{apiKey: [comply]}, {apiKey: [operate]}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ReasonRequest"}}}
      responses:
        "200":
          description: Cancelled and refunded.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Transfer"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/quotes:
    post:
      tags: [Transfers]
      operationId: createQuote
      summary: Price a send
      description: >-
        Moves nothing, and fixes the fee and the payout for one send until `expiresAt`. If the recipient is paid in
        another currency, it converts at the current rate. It has a send's refusals, but asks no screener and checks no
        balance. A conversion can also be refused with `rate_unavailable` or `amount_too_small`.
      security: [{apiKey: [send]}, {apiKey: [write]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/ActingFor"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/QuoteRequest"}}}
      responses:
        "201":
          description: The price. A replay gives the same quote, expired or not.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Quote"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/rates:
    post:
      tags: [Operations]
      operationId: postRate
      summary: Post an exchange rate
      description: >-
        Replaces the rate of one direction. Quotes that were already given keep theirs. A rate that is further from the
        last one than the policy allows is `rate_jump`, unless it has a `jumpReason`.
      security: [{apiKey: [treasury]}]
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RateRequest"}}}
      responses:
        "201":
          description: In force.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Rate"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      tags: [Operations]
      operationId: listRates
      summary: List exchange rates
      security: [{apiKey: [read]}, {apiKey: [treasury]}]
      responses:
        "200":
          description: The latest rate of each direction, before the margin. Expired ones are listed too.
          content: {application/json: {schema: {$ref: "#/components/schemas/RateList"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/batches:
    post:
      tags: [Transfers]
      operationId: sendBatch
      summary: Send a batch, whole or not at all
      description: >-
        Each item makes the transfer that a single send would make under the item's key, and sees the balance and limits
        as the items before it left them. One that was already sent moves nothing. If any item is bad the answer is
        `batch_refused`, which is kept under the batch's key for good and binds no item's key.
      security: [{apiKey: [send]}, {apiKey: [write]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/ActingFor"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/BatchRequest"}}}
      responses:
        "202":
          description: Every item is accepted and debited.
          headers:
            Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}
            Location: {description: The batch's path., required: true, schema: {type: string}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/batches/{id}:
    get:
      tags: [Transfers]
      operationId: getBatch
      summary: Get a batch's counts and totals
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/OnlyFor"}
      responses:
        "200":
          description: How the batch's transfers stand, those that it replayed included.
          content: {application/json: {schema: {$ref: "#/components/schemas/BatchSummary"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/recipients:
    post:
      tags: [Recipients]
      operationId: addRecipient
      summary: Save a recipient
      description: >-
        Its destination never changes. Refusals are `already_exists` and, for a wallet that is nobody's,
        `recipient_not_found`.
      security: [{apiKey: [send]}, {apiKey: [write]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/ActingFor"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RecipientRequest"}}}
      responses:
        "201":
          description: Saved.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Recipient"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      tags: [Recipients]
      operationId: listRecipients
      summary: List recipients
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/ActingFor"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page, newest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/RecipientList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/recipients/{id}:
    get:
      tags: [Recipients]
      operationId: getRecipient
      summary: Get a recipient
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/PathName"}
        - {$ref: "#/components/parameters/ActingFor"}
      responses:
        "200":
          description: The recipient.
          content: {application/json: {schema: {$ref: "#/components/schemas/Recipient"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    patch:
      tags: [Recipients]
      operationId: renameRecipient
      summary: Set a recipient's nickname
      description: Nothing else about a recipient can change.
      security: [{apiKey: [send]}, {apiKey: [write]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/PathName"}
        - {$ref: "#/components/parameters/ActingFor"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RecipientChange"}}}
      responses:
        "200":
          description: The recipient.
          content: {application/json: {schema: {$ref: "#/components/schemas/Recipient"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      tags: [Recipients]
      operationId: deleteRecipient
      summary: Delete a recipient
      description: A new send to it is `recipient_not_found`. Its transfers run on, and its id is never used again.
      security: [{apiKey: [send]}, {apiKey: [write]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/PathName"}
        - {$ref: "#/components/parameters/ActingFor"}
      responses:
        "204": {description: "Deleted, now or earlier."}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/banks:
    get:
      tags: [Recipients]
      operationId: listBanks
      summary: List the banks that can be paid
      description: >-
        Every bank that some provider of the currency's route pays, by name. The list is stored, so it is served while a
        provider is down. It is empty where no provider lists banks. Each `code` works as a destination's `bankCode`
        at every provider that pays the bank.
      security: [{apiKey: [read]}, {apiKey: [send]}, {apiKey: [write]}, {customerToken: []}]
      parameters:
        - {name: currency, in: query, required: true, schema: {$ref: "#/components/schemas/Currency"}}
      responses:
        "200":
          description: The whole list.
          content: {application/json: {schema: {$ref: "#/components/schemas/BankList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/name-enquiries:
    post:
      tags: [Recipients]
      operationId: enquireName
      summary: Ask who holds an account
      description: >-
        Refusals are `customer_frozen`, `kyc_required`, `currency_unsupported` and `account_not_found`.
      security: [{apiKey: [send]}, {apiKey: [write]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/ActingFor"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NameEnquiryRequest"}}}
      responses:
        "200":
          description: The provider's answer.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/AccountHolder"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/deposits:
    post:
      tags: [Wallets]
      operationId: createDeposit
      summary: Credit money that you received
      description: >-
        A reference credits a customer once, whatever the key. Refusals are `reference_reused`, for another amount, and
        `limit_exceeded`.
      security: [{apiKey: [deposit]}, {apiKey: [write]}]
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/ActingFor"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/DepositRequest"}}}
      responses:
        "201":
          description: Credited, now or earlier.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Deposit"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/deposits/{id}:
    get:
      tags: [Wallets]
      operationId: getDeposit
      summary: Get a deposit
      description: One that was assigned from suspense belongs to its assignee.
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/OnlyFor"}
      responses:
        "200":
          description: The deposit.
          content: {application/json: {schema: {$ref: "#/components/schemas/Deposit"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/balances:
    get:
      tags: [Wallets]
      operationId: listBalances
      summary: Get balances
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/ActingFor"}
        - {name: at, in: query, description: "A past RFC 3339 time, or a date for the start of that business day.", schema: {type: string}}
      responses:
        "200":
          description: One balance for each wallet.
          content: {application/json: {schema: {$ref: "#/components/schemas/BalanceList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/entries:
    get:
      tags: [Wallets]
      operationId: listEntries
      summary: Get a statement
      description: >-
        JSON comes in pages, newest first. CSV is the whole period, oldest first and in major units, and takes no
        `limit` or `cursor`.
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/ActingFor"}
        - {name: currency, in: query, schema: {$ref: "#/components/schemas/Currency"}}
        - {name: format, in: query, description: "`Accept: text/csv` also picks CSV.", schema: {type: string, enum: [json, csv]}}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: What changed the available balance.
          content:
            application/json: {schema: {$ref: "#/components/schemas/StatementLineList"}}
            text/csv:
              schema: {type: string}
              example: |
                time,kind,subject,reference,currency,amount,balance,counterparty,memo,fee,bank,account
                2027-01-31T09:30:00.123456Z,deposit,0b9f6c1e-52d4-8a37-9c60-7e1d3f5a2b48,wire-17,USD,1000.00,1000.00,Ada Obi,March salary,0.00,058,••••6789
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/customers:
    post:
      tags: [Customers]
      operationId: createCustomer
      summary: Create a customer
      description: An id in use is `already_exists`.
      security: [{apiKey: [write]}]
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CustomerRequest"}}}
      responses:
        "201":
          description: Created.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/customers/{id}:
    get:
      tags: [Customers]
      operationId: getCustomer
      summary: Get a customer
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/PathName"}
        - {$ref: "#/components/parameters/OnlyFor"}
      responses:
        "200":
          description: The customer.
          content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    patch:
      tags: [Customers]
      operationId: updateCustomer
      summary: Change a customer
      description: >-
        Sets the members that are sent, so it needs no key. A freeze also holds the customer's unsent transfers.
      security: [{apiKey: [comply]}, {apiKey: [write]}]
      parameters:
        - {$ref: "#/components/parameters/PathName"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CustomerChange"}}}
      responses:
        "200":
          description: The customer as changed.
          content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/customers/{id}/close:
    post:
      tags: [Customers]
      operationId: closeCustomer
      summary: Close a customer's account for good
      description: >-
        It is `not_closable` unless every wallet is empty and nothing is in flight.
      security: [{apiKey: [comply]}]
      parameters:
        - {$ref: "#/components/parameters/PathName"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ReasonRequest"}}}
      responses:
        "200":
          description: Closed.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/customers/{id}/erase:
    post:
      tags: [Customers]
      operationId: eraseCustomer
      summary: Erase a closed customer's personal data
      description: >-
        Amounts, ids and keys stay. A customer who is not closed is `not_closed`.
      security: [{apiKey: [comply]}]
      parameters:
        - {$ref: "#/components/parameters/PathName"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ReasonRequest"}}}
      responses:
        "200":
          description: The data is gone.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Customer"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/customers/{id}/history:
    get:
      tags: [Customers]
      operationId: listCustomerHistory
      summary: List who changed a customer
      security: [{apiKey: [read]}]
      parameters:
        - {$ref: "#/components/parameters/PathName"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page, newest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/NoteList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/instruments:
    post:
      tags: [Instruments]
      operationId: addInstrument
      summary: Open or link an instrument
      description: >-
        With an `externalId` it links one that the provider already has; without, it asks the provider for one. An
        `externalId` in use is `already_exists`, and a closed account is `customer_closed`.
      security: [{apiKey: [write]}]
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/ActingFor"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/InstrumentRequest"}}}
      responses:
        "201":
          description: >-
            `active` if linked, and otherwise `requested`.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Instrument"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      tags: [Instruments]
      operationId: listInstruments
      summary: List instruments
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/ActingFor"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page, newest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/InstrumentList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/instruments/{id}:
    get:
      tags: [Instruments]
      operationId: getInstrument
      summary: Get an instrument
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/OnlyFor"}
      responses:
        "200":
          description: The instrument.
          content: {application/json: {schema: {$ref: "#/components/schemas/Instrument"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/instruments/{id}/close:
    post:
      tags: [Instruments]
      operationId: closeInstrument
      summary: Stop using an instrument
      description: >-
        The provider is not told. Money that still moves on it is booked to its owner.
      security: [{apiKey: [write]}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/ActingFor"}
      responses:
        "200":
          description: Closed.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Instrument"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/instruments/{id}/sync:
    post:
      tags: [Instruments]
      operationId: syncInstrument
      summary: Look for deposits whose webhook never came
      description: Anything but an active virtual account is `instrument_unusable`.
      security: [{apiKey: [write]}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/ActingFor"}
      responses:
        "202":
          description: The provider will be asked.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Instrument"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/collections:
    post:
      tags: [Instruments]
      operationId: createCollection
      summary: Collect money under a mandate
      description: >-
        The wallet is credited when the provider confirms it. Refusals are `customer_frozen`, `kyc_required`,
        `instrument_unusable`, `currency_mismatch` and `limit_exceeded`.
      security: [{apiKey: [write]}]
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
        - {$ref: "#/components/parameters/ActingFor"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CollectionRequest"}}}
      responses:
        "202":
          description: Accepted.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Collection"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      tags: [Instruments]
      operationId: listCollections
      summary: List collections
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/ActingFor"}
        - {$ref: "#/components/parameters/InStatus"}
        - {$ref: "#/components/parameters/MadeUnder"}
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page, newest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/CollectionList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/collections/{id}:
    get:
      tags: [Instruments]
      operationId: getCollection
      summary: Get a collection
      security: [{apiKey: [read]}, {customerToken: []}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/OnlyFor"}
      responses:
        "200":
          description: The collection as it stands.
          content: {application/json: {schema: {$ref: "#/components/schemas/Collection"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/events:
    get:
      tags: [Events]
      operationId: listEvents
      summary: Read the event feed
      description: >-
        With `X-Customer-Id` it gives only that customer's events, and a page can be empty before the end.
      security: [{apiKey: [read]}]
      parameters:
        - {$ref: "#/components/parameters/OnlyFor"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page, oldest first, with a cursor to resume from even when it is empty.
          content: {application/json: {schema: {$ref: "#/components/schemas/EventList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/events/{id}/redeliver:
    post:
      tags: [Events]
      operationId: redeliverEvent
      summary: Send an event again
      security: [{apiKey: [operate]}]
      parameters:
        - {$ref: "#/components/parameters/PathName"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "202":
          description: Queued for `SENDONCE_EVENTS_URL`.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/cases:
    get:
      tags: [Operations]
      operationId: listCases
      summary: List review cases
      security: [{apiKey: [operate]}]
      parameters:
        - {name: status, in: query, schema: {type: string, enum: [open, resolved], default: open}}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page, newest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/CaseList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/cases/{id}:
    get:
      tags: [Operations]
      operationId: getCase
      summary: Get a review case
      security: [{apiKey: [operate]}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
      responses:
        "200":
          description: The case.
          content: {application/json: {schema: {$ref: "#/components/schemas/Case"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/cases/{id}/resolve:
    post:
      tags: [Operations]
      operationId: resolveCase
      summary: Resolve a review case
      description: >-
        `refund`, `mark_paid` and `reclaim` first look the transfer up at its provider. Refusals are `case_closed`,
        `action_not_allowed`, `not_refundable` and `limit_exceeded`.
      security: [{apiKey: [operate]}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ResolutionRequest"}}}
      responses:
        "200":
          description: Resolved.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Case"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/corrections:
    post:
      tags: [Operations]
      operationId: proposeCorrection
      summary: Propose a correction
      description: >-
        One that could not be applied as things stand is refused as `action_not_allowed`, `customer_closed` or
        `limit_exceeded`.
      security: [{apiKey: [operate]}]
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CorrectionRequest"}}}
      responses:
        "201":
          description: Proposed. Nothing has moved.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Correction"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      tags: [Operations]
      operationId: listCorrections
      summary: List corrections
      security: [{apiKey: [operate]}]
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/CorrectionStatus"}}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page, newest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/CorrectionList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/corrections/{id}:
    get:
      tags: [Operations]
      operationId: getCorrection
      summary: Get a correction
      security: [{apiKey: [operate]}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
      responses:
        "200":
          description: The correction.
          content: {application/json: {schema: {$ref: "#/components/schemas/Correction"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/corrections/{id}/approve:
    post:
      tags: [Operations]
      operationId: approveCorrection
      summary: Approve and apply a correction
      description: >-
        Refusals are `same_approver`, `correction_closed` and those of a proposal. An override is looked up at the
        provider first.
      security: [{apiKey: [operate]}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ReasonRequest"}}}
      responses:
        "200":
          description: Applied.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Correction"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/corrections/{id}/reject:
    post:
      tags: [Operations]
      operationId: rejectCorrection
      summary: Reject a correction
      description: >-
        Its proposer may reject it too.
      security: [{apiKey: [operate]}]
      parameters:
        - {$ref: "#/components/parameters/PathID"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ReasonRequest"}}}
      responses:
        "200":
          description: Rejected.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Correction"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/providers:
    get:
      tags: [Operations]
      operationId: listProviders
      summary: List providers
      security: [{apiKey: [read]}]
      responses:
        "200":
          description: Every configured provider.
          content: {application/json: {schema: {$ref: "#/components/schemas/ProviderList"}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/providers/{provider}/reconciliation:
    get:
      tags: [Operations]
      operationId: getReconciliationStanding
      summary: See through when a provider is reconciled
      security: [{apiKey: [read]}]
      parameters:
        - {$ref: "#/components/parameters/PathProvider"}
      responses:
        "200":
          description: Where its reconciliation stands.
          content: {application/json: {schema: {$ref: "#/components/schemas/ReconciliationStanding"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/reconciliations:
    get:
      tags: [Operations]
      operationId: listReconciliations
      summary: List reconciliation runs
      description: Newest first. A dry run is not recorded.
      security: [{apiKey: [read]}]
      parameters:
        - {name: provider, in: query, schema: {type: string}}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page of runs.
          content: {application/json: {schema: {$ref: "#/components/schemas/ReconciliationList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/providers/{provider}/pause:
    post:
      tags: [Operations]
      operationId: pauseProvider
      summary: Pause a provider
      description: Every instance stops calling it. Sends are still accepted, and wait.
      security: [{apiKey: [treasury]}, {apiKey: [operate]}]
      parameters:
        - {$ref: "#/components/parameters/PathProvider"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ReasonRequest"}}}
      responses:
        "200":
          description: Paused.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Provider"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/providers/{provider}/resume:
    post:
      tags: [Operations]
      operationId: resumeProvider
      summary: Resume a provider
      security: [{apiKey: [treasury]}, {apiKey: [operate]}]
      parameters:
        - {$ref: "#/components/parameters/PathProvider"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ReasonRequest"}}}
      responses:
        "200":
          description: Resumed.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Provider"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/providers/{provider}/adjustments:
    post:
      tags: [Operations]
      operationId: createAdjustment
      summary: Book a top-up, a withdrawal or a provider's fee
      description: >-
        A reference books once for each provider and kind; with another amount it is `reference_reused`.
      security: [{apiKey: [treasury]}, {apiKey: [operate]}]
      parameters:
        - {$ref: "#/components/parameters/PathProvider"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/AdjustmentRequest"}}}
      responses:
        "201":
          description: Booked, now or earlier.
          headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Entry"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InProgress"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJSON"}
        "422": {$ref: "#/components/responses/Refused"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/ledger:
    get:
      tags: [Operations]
      operationId: listLedgerEntries
      summary: Get the general ledger
      description: >-
        Every entry of every customer, oldest first. CSV is the whole period, and takes no `limit` or `cursor`. An entry
        can take a few seconds to commit, so a period that ended less than 10 s ago may still gain some.
      security: [{apiKey: [read]}]
      parameters:
        - {$ref: "#/components/parameters/From"}
        - {$ref: "#/components/parameters/To"}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
        - {name: format, in: query, description: "`Accept: text/csv` also picks CSV.", schema: {type: string, enum: [json, csv]}}
      responses:
        "200":
          description: The period's entries.
          content:
            application/json: {schema: {$ref: "#/components/schemas/LedgerEntryList"}}
            text/csv:
              schema: {type: string}
              example: |
                time,day,kind,subject,customer,reference,debit,credit,currency,amountMinor,amount
                2027-01-31T09:30:00.123456Z,2027-01-31,deposit,0b9f6c1e-52d4-8a37-9c60-7e1d3f5a2b48,alice,wire-17,bank,wallet,USD,100000,1000.00
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/trial-balance:
    get:
      tags: [Operations]
      operationId: getTrialBalance
      summary: Total every account
      security: [{apiKey: [read]}]
      parameters:
        - {name: from, in: query, description: The period's first business day. Earlier days make the opening balance., schema: {type: string, format: date}}
        - {name: through, in: query, description: Its last business day., schema: {type: string, format: date}}
        - {name: to, in: query, description: "The day after its last, in place of `through`.", schema: {type: string, format: date}}
      responses:
        "200":
          description: One line for each account and currency.
          content: {application/json: {schema: {$ref: "#/components/schemas/AccountTotalList"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /webhooks/{provider}:
    post:
      tags: [Service]
      operationId: receiveProviderWebhook
      summary: Take a provider's webhook
      description: The body, its authentication and the reply are the provider's own. Each event is applied once.
      security: []
      parameters:
        - {$ref: "#/components/parameters/PathProvider"}
      requestBody:
        required: true
        content: {application/json: {schema: {type: object}}}
      responses:
        "200":
          description: Stored. A card processor's question gets its answer here.
          content: {application/json: {schema: {type: object}, example: {received: true}}}
        "400":
          description: A problem if the webhook is malformed, or a card processor's own way of saying declined.
          content:
            application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
            application/json: {schema: {type: object}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /healthz:
    get:
      tags: [Service]
      operationId: getHealth
      summary: Check that the process is alive
      security: []
      responses:
        "200":
          description: Alive.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}

  /readyz:
    get:
      tags: [Service]
      operationId: getReadiness
      summary: Check that a write could commit
      security: []
      responses:
        "200":
          description: Ready.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Unavailable"}

webhooks:
  event:
    post:
      tags: [Events]
      operationId: receiveEvent
      summary: An event, sent to your backend
      description: >-
        Posted to `SENDONCE_EVENTS_URL` and signed as Standard Webhooks specifies. Events come at least once and in any
        order. Anything but a 2xx is tried again for about three days.
      security: []
      parameters:
        - name: webhook-id
          in: header
          required: true
          description: The event's id, the same on every delivery.
          schema: {type: string}
        - name: webhook-timestamp
          in: header
          required: true
          description: When this delivery was signed, in Unix seconds.
          schema: {type: integer, format: int64}
        - name: webhook-signature
          in: header
          required: true
          description: "`v1,` and the base64 HMAC-SHA256 of `id.timestamp.body`; one for each secret, with a space between."
          schema: {type: string}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}
      responses:
        2XX: {description: You have stored the event.}
        4XX: {description: "It will be sent again, as after any other failure."}

components:
  securitySchemes:
    apiKey:
      type: http
      scheme: bearer
      description: Your backend's secret, from `sendonce keys create`, with one of the scopes that the call lists.
    customerToken:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: A token from your identity provider, whose `sub` is the customer's id. It acts for that customer alone.

  parameters:
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      required: true
      description: >-
        1 to 255 printable ASCII characters, bare or quoted; a random UUID is best. Its scope is the customer and the
        operation, never the credential.
      schema: {type: string, minLength: 1}
      example: 5d0c3b1e-7f0a-4c59-9a53-2f6b8e41c7d2
    ActingFor:
      name: X-Customer-Id
      in: header
      description: The customer to act for. An API key must send it. A customer token need not, and can name only its own.
      schema: {$ref: "#/components/schemas/Name"}
      example: alice
    OnlyFor:
      name: X-Customer-Id
      in: header
      description: Keeps an API key to one customer's data. A customer token can name only its own.
      schema: {$ref: "#/components/schemas/Name"}
    PathID: {name: id, in: path, required: true, schema: {$ref: "#/components/schemas/ID"}}
    PathName: {name: id, in: path, required: true, description: Percent-encoded., schema: {$ref: "#/components/schemas/Name"}}
    PathProvider: {name: provider, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}, example: sandbox}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
    Cursor: {name: cursor, in: query, description: "The last page's `nextCursor`. It keeps that page's filters, and any sent beside it must be the same.", schema: {type: string}}
    From: {name: from, in: query, description: "An RFC 3339 time, or a date for the start of that business day.", schema: {type: string}}
    To: {name: to, in: query, description: "As `from`, later than it, and not itself included.", schema: {type: string}}
    InStatus: {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
    MadeUnder: {name: idempotencyKey, in: query, description: Finds what a key made., schema: {type: string}}

  headers:
    Replayed:
      description: Present when this is the answer already given under the key.
      schema: {type: string, enum: ["true"]}
    RetryAfter:
      description: Seconds to wait before trying again.
      required: true
      schema: {type: integer, minimum: 1}

  responses:
    Invalid:
      description: >-
        `invalid_request`, with the `field` at fault, or `idempotency_key_required`. Not stored.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example: {title: Bad Request, status: 400, error: invalid_request, detail: currency must be an upper-case ISO 4217 code, field: currency}
    Unauthorized:
      description: >-
        `unauthorized`: the credential is missing, wrong or expired. This says nothing of an earlier attempt.
      headers: {WWW-Authenticate: {required: true, schema: {type: string, enum: [Bearer]}}}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example: {title: Unauthorized, status: 401, error: unauthorized, detail: the credential is not valid}
    Forbidden:
      description: >-
        `forbidden`: the credential lacks the right. This says nothing of an earlier attempt.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example: {title: Forbidden, status: 403, error: forbidden, detail: the key lacks the write scope}
    NotFound:
      description: The thing that the code names is missing, or is another customer's. Not stored.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example: {title: Not Found, status: 404, error: customer_not_found, detail: no such customer}
    InProgress:
      description: >-
        `request_in_progress`: the key or its customer was busy for 2 s. Retry with the same key.
      headers: {Retry-After: {$ref: "#/components/headers/RetryAfter"}}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example: {title: Conflict, status: 409, error: request_in_progress, detail: an earlier request is still running; retry with the same key}
    TooLarge:
      description: >-
        `payload_too_large`: the body is over 64 KiB, a batch is over 1 MiB, or a provider's webhook is over 256 KiB.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example: {title: Request Entity Too Large, status: 413, error: payload_too_large, detail: the body is over 64 KiB}
    NotJSON:
      description: >-
        `unsupported_media_type`: the body is not `application/json`.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example: {title: Unsupported Media Type, status: 415, error: unsupported_media_type, detail: send the body as application/json}
    Refused:
      description: >-
        A business rule's refusal, which is stored under the key; or `idempotency_key_reused`, when the key was used for
        another request.
      headers: {Idempotent-Replayed: {$ref: "#/components/headers/Replayed"}}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example: {title: Unprocessable Entity, status: 422, error: insufficient_funds, detail: the wallet does not cover the amount and its fee}
    RateLimited:
      description: >-
        `rate_limited`: too many calls with this customer's tokens. This says nothing of an earlier attempt.
      headers: {Retry-After: {$ref: "#/components/headers/RetryAfter"}}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example: {title: Too Many Requests, status: 429, error: rate_limited, detail: too many requests for this customer}
    Failed:
      description: >-
        `internal_error`: the outcome is unknown. Retry with the same key.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example: {title: Internal Server Error, status: 500, error: internal_error, detail: the outcome is unknown; retry with the same key}
    Unavailable:
      description: >-
        `overloaded` or `unavailable`: the outcome is unknown. Retry with the same key.
      headers: {Retry-After: {$ref: "#/components/headers/RetryAfter"}}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
          example: {title: Service Unavailable, status: 503, error: unavailable, detail: a service that we depend on is unavailable}

  schemas:
    ID: {type: string, format: uuid, examples: [0b9f6c1e-52d4-8a37-9c60-7e1d3f5a2b48]}
    Name:
      description: 1 to 128 printable ASCII characters. A customer's id has no space at either end.
      type: string
      pattern: "^[ -~]{1,128}$"
      examples: [alice]
    Text: {description: No control characters., type: string, maxLength: 500, examples: [Rent for March]}
    Time: {type: string, format: date-time, examples: ["2027-01-31T09:30:00.123456Z"]}
    Currency: {description: An upper-case ISO 4217 code., type: string, pattern: "^[A-Z]{3}$", examples: [USD]}
    Amount:
      description: Minor units, written with no point, exponent or quotes.
      type: integer
      format: int64
      minimum: 1
      maximum: 9007199254740991
      examples: [2500]
    Total: {description: "Minor units as text, since a total can pass 2^53.", type: string, pattern: "^-?[0-9]+$", examples: ["100000"]}
    NextCursor: {description: Null on the last page., type: [string, "null"], examples: [null]}
    Actor: {description: "Who acted: `key:NAME`, `customer`, `provider:NAME` or the service itself.", type: string, examples: ["key:backend"]}
    Account:
      description: "`wallet`, `in_flight`, `card_holds`, `clearing`, `exchange`, `bank`, `revenue`, `provider_fees`, `suspense`, `write_off` or `provider:NAME`."
      type: string
      examples: [wallet]
    Destination:
      description: What the routed provider needs to pay someone, or `customerId` alone for another customer's wallet. It is empty once erased.
      type: object
      maxProperties: 16
      additionalProperties: {type: string}
      examples: [{bankCode: "058", accountNumber: "0123456789"}]
    Status:
      description: "`failed`, `returned` and `cancelled` are final and refunded with the fee. `paid` can still become `returned`."
      type: string
      enum: [pending, held, sending, submitted, paid, failed, returned, cancelled]
    FailureReason:
      description: >-
        Why a transfer is `failed`, `returned` or `cancelled`. `provider_declined` stands for any failure that has no
        code of its own, and `rejected` for a held transfer that a reviewer turned down.
      type: string
      enum: [invalid_account, bank_unavailable, destination_unsupported, provider_declined, cancelled, rejected]
    Metadata:
      description: >-
        Your own members, part of the request's identity and never shown to a payee or a provider. A name is a `Name`,
        a value is `Text` that is not blank, and together they take at most 4 KiB.
      type: object
      maxProperties: 16
      additionalProperties: {type: string}
      examples: [{orderId: "1042"}]
    KYCStatus: {description: Only a verified customer can send., type: string, enum: [unverified, verified]}
    InstrumentKind: {type: string, enum: [virtual_account, mandate, card]}
    EntryKind:
      type: string
      enum: [send, payment, fee, return, fee_return, refund, reclaim, receipt, deposit, deposit_return, reclaim_return, assignment,
        card_hold, card_release, card_payment, card_refund, correction, withdrawal, top_up, provider_fee, conversion, conversion_return]
    EventType:
      type: string
      enum: [transfer.pending, transfer.held, transfer.sending, transfer.submitted, transfer.paid, transfer.failed,
        transfer.returned, transfer.cancelled, collection.pending, collection.sending, collection.submitted,
        collection.paid, collection.failed, collection.returned, collection.cancelled, customer.created, customer.updated,
        instrument.requested, instrument.pending, instrument.active, instrument.closed, wallet.deposit,
        wallet.deposit_return, wallet.reclaim_return, wallet.receipt, wallet.return, wallet.assignment, wallet.reclaim, wallet.card_hold, wallet.card_release,
        wallet.card_payment, wallet.card_refund, wallet.correction, customer.closed, customer.erased]
    ErrorCode:
      type: string
      enum: [invalid_request, idempotency_key_required, unauthorized, forbidden, not_found, customer_not_found,
        recipient_not_found, transfer_not_found, instrument_not_found, case_not_found, provider_not_found, event_not_found,
        batch_not_found, batch_refused, duplicate_key,
        method_not_allowed, request_in_progress, payload_too_large, unsupported_media_type, idempotency_key_reused,
        key_abandoned, customer_frozen, kyc_required, currency_mismatch, currency_unsupported, destination_unsupported, screening_rejected,
        limit_exceeded, insufficient_funds, already_exists, reference_reused, not_cancellable, not_held, not_refundable,
        quote_expired, quote_mismatch, quote_used, rate_unavailable, amount_too_small, rate_jump,
        case_closed, action_not_allowed, instrument_unusable, account_not_found, customer_closed, not_closable,
        not_closed, same_approver, correction_closed, correction_not_found, deposit_not_found, rate_limited, internal_error, overloaded,
        unavailable]

    Problem:
      description: An error as RFC 9457 words it.
      type: object
      required: [title, status, error, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        error: {$ref: "#/components/schemas/ErrorCode"}
        detail: {type: string, description: For people. Its words may change.}
        field: {type: string, description: "The member, parameter or header at fault, such as `items.3.currency`."}
        items: {type: array, items: {$ref: "#/components/schemas/BadItem"}, description: "On `batch_refused`, every bad item."}
        alreadySent:
          description: On `batch_refused`, the items that were sent before this batch came. Their money has moved.
          type: array
          items: {$ref: "#/components/schemas/SentItem"}

    BadItem:
      type: object
      required: [index, error, detail]
      properties:
        index: {type: integer, minimum: 0}
        error: {$ref: "#/components/schemas/ErrorCode", description: "What a single send under the key would get, or `duplicate_key`."}
        detail: {type: string}
        transferId: {$ref: "#/components/schemas/ID", description: The transfer that the key made for another request.}

    SentItem:
      type: object
      required: [index, transferId]
      properties:
        index: {type: integer, minimum: 0}
        transferId: {$ref: "#/components/schemas/ID"}

    SendRequest:
      type: object
      additionalProperties: false
      required: [recipientId, amountMinor, currency]
      properties:
        recipientId: {$ref: "#/components/schemas/Name"}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        memo: {$ref: "#/components/schemas/Text"}
        metadata: {$ref: "#/components/schemas/Metadata"}
        quoteId: {$ref: "#/components/schemas/ID", description: "A quote for the same recipient, amount and currency. The send gets its fee and payout."}
      examples:
        - {recipientId: r1, amountMinor: 2500, currency: USD}

    QuoteRequest:
      type: object
      additionalProperties: false
      required: [recipientId, amountMinor, currency]
      properties:
        recipientId: {$ref: "#/components/schemas/Name"}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
      examples:
        - {recipientId: r1, amountMinor: 2500, currency: USD}

    Quote:
      type: object
      required: [id, recipientId, amountMinor, currency, feeMinor, totalMinor, payoutMinor, payoutCurrency, rate, expiresAt, limitsLeft]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        recipientId: {$ref: "#/components/schemas/Name"}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        feeMinor: {type: integer, format: int64, minimum: 0}
        totalMinor: {$ref: "#/components/schemas/Amount", description: "The amount and the fee, which the send debits."}
        payoutMinor: {$ref: "#/components/schemas/Amount", description: "What the recipient gets, rounded down."}
        payoutCurrency: {$ref: "#/components/schemas/Currency"}
        rate: {$ref: "#/components/schemas/Decimal", description: "After the margin. It is 1 where nothing is converted."}
        expiresAt: {$ref: "#/components/schemas/Time"}
        limitsLeft: {$ref: "#/components/schemas/LimitsLeft"}
      examples:
        - {id: 72e1a3b0-52d4-8a37-9c60-7e1d3f5a2b48, recipientId: mum, amountMinor: 2500, currency: USD, feeMinor: 30,
          totalMinor: 2530, payoutMinor: 3825625, payoutCurrency: NGN, rate: "1530.25", expiresAt: "2027-01-31T09:32:00.123456Z",
          limitsLeft: {dailyMinor: 50000, dailyCount: 5}}

    LimitsLeft:
      description: What the customer can still send in the currency, the quoted send included. A limit that does not apply is left out.
      type: object
      properties:
        perSendMinor: {$ref: "#/components/schemas/Amount"}
        dailyMinor: {$ref: "#/components/schemas/Amount"}
        monthlyMinor: {$ref: "#/components/schemas/Amount"}
        dailyCount: {type: integer, format: int64, minimum: 1}

    Decimal:
      description: Major units of the currency that is paid, for one of the currency that is debited.
      type: string
      pattern: "^[0-9]+(\\.[0-9]+)?$"
      examples: ["1530.25"]

    RateRequest:
      type: object
      additionalProperties: false
      required: [from, to, rate, validForSeconds]
      properties:
        from: {$ref: "#/components/schemas/Currency"}
        to: {$ref: "#/components/schemas/Currency"}
        rate: {$ref: "#/components/schemas/Decimal", description: "Above zero, with at most 12 digits before the point and 24 after it."}
        validForSeconds: {type: integer, format: int64, minimum: 1, maximum: 2678400}
        jumpReason: {$ref: "#/components/schemas/Text", description: "Why a move past the bound is real. It is kept in the audit trail."}
      examples:
        - {from: USD, to: NGN, rate: "1530.25", validForSeconds: 300}

    Rate:
      type: object
      required: [from, to, rate, createdAt, expiresAt]
      properties:
        from: {$ref: "#/components/schemas/Currency"}
        to: {$ref: "#/components/schemas/Currency"}
        rate: {$ref: "#/components/schemas/Decimal"}
        createdAt: {$ref: "#/components/schemas/Time"}
        expiresAt: {$ref: "#/components/schemas/Time"}

    Transfer:
      type: object
      required: [id, status, customerId, recipientId, amountMinor, currency, feeMinor, version, createdAt]
      properties:
        id: {$ref: "#/components/schemas/ID", description: Also the reference that the provider is given.}
        status: {$ref: "#/components/schemas/Status"}
        customerId: {$ref: "#/components/schemas/Name"}
        recipientId: {$ref: "#/components/schemas/Name"}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        feeMinor: {type: integer, format: int64, minimum: 0, description: Debited on top of the amount.}
        payoutMinor: {$ref: "#/components/schemas/Amount", description: "What the recipient gets, where that is in another currency."}
        payoutCurrency: {$ref: "#/components/schemas/Currency"}
        memo: {$ref: "#/components/schemas/Text"}
        recipientName: {$ref: "#/components/schemas/Text"}
        metadata: {$ref: "#/components/schemas/Metadata"}
        provider: {$ref: "#/components/schemas/Name", description: Who pays it out. Absent between wallets.}
        providerReference: {type: string, description: The provider's own id for it.}
        batchId: {$ref: "#/components/schemas/ID", description: The batch that made it. A later batch that replays it does not change this.}
        networkReference: {type: string, description: "The payment network's id for it, such as the NIP session id."}
        failureReason: {$ref: "#/components/schemas/FailureReason"}
        version: {type: integer, minimum: 1, description: Rises with each change of status.}
        createdAt: {$ref: "#/components/schemas/Time"}
      examples:
        - {id: 0b9f6c1e-52d4-8a37-9c60-7e1d3f5a2b48, status: pending, customerId: alice, recipientId: r1, amountMinor:
          2500, currency: USD, feeMinor: 0, version: 1, createdAt: "2027-01-31T09:30:00.123456Z"}

    Abandonment:
      type: object
      required: [sent]
      properties:
        sent: {type: boolean}
        transfer: {$ref: "#/components/schemas/Transfer", description: Present when the key made a transfer.}
        batch: {$ref: "#/components/schemas/Batch", description: Present when the key made a batch.}
      examples:
        - {sent: false}

    BatchRequest:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, minItems: 1, maxItems: 1000, items: {$ref: "#/components/schemas/BatchItem"}}
      examples:
        - {items: [{idempotencyKey: payroll-2027-01-ada, recipientId: r1, amountMinor: 2500, currency: USD}]}

    BatchItem:
      description: A send's members, and its key.
      type: object
      additionalProperties: false
      required: [idempotencyKey, recipientId, amountMinor, currency]
      properties:
        idempotencyKey: {type: string, minLength: 1, description: Read as the `Idempotency-Key` of a single send is.}
        recipientId: {$ref: "#/components/schemas/Name"}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        memo: {$ref: "#/components/schemas/Text"}
        metadata: {$ref: "#/components/schemas/Metadata"}
        quoteId: {$ref: "#/components/schemas/ID", description: "A quote for the same recipient, amount and currency. The send gets its fee and payout."}

    Batch:
      type: object
      required: [id, items]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        items: {type: array, items: {$ref: "#/components/schemas/AcceptedItem"}, description: In the order of the request.}
      examples:
        - {id: 7c1d2e90-3b5a-8f41-a6c2-90d4e8b17f35, items: [{transferId: 0b9f6c1e-52d4-8a37-9c60-7e1d3f5a2b48, replayed: false}]}

    AcceptedItem:
      type: object
      required: [transferId, replayed]
      properties:
        transferId: {$ref: "#/components/schemas/ID"}
        replayed: {type: boolean, description: "The key had made this transfer earlier, so nothing moved for it now."}

    BatchSummary:
      type: object
      required: [id, customerId, count, totals, createdAt]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        customerId: {$ref: "#/components/schemas/Name"}
        count: {type: integer, minimum: 1}
        totals: {type: array, items: {$ref: "#/components/schemas/BatchTotal"}, description: One for each status and currency that occurs.}
        createdAt: {$ref: "#/components/schemas/Time"}
      examples:
        - {id: 7c1d2e90-3b5a-8f41-a6c2-90d4e8b17f35, customerId: alice, count: 2, createdAt: "2027-01-31T09:30:00.123456Z", totals:
          [{status: paid, currency: USD, count: 2, amountMinor: 5000, feeMinor: 0}]}

    BatchTotal:
      type: object
      required: [status, currency, count, amountMinor, feeMinor]
      properties:
        status: {$ref: "#/components/schemas/Status"}
        currency: {$ref: "#/components/schemas/Currency"}
        count: {type: integer, minimum: 1}
        amountMinor: {type: integer, format: int64, minimum: 1}
        feeMinor: {type: integer, format: int64, minimum: 0}

    Timeline:
      type: object
      required: [transfer, request, entries, notes, cases]
      properties:
        transfer: {$ref: "#/components/schemas/Transfer"}
        request: {$ref: "#/components/schemas/TimelineRequest"}
        entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}
        notes: {type: array, items: {$ref: "#/components/schemas/Note"}, description: "The latest 1,000."}
        cases: {type: array, items: {$ref: "#/components/schemas/Case"}, description: Empty without the `operate` scope.}

    TimelineRequest:
      description: The request that made a transfer.
      type: object
      required: [idempotencyKey, fingerprint]
      properties:
        idempotencyKey: {type: string}
        fingerprint: {type: string, description: In hex.}
        actor: {$ref: "#/components/schemas/Actor"}
        provider: {$ref: "#/components/schemas/Name"}
        checksPassed: {type: array, items: {type: string}, examples: [[not_frozen, kyc, recipient, currency, funds]]}

    Entry:
      description: One movement in the books.
      type: object
      required: [kind, debit, credit, amountMinor, currency, createdAt]
      properties:
        kind: {$ref: "#/components/schemas/EntryKind"}
        debit: {$ref: "#/components/schemas/Account"}
        credit: {$ref: "#/components/schemas/Account"}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        reference: {type: string}
        createdAt: {$ref: "#/components/schemas/Time"}

    LedgerEntry:
      type: object
      required: [kind, subjectId, debit, credit, amountMinor, currency, day, createdAt]
      properties:
        kind: {$ref: "#/components/schemas/EntryKind"}
        subjectId: {$ref: "#/components/schemas/ID"}
        customerId: {$ref: "#/components/schemas/Name", description: Absent on an entry that concerns no customer.}
        debit: {$ref: "#/components/schemas/Account"}
        credit: {$ref: "#/components/schemas/Account"}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        reference: {type: string}
        day: {type: string, format: date, description: The business day.}
        createdAt: {$ref: "#/components/schemas/Time"}

    Note:
      description: A line of the audit trail.
      type: object
      required: [kind, createdAt]
      properties:
        kind: {type: string, enum: [action, attempt, provider_event]}
        actor: {$ref: "#/components/schemas/Actor"}
        detail: {type: string}
        status: {$ref: "#/components/schemas/Status", description: The transfer's afterwards.}
        payload: {type: string, description: "A provider's event as it came, less its secrets."}
        createdAt: {$ref: "#/components/schemas/Time"}

    ReasonRequest:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: {$ref: "#/components/schemas/Text"}
      examples:
        - {reason: Checked with the compliance team}

    RecipientRequest:
      type: object
      additionalProperties: false
      required: [name, currency, destination]
      properties:
        id: {$ref: "#/components/schemas/Name", description: Unique for the customer. Made for you if left out.}
        name: {$ref: "#/components/schemas/Text"}
        currency: {$ref: "#/components/schemas/Currency"}
        destination: {$ref: "#/components/schemas/Destination"}
      examples:
        - {id: r2, name: Ada Obi, currency: NGN, destination: {bankCode: "058", accountNumber: "0123456789"}}

    RecipientChange:
      type: object
      additionalProperties: false
      properties:
        nickname: {$ref: "#/components/schemas/Text", description: Empty to remove it.}
      examples:
        - {nickname: Mum}

    Recipient:
      type: object
      required: [id, name, currency, destination, createdAt]
      properties:
        id: {$ref: "#/components/schemas/Name"}
        name: {$ref: "#/components/schemas/Text"}
        currency: {$ref: "#/components/schemas/Currency"}
        destination: {$ref: "#/components/schemas/Destination"}
        nickname: {$ref: "#/components/schemas/Text"}
        createdAt: {$ref: "#/components/schemas/Time"}
      examples:
        - {id: r2, name: Ada Obi, currency: NGN, destination: {bankCode: "058", accountNumber: "0123456789"}, createdAt:
          "2027-01-31T09:30:00.123456Z"}

    NameEnquiryRequest:
      type: object
      additionalProperties: false
      required: [currency, destination]
      properties:
        currency: {$ref: "#/components/schemas/Currency"}
        destination: {$ref: "#/components/schemas/Destination"}
      examples:
        - {currency: NGN, destination: {bankCode: "058", accountNumber: "0123456789"}}

    AccountHolder:
      type: object
      required: [name]
      properties:
        name: {type: string}
      examples:
        - {name: Ada Obi}

    Payer:
      description: Who paid money in, as far as that is known.
      type: object
      additionalProperties: false
      properties:
        name: {$ref: "#/components/schemas/Text"}
        bank: {$ref: "#/components/schemas/Text"}
        account: {$ref: "#/components/schemas/Text", description: Only its last four characters are kept.}

    Counterparty:
      description: The other side of a statement line, as far as that is known.
      type: object
      properties:
        name: {type: string, description: "The recipient's or the payer's. For money from another wallet, its customer's id."}
        bank: {type: string, description: "A recipient's `bankCode`, or what was said of a payer's bank."}
        account: {type: string, description: Masked., examples: ["••••6789"]}
        customerId: {$ref: "#/components/schemas/Name", description: Between wallets.}

    DepositRequest:
      type: object
      additionalProperties: false
      required: [amountMinor, currency, reference]
      properties:
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        reference: {$ref: "#/components/schemas/Name"}
        payer: {$ref: "#/components/schemas/Payer"}
        memo: {$ref: "#/components/schemas/Text"}
      examples:
        - {amountMinor: 100000, currency: USD, reference: wire-17}

    Deposit:
      type: object
      required: [id, amountMinor, currency, reference, createdAt]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        reference: {$ref: "#/components/schemas/Name"}
        createdAt: {$ref: "#/components/schemas/Time"}
        customerId: {$ref: "#/components/schemas/Name", description: Absent while nobody knows whose it is.}
        provider: {$ref: "#/components/schemas/Name", description: Absent when you received the money yourself.}
        payer: {$ref: "#/components/schemas/Payer"}
        memo: {$ref: "#/components/schemas/Text"}
        returnedMinor: {$ref: "#/components/schemas/Amount", description: How much of it has been taken back.}
      examples:
        - {id: 0b9f6c1e-52d4-8a37-9c60-7e1d3f5a2b48, amountMinor: 100000, currency: USD, reference: wire-17, createdAt:
          "2027-01-31T09:30:00.123456Z"}

    Balance:
      type: object
      required: [currency, availableMinor]
      properties:
        currency: {$ref: "#/components/schemas/Currency"}
        availableMinor: {type: integer, format: int64, description: Below zero for a debt.}
        pendingMinor: {type: integer, format: int64, description: In flight or held for a card. Left out for a past time.}
      examples:
        - {currency: USD, availableMinor: 97500, pendingMinor: 2500}

    StatementLine:
      type: object
      required: [kind, subjectId, amountMinor, currency, balanceMinor, feeMinor, createdAt]
      properties:
        kind: {$ref: "#/components/schemas/EntryKind"}
        subjectId: {$ref: "#/components/schemas/ID", description: "The transfer, deposit, hold or case."}
        amountMinor: {type: integer, format: int64, description: Negative when money left.}
        currency: {$ref: "#/components/schemas/Currency"}
        balanceMinor: {type: integer, format: int64, description: What was available afterwards.}
        feeMinor: {type: integer, format: int64, description: The part of the amount that is a fee. Negative when a refund gives it back.}
        counterparty: {$ref: "#/components/schemas/Counterparty"}
        memo: {$ref: "#/components/schemas/Text", description: "The sender's or the payer's. A payee sees it too."}
        reference: {type: string}
        createdAt: {$ref: "#/components/schemas/Time"}
      examples:
        - {kind: send, subjectId: 0b9f6c1e-52d4-8a37-9c60-7e1d3f5a2b48, amountMinor: -2500, currency: USD, balanceMinor:
          97500, feeMinor: 0, createdAt: "2027-01-31T09:30:00.123456Z"}

    CustomerRequest:
      type: object
      additionalProperties: false
      required: [id]
      properties:
        id: {$ref: "#/components/schemas/Name", description: The `sub` of the customer's tokens.}
        kycStatus: {$ref: "#/components/schemas/KYCStatus", description: "`unverified` if left out."}
        tier: {$ref: "#/components/schemas/Name", description: Picks the limits. `standard` if left out.}
      examples:
        - {id: bob, kycStatus: verified, tier: standard}

    CustomerChange:
      type: object
      additionalProperties: false
      properties:
        kycStatus: {$ref: "#/components/schemas/KYCStatus"}
        tier: {$ref: "#/components/schemas/Name"}
        frozen: {type: boolean}
        reason: {$ref: "#/components/schemas/Text", description: For the audit trail.}
      examples:
        - {frozen: true}

    Customer:
      type: object
      required: [id, kycStatus, tier, frozen, createdAt]
      properties:
        id: {$ref: "#/components/schemas/Name"}
        kycStatus: {$ref: "#/components/schemas/KYCStatus"}
        tier: {$ref: "#/components/schemas/Name"}
        frozen: {type: boolean}
        createdAt: {$ref: "#/components/schemas/Time"}
        closedAt: {$ref: "#/components/schemas/Time"}
        erasedAt: {$ref: "#/components/schemas/Time"}
      examples:
        - {id: bob, kycStatus: verified, tier: standard, frozen: false, createdAt: "2027-01-31T09:30:00.123456Z"}

    InstrumentRequest:
      type: object
      additionalProperties: false
      required: [provider, kind, currency]
      properties:
        provider: {$ref: "#/components/schemas/Name"}
        kind: {$ref: "#/components/schemas/InstrumentKind"}
        currency: {$ref: "#/components/schemas/Currency"}
        externalId: {$ref: "#/components/schemas/Name", description: "The account number, mandate code or card id to link."}
        details: {type: object, maxProperties: 16, additionalProperties: {type: string}, description: What the provider asks for.}
      examples:
        - {provider: sandbox, kind: virtual_account, currency: USD}

    Instrument:
      type: object
      required: [id, customerId, provider, kind, status, currency, details, createdAt]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        customerId: {$ref: "#/components/schemas/Name"}
        provider: {$ref: "#/components/schemas/Name"}
        kind: {$ref: "#/components/schemas/InstrumentKind"}
        status: {type: string, enum: [requested, pending, active, closed], description: It only moves forward.}
        currency: {$ref: "#/components/schemas/Currency"}
        externalId: {type: string, description: A customer token sees only a virtual account's.}
        details: {type: object, additionalProperties: {type: string}, description: "Yours, and what the provider gave back."}
        createdAt: {$ref: "#/components/schemas/Time"}
      examples:
        - {id: 0b9f6c1e-52d4-8a37-9c60-7e1d3f5a2b48, customerId: alice, provider: sandbox, kind: virtual_account, status:
          active, currency: USD, externalId: "0123456789", details: {bankName: Sandbox Bank}, createdAt:
          "2027-01-31T09:30:00.123456Z"}

    CollectionRequest:
      type: object
      additionalProperties: false
      required: [instrumentId, amountMinor, currency]
      properties:
        instrumentId: {$ref: "#/components/schemas/ID", description: An active mandate.}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        memo: {$ref: "#/components/schemas/Text"}
      examples:
        - {instrumentId: 0b9f6c1e-52d4-8a37-9c60-7e1d3f5a2b48, amountMinor: 5000, currency: USD}

    Collection:
      type: object
      required: [id, status, customerId, instrumentId, amountMinor, currency, version, createdAt]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        status: {$ref: "#/components/schemas/Status"}
        customerId: {$ref: "#/components/schemas/Name"}
        instrumentId: {$ref: "#/components/schemas/ID"}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        memo: {$ref: "#/components/schemas/Text"}
        version: {type: integer, minimum: 1}
        createdAt: {$ref: "#/components/schemas/Time"}

    Event:
      type: object
      required: [id, type, timestamp, data]
      properties:
        id: {type: string}
        type: {$ref: "#/components/schemas/EventType"}
        timestamp: {$ref: "#/components/schemas/Time"}
        data: {$ref: "#/components/schemas/EventData"}
      examples:
        - {id: evt_812_1_6478f1c2a9e40, type: transfer.paid, timestamp: "2027-01-31T09:30:00.123456Z", data: {id:
          0b9f6c1e-52d4-8a37-9c60-7e1d3f5a2b48, customerId: alice, status: paid, version: 3, amountMinor: 2500, currency:
          USD}}

    EventData:
      type: object
      required: [customerId]
      properties:
        id: {$ref: "#/components/schemas/ID", description: "The transfer, collection, instrument or statement subject."}
        customerId: {$ref: "#/components/schemas/Name"}
        status: {$ref: "#/components/schemas/Status"}
        version: {type: integer, minimum: 1, description: Of a transfer or collection. The highest is the latest.}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        payoutMinor: {$ref: "#/components/schemas/Amount", description: "What the recipient gets, where that is in another currency."}
        payoutCurrency: {$ref: "#/components/schemas/Currency"}

    Case:
      description: Something that the rules will not settle by themselves.
      type: object
      required: [id, kind, status, detail, createdAt]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        kind: {$ref: "#/components/schemas/CaseKind"}
        status: {type: string, enum: [open, resolved]}
        detail: {type: string}
        customerId: {$ref: "#/components/schemas/Name"}
        provider: {$ref: "#/components/schemas/Name"}
        transferId: {$ref: "#/components/schemas/ID"}
        amountMinor: {type: integer, format: int64, description: "For unmatched money, negative when a wallet owes it."}
        currency: {$ref: "#/components/schemas/Currency"}
        resolution: {$ref: "#/components/schemas/Resolution"}
        createdAt: {$ref: "#/components/schemas/Time"}

    CaseKind:
      type: string
      enum: [unknown_outcome, contradiction, amount_differs, provider_concern, unmatched_event, unmatched_money, float_empty, float_low, lost_payout, debt, cancelled_hold, unknown_account, reconciliation, missed_deposit, balance_differs]

    ResolutionRequest:
      type: object
      additionalProperties: false
      required: [action, reason]
      properties:
        action: {type: string, enum: [dismiss, refund, mark_paid, reclaim, assign, adopt]}
        reason: {$ref: "#/components/schemas/Text"}
        customerId: {$ref: "#/components/schemas/Name", description: Whose wallet. Only with `assign`.}
      examples:
        - {action: assign, customerId: alice, reason: The payer confirmed it}

    Resolution:
      description: How a case closed. `settled` means that the provider answered in the end.
      type: object
      required: [action, actor, reason, createdAt]
      properties:
        action: {type: string, enum: [dismiss, refund, mark_paid, reclaim, assign, adopt, settled]}
        actor: {$ref: "#/components/schemas/Actor"}
        reason: {type: string}
        createdAt: {$ref: "#/components/schemas/Time"}

    CorrectionRequest:
      description: >-
        A `reversal` takes `depositId`. A `credit` or a `debit` takes `customerId`, `amountMinor`, `currency` and `account`.
        An `override` takes `transferId` and `status`.
      type: object
      additionalProperties: false
      required: [kind, reason]
      properties:
        kind: {$ref: "#/components/schemas/CorrectionKind"}
        reason: {$ref: "#/components/schemas/Text"}
        depositId: {$ref: "#/components/schemas/ID"}
        customerId: {$ref: "#/components/schemas/Name"}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        account: {type: string, description: "The other side: `bank`, `revenue`, `suspense`, `write_off` or `provider:NAME`."}
        transferId: {$ref: "#/components/schemas/ID", description: "On a debit to a provider, the lost payout that it is for."}
        status: {type: string, enum: [paid, failed]}
      examples:
        - {kind: debit, customerId: alice, amountMinor: 500, currency: USD, account: bank, reason: Credited twice}

    CorrectionKind:
      type: string
      enum: [reversal, credit, debit, override]

    CorrectionStatus:
      type: string
      enum: [proposed, applied, rejected]

    Correction:
      type: object
      required: [id, kind, status, amountMinor, currency, reason, proposedBy, createdAt]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        kind: {$ref: "#/components/schemas/CorrectionKind"}
        status: {$ref: "#/components/schemas/CorrectionStatus"}
        customerId: {$ref: "#/components/schemas/Name"}
        depositId: {$ref: "#/components/schemas/ID"}
        transferId: {$ref: "#/components/schemas/ID"}
        transferStatus: {$ref: "#/components/schemas/Status", description: The end that an override asks for.}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        account: {$ref: "#/components/schemas/Account"}
        unconfirmed: {type: boolean, description: The override was applied without the provider's definite word.}
        reason: {type: string}
        proposedBy: {$ref: "#/components/schemas/Actor"}
        createdAt: {$ref: "#/components/schemas/Time"}
        decisionReason: {type: string}
        decidedBy: {$ref: "#/components/schemas/Actor"}
        decidedAt: {$ref: "#/components/schemas/Time"}

    ReconciliationResult:
      type: string
      description: A run is clean if it found no break, or only ones whose cases are resolved. One that failed did not compare all of its period.
      enum: [clean, breaks, failed]

    Reconciliation:
      type: object
      required: [id, provider, source, actor, from, to, startedAt, endedAt, result, counts, breaks, casesOpened]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        provider: {type: string}
        source: {type: string, enum: [schedule, listing, file]}
        actor: {type: string}
        from: {type: string, format: date-time}
        to: {type: string, format: date-time, description: Not included.}
        lookedBackTo: {type: string, format: date-time, description: How far back it looked for returns. Absent if it did not.}
        startedAt: {type: string, format: date-time}
        endedAt: {type: string, format: date-time}
        result: {$ref: "#/components/schemas/ReconciliationResult"}
        counts:
          type: object
          description: The number of findings of each class, such as `matched`, `repaired` or `only theirs`.
          additionalProperties: {type: integer, format: int64}
        breaks: {type: integer}
        casesOpened: {type: integer}
        problem: {type: string, description: Why it failed.}

    ReconciliationList:
      type: object
      required: [data, nextCursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Reconciliation"}}
        nextCursor: {$ref: "#/components/schemas/NextCursor"}

    ReconciliationStanding:
      type: object
      required: [provider, scheduled, openCases, balances]
      properties:
        provider: {type: string}
        scheduled: {type: boolean, description: Whether workers reconcile it.}
        through: {type: string, format: date-time, description: The end of the periods that were compared without a gap.}
        result: {$ref: "#/components/schemas/ReconciliationResult"}
        lastRunId: {$ref: "#/components/schemas/ID", description: The run whose result that is.}
        openCases: {type: integer, description: Cases of any of its runs that still wait for a person.}
        balances: {type: array, items: {$ref: "#/components/schemas/ComparedBalance"}}

    ComparedBalance:
      type: object
      required: [currency, theirsMinor, oursMinor, readAt]
      properties:
        currency: {$ref: "#/components/schemas/Currency"}
        theirsMinor: {type: integer, format: int64, description: What the provider said that it holds.}
        oursMinor: {type: integer, format: int64, description: Our account for the provider.}
        readAt: {type: string, format: date-time}

    CorrectionList:
      type: object
      required: [data, nextCursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Correction"}}
        nextCursor: {$ref: "#/components/schemas/NextCursor"}

    BankList:
      type: object
      required: [data]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Bank"}}

    Bank:
      type: object
      required: [code, name]
      properties:
        code: {type: string}
        name: {type: string}
      examples:
        - {code: "058", name: Guaranty Trust Bank}

    Provider:
      type: object
      required: [name, paused]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        paused: {type: boolean}
        reason: {$ref: "#/components/schemas/Text"}
        floatMinor:
          description: In the list, our balance in each currency as the provider last gave it, where it tells.
          type: object
          additionalProperties: {type: integer, format: int64}
      examples:
        - {name: sandbox, paused: false}

    AdjustmentRequest:
      type: object
      additionalProperties: false
      required: [kind, amountMinor, currency, reference]
      properties:
        kind: {type: string, enum: [top_up, withdrawal, provider_fee]}
        amountMinor: {$ref: "#/components/schemas/Amount"}
        currency: {$ref: "#/components/schemas/Currency"}
        reference: {$ref: "#/components/schemas/Name"}
      examples:
        - {kind: top_up, amountMinor: 5000000, currency: USD, reference: float-2027-01}

    AccountTotal:
      type: object
      required: [account, currency, openingMinor, debitsMinor, creditsMinor, balanceMinor]
      properties:
        account: {$ref: "#/components/schemas/Account"}
        currency: {$ref: "#/components/schemas/Currency"}
        openingMinor: {$ref: "#/components/schemas/Total", description: Debits less credits before the period.}
        debitsMinor: {$ref: "#/components/schemas/Total"}
        creditsMinor: {$ref: "#/components/schemas/Total"}
        balanceMinor: {$ref: "#/components/schemas/Total", description: "The closing balance: the opening one, plus the period's debits, less its credits."}

    Health:
      type: object
      required: [status]
      properties:
        status: {type: string, examples: [ok]}

    TransferList:
      type: object
      required: [data, nextCursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Transfer"}}
        nextCursor: {$ref: "#/components/schemas/NextCursor"}

    RecipientList:
      type: object
      required: [data, nextCursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Recipient"}}
        nextCursor: {$ref: "#/components/schemas/NextCursor"}

    StatementLineList:
      type: object
      required: [data, nextCursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/StatementLine"}}
        nextCursor: {$ref: "#/components/schemas/NextCursor"}

    LedgerEntryList:
      type: object
      required: [data, nextCursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/LedgerEntry"}}
        nextCursor: {$ref: "#/components/schemas/NextCursor"}

    NoteList:
      type: object
      required: [data, nextCursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Note"}}
        nextCursor: {$ref: "#/components/schemas/NextCursor"}

    InstrumentList:
      type: object
      required: [data, nextCursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Instrument"}}
        nextCursor: {$ref: "#/components/schemas/NextCursor"}

    CollectionList:
      type: object
      required: [data, nextCursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Collection"}}
        nextCursor: {$ref: "#/components/schemas/NextCursor"}

    CaseList:
      type: object
      required: [data, nextCursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Case"}}
        nextCursor: {$ref: "#/components/schemas/NextCursor"}

    EventList:
      type: object
      required: [data, nextCursor]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Event"}}
        nextCursor: {type: string}

    BalanceList:
      type: object
      required: [data]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Balance"}}

    RateList:
      type: object
      required: [data]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Rate"}}

    ProviderList:
      type: object
      required: [data]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Provider"}}

    AccountTotalList:
      type: object
      required: [data]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/AccountTotal"}}
