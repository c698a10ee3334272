-- The fewest tables that an idempotent send needs: no ledger, events or limits.
CREATE TABLE accounts (
    id      integer PRIMARY KEY,
    balance bigint NOT NULL CHECK (balance >= 0)
);

CREATE TABLE payments (
    id        uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account   integer NOT NULL REFERENCES accounts,
    recipient text NOT NULL,
    amount    bigint NOT NULL,
    currency  text NOT NULL,
    status    text NOT NULL DEFAULT 'pending'
);

CREATE TABLE request_keys (
    account     integer NOT NULL,
    key         text NOT NULL,
    fingerprint text NOT NULL,
    status      integer,
    response    jsonb,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (account, key)
);

CREATE TABLE jobs (
    payment  uuid PRIMARY KEY REFERENCES payments,
    attempts integer NOT NULL DEFAULT 0
);

INSERT INTO accounts SELECT id, 1e15 FROM generate_series(1, 10000) AS id;
