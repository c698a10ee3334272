-- +goose Up
SET LOCAL statement_timeout = 0;
SET LOCAL lock_timeout = 0;

-- A table whose primary key ends in shard is spread over a cluster's workers. Every other stays on the coordinator.
ALTER TABLE installation ADD shards smallint[] NOT NULL DEFAULT '{0}', ADD distributing boolean NOT NULL DEFAULT false;

-- An insert that selects from its shard's row here runs on that shard's worker, with no two-phase commit.
CREATE TABLE shards (shard smallint PRIMARY KEY);
INSERT INTO shards VALUES (0);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON shards EXECUTE FUNCTION refuse_change();

-- It is always empty. Citus commits in two phases when a transaction deletes from it.
CREATE TABLE coordinator_writes (never boolean CHECK (false));

-- A cluster's workers, by Citus's group id. The incarnation changes with every restart, and the lineage with a restore.
CREATE TABLE workers (
    node        integer PRIMARY KEY,
    lineage     text NOT NULL,
    incarnation text NOT NULL
);

-- Citus passes only SET LOCAL on to its workers, so this repeats the transaction's settings in that form.
-- +goose StatementBegin
CREATE FUNCTION share_settings(VARIADIC names text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    PERFORM set_config('citus.propagate_set_commands', 'local', true);
    FOREACH name IN ARRAY names LOOP
        EXECUTE format('SET LOCAL %s = %L', name, current_setting(name));
    END LOOP;
END $$;
-- +goose StatementEnd

-- Citus calls a stable function on the coordinator, so a statement for a worker can depend on this.
-- +goose StatementBegin
CREATE FUNCTION is_paused(queue text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM pauses WHERE provider = queue AND paused);
END $$;
-- +goose StatementEnd

-- On a cluster, rules call this in place of the triggers that keep a table append-only.
-- +goose StatementBegin
CREATE FUNCTION refuse_change_to(relation text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', relation;
END $$;
-- +goose StatementEnd

-- Each unit of work takes one number, from which its commit, tasks and notes get theirs.
ALTER TABLE commits ALTER id DROP IDENTITY;
ALTER TABLE outbox ALTER serial DROP IDENTITY;
ALTER TABLE notes ALTER serial DROP IDENTITY;
CREATE SEQUENCE commits_id_seq;

-- These two run as their owner, because the service needs no rights on sequences.
-- +goose StatementBegin
CREATE FUNCTION next_number() RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    RETURN nextval('commits_id_seq');
END $$;
-- +goose StatementEnd

-- A crash of the coordinator, or moving the data without the schema, can leave the sequence behind the rows that
-- it numbered. This moves it up to the clock, which counts 64 a millisecond and so is ahead of every number taken.
-- +goose StatementBegin
CREATE FUNCTION skip_used_numbers(not_after timestamptz) RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    a_second constant bigint := 64000;
    reached  constant bigint := extract(epoch FROM least(clock_timestamp(), not_after) - '2026-01-01Z') * a_second;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('sendonce numbers'));
    -- The margin keeps others from passing the new value before it is set.
    IF nextval('commits_id_seq') < reached - a_second THEN
        PERFORM setval('commits_id_seq', reached);
    END IF;
END $$;
-- +goose StatementEnd
SELECT setval('commits_id_seq', greatest((SELECT max(id) FROM commits), (SELECT max(commit_id) FROM commit_events), 1));
SELECT skip_used_numbers('infinity');

-- Each shard keeps the totals of its own commits, so that they change in the transaction that deletes those.
ALTER TABLE daily_flows ADD shard smallint NOT NULL DEFAULT 0,
    DROP CONSTRAINT daily_flows_pkey, ADD PRIMARY KEY (day, currency, debit, credit, shard);
ALTER TABLE hourly_activity ADD shard smallint NOT NULL DEFAULT 0,
    DROP CONSTRAINT hourly_activity_pkey, ADD PRIMARY KEY (hour, type, currency, shard);

SELECT progress('the event feed: one place for each commit');
CREATE UNIQUE INDEX feed_once ON feed (commit_id, shard);
CREATE OR REPLACE VIEW events AS
SELECT commit_id, e.type, e.customer_id, e.subject, e.version, e.amount, e.currency, e.at, e.n,
    e.payout_amount, coalesce(e.payout_currency, '') AS payout_currency, shard
FROM commit_events, unnest(type, customer_id, subject, version, amount, currency, at, payout_amount, payout_currency)
    WITH ORDINALITY AS e (type, customer_id, subject, version, amount, currency, at, payout_amount, payout_currency, n);

-- A directory: an account or a card is in use by one customer at a time.
DROP INDEX instruments_in_use;
CREATE TABLE instruments_in_use (
    id          uuid NOT NULL UNIQUE,
    customer_id text COLLATE "C" NOT NULL,
    provider    text COLLATE "C" NOT NULL,
    external_id text COLLATE "C" NOT NULL,
    PRIMARY KEY (provider, external_id)
);
INSERT INTO instruments_in_use SELECT id, customer_id, provider, external_id FROM instruments WHERE external_id <> '' AND status <> 'closed';

-- The first release's claims name no customer, so they belong to no shard. `sendonce distribute` moves them here.
CREATE TABLE unowned_claims (LIKE claims INCLUDING ALL);
ALTER TABLE unowned_claims DROP shard, ADD PRIMARY KEY (key_id, operation);

CREATE INDEX corrections_by_wallet ON corrections (customer_id, currency);

-- Until a column has statistics, the planner takes a condition on it to leave out nearly every row.
SELECT progress('statistics');
-- +goose StatementBegin
DO $$ BEGIN
    IF EXISTS (SELECT FROM transfers) THEN
        ANALYZE customers, wallets, entries, recipients, transfers, instruments, deposits, cases, notes, claims, outbox, commit_events, feed;
    END IF;
END $$;
-- +goose StatementEnd
