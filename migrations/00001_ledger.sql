-- +goose Up
-- There are no foreign keys: each would be one more look-up and row lock in every send,
-- and a row is only ever written under its customer's lock, by code that has just read its parent.

-- Ids that providers see are derived from this one, so two installations never share a reference.
CREATE TABLE installation (
    id       uuid NOT NULL DEFAULT gen_random_uuid(),
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
INSERT INTO installation DEFAULT VALUES;

CREATE TABLE api_keys (
    id          text PRIMARY KEY,
    name        text NOT NULL,
    scopes      text[] NOT NULL,
    secret_hash bytea NOT NULL UNIQUE,
    created_at  timestamptz NOT NULL DEFAULT now(),
    revoked_at  timestamptz
);

-- A customer's row is the lock for all that the customer owns. The empty id is the house.
CREATE TABLE customers (
    id         text COLLATE "C" PRIMARY KEY,
    kyc_status text NOT NULL,
    tier       text NOT NULL,
    frozen     boolean NOT NULL,
    created_at timestamptz NOT NULL
);
INSERT INTO customers VALUES ('', 'unverified', '', false, now());

CREATE TABLE claims (
    key_id      uuid NOT NULL,
    expires_at  timestamptz,
    status      smallint NOT NULL,
    lasting     boolean NOT NULL,
    operation   text COLLATE "C" NOT NULL,
    fingerprint bytea NOT NULL,
    body        bytea,
    PRIMARY KEY (key_id, operation)
) WITH (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);
CREATE INDEX claims_by_expiry ON claims (expires_at) WHERE expires_at IS NOT NULL;

-- Half-empty pages let a balance change in place, with no index write.
CREATE TABLE wallets (
    available     bigint NOT NULL,
    pending       bigint NOT NULL CHECK (pending >= 0),
    last_entry_at timestamptz,
    usage_day     timestamptz,
    day_minor     bigint NOT NULL,
    day_count     bigint NOT NULL,
    month_minor   bigint NOT NULL,
    customer_id   text COLLATE "C" NOT NULL,
    currency      text COLLATE "C" NOT NULL,
    PRIMARY KEY (customer_id, currency)
) WITH (fillfactor = 50);

CREATE TABLE entries (
    at          timestamptz NOT NULL,
    amount      bigint NOT NULL,
    balance     bigint NOT NULL,
    subject     uuid NOT NULL,
    customer_id text COLLATE "C" NOT NULL,
    currency    text COLLATE "C" NOT NULL,
    kind        text COLLATE "C" NOT NULL,
    debit       text COLLATE "C" NOT NULL,
    credit      text COLLATE "C" NOT NULL,
    reference   text NOT NULL,
    PRIMARY KEY (customer_id, currency, at),
    CONSTRAINT entries_no_overdraft CHECK (amount > 0 AND (balance >= 0 OR kind <> ALL ('{send,card_hold}')))
);
-- One refund a transfer, one credit a deposit. A send is already unique by its transfer.
CREATE UNIQUE INDEX entries_once ON entries (subject, kind) WHERE kind <> 'send';

-- +goose StatementBegin
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END $$;
-- +goose StatementEnd
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON entries EXECUTE FUNCTION refuse_change();

CREATE TABLE recipients (
    customer_id text COLLATE "C" NOT NULL,
    id          text COLLATE "C" NOT NULL,
    name        text NOT NULL,
    currency    text NOT NULL,
    destination json NOT NULL,
    created_at  timestamptz NOT NULL,
    PRIMARY KEY (customer_id, id)
);

CREATE TABLE transfers (
    id              uuid PRIMARY KEY,
    amount          bigint NOT NULL,
    fee             bigint NOT NULL,
    created_at      timestamptz NOT NULL,
    lease_ends_at   timestamptz,
    first_called_at timestamptz,
    first_sent_at   timestamptz,
    send_ends_at    timestamptz,
    version         integer NOT NULL,
    attempt         integer NOT NULL DEFAULT 0,
    unanswered      integer NOT NULL DEFAULT 0,
    round           integer NOT NULL DEFAULT 0,
    checks          smallint NOT NULL,
    overdue         boolean NOT NULL DEFAULT false,
    customer_id     text COLLATE "C" NOT NULL,
    status          text COLLATE "C" NOT NULL,
    kind            text COLLATE "C" NOT NULL,
    currency        text NOT NULL,
    recipient_id    text NOT NULL,
    payee_id        text NOT NULL,
    memo            text NOT NULL,
    provider        text COLLATE "C" NOT NULL,
    provider_ref    text COLLATE "C" NOT NULL DEFAULT '',
    calling         text NOT NULL DEFAULT '',
    idempotency_key text NOT NULL,
    fingerprint     bytea NOT NULL,
    actor           text NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.02);
-- A list with no status merges the eight runs of these, which spares every send another index.
CREATE INDEX transfers_by_status ON transfers (status, created_at);
CREATE INDEX transfers_by_customer ON transfers (customer_id, status, created_at) WHERE kind <> 'collection';
CREATE INDEX collections_by_customer ON transfers (customer_id, status, created_at) WHERE kind = 'collection';
CREATE INDEX transfers_by_provider_ref ON transfers (provider_ref) WHERE provider_ref <> '';

CREATE TABLE instruments (
    id          uuid PRIMARY KEY,
    customer_id text COLLATE "C" NOT NULL,
    provider    text COLLATE "C" NOT NULL,
    kind        text NOT NULL,
    status      text NOT NULL,
    currency    text NOT NULL,
    external_id text COLLATE "C" NOT NULL,
    handle      text COLLATE "C" NOT NULL,
    details     json NOT NULL,
    created_at  timestamptz NOT NULL
);
CREATE INDEX instruments_by_customer ON instruments (customer_id, created_at, id);
CREATE INDEX instruments_by_external_id ON instruments (external_id);
CREATE INDEX instruments_by_handle ON instruments (handle);
CREATE UNIQUE INDEX instruments_in_use ON instruments (provider, external_id) WHERE external_id <> '' AND status <> 'closed';

CREATE TABLE card_holds (
    id          uuid PRIMARY KEY,
    customer_id text COLLATE "C" NOT NULL,
    held        bigint NOT NULL,
    currency    text COLLATE "C" NOT NULL,
    declined    text NOT NULL
);
