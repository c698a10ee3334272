-- +goose Up
-- A lease moves due_at, and so the row's key: a worker whose lease has passed no longer finds it.
CREATE TABLE outbox (
    due_at      timestamptz NOT NULL,
    serial      bigint GENERATED ALWAYS AS IDENTITY (CACHE 64),
    subject     uuid,
    tries       integer NOT NULL DEFAULT 0,
    queue       text COLLATE "C" NOT NULL,
    kind        text NOT NULL,
    customer_id text NOT NULL,
    ref         text NOT NULL,
    trace       text NOT NULL,
    PRIMARY KEY (queue, due_at, serial)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);

CREATE TABLE pauses (
    provider text COLLATE "C" PRIMARY KEY,
    paused   boolean NOT NULL,
    reason   text NOT NULL
);

CREATE TABLE cases (
    id          uuid PRIMARY KEY,
    kind        text NOT NULL,
    customer_id text NOT NULL,
    provider    text NOT NULL,
    transfer_id uuid,
    amount      bigint NOT NULL,
    currency    text NOT NULL,
    detail      text NOT NULL,
    opened_at   timestamptz NOT NULL,
    action      text NOT NULL DEFAULT '',
    actor       text NOT NULL DEFAULT '',
    reason      text NOT NULL DEFAULT '',
    resolved_at timestamptz
);
CREATE INDEX cases_open ON cases (opened_at, id) WHERE resolved_at IS NULL;
CREATE INDEX cases_resolved ON cases (opened_at, id) WHERE resolved_at IS NOT NULL;
CREATE INDEX cases_by_transfer ON cases (transfer_id);

CREATE TABLE notes (
    subject uuid NOT NULL,
    serial  bigint GENERATED ALWAYS AS IDENTITY,
    at      timestamptz NOT NULL,
    kind    text NOT NULL,
    actor   text NOT NULL,
    detail  text NOT NULL,
    status  text NOT NULL,
    payload bytea,
    PRIMARY KEY (subject, serial)
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON notes EXECUTE FUNCTION refuse_change();

-- A transaction that wrote events or entries, until it is published. Ids are taken in one
-- order and committed in another, so a place in the feed is given only after the commit.
CREATE TABLE commits (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    has_events boolean NOT NULL,
    flows      json NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, vacuum_truncate = false);

-- One row holds a commit's events, so that an event costs neither a row nor an index entry.
CREATE TABLE commit_events (
    commit_id   bigint PRIMARY KEY,
    type        text[] NOT NULL,
    customer_id text[] NOT NULL,
    subject     uuid[] NOT NULL,
    version     bigint[] NOT NULL,
    amount      bigint[] NOT NULL,
    currency    text[] NOT NULL,
    at          timestamptz[] NOT NULL
) WITH (toast_tuple_target = 8160);
-- Compressing a large batch would cost more than the rows that it saves.
ALTER TABLE commit_events
    ALTER type SET STORAGE EXTERNAL, ALTER customer_id SET STORAGE EXTERNAL, ALTER subject SET STORAGE EXTERNAL,
    ALTER version SET STORAGE EXTERNAL, ALTER amount SET STORAGE EXTERNAL, ALTER currency SET STORAGE EXTERNAL, ALTER at SET STORAGE EXTERNAL;

CREATE VIEW events AS
SELECT commit_id, e.*
FROM commit_events, unnest(type, customer_id, subject, version, amount, currency, at)
    WITH ORDINALITY AS e (type, customer_id, subject, version, amount, currency, at, n);

CREATE TABLE feed (
    position  bigint PRIMARY KEY,
    commit_id bigint NOT NULL
);

-- How far along the feed webhooks to the team's backend have been queued.
CREATE TABLE delivery_cursor (
    cursor   text NOT NULL DEFAULT '',
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
INSERT INTO delivery_cursor DEFAULT VALUES;

-- Published commits, summed, so that no report reads the whole ledger.
CREATE TABLE daily_flows (
    day      date NOT NULL,
    currency text COLLATE "C" NOT NULL,
    debit    text COLLATE "C" NOT NULL,
    credit   text COLLATE "C" NOT NULL,
    amount   numeric NOT NULL,
    PRIMARY KEY (day, currency, debit, credit)
) WITH (fillfactor = 50);

CREATE TABLE hourly_activity (
    hour     timestamptz NOT NULL,
    type     text COLLATE "C" NOT NULL,
    currency text COLLATE "C" NOT NULL,
    count    bigint NOT NULL,
    amount   numeric NOT NULL,
    PRIMARY KEY (hour, type, currency)
) WITH (fillfactor = 50);
