-- +goose Up
ALTER TABLE transfers ADD moved_at timestamptz;

CREATE TABLE bank_lists (
    provider text COLLATE "C" NOT NULL,
    currency text COLLATE "C" NOT NULL,
    read_at  timestamptz NOT NULL,
    banks    json NOT NULL,
    PRIMARY KEY (provider, currency)
);

CREATE TABLE floats (
    provider            text COLLATE "C" NOT NULL,
    currency            text COLLATE "C" NOT NULL,
    balance             bigint NOT NULL,
    read_at             timestamptz,
    low_case            uuid,
    shortage_case       uuid,
    needed              bigint NOT NULL,
    shortage_changed_at timestamptz,
    PRIMARY KEY (provider, currency)
);

-- A restore or a failover changes one of these: the cluster, its timeline, the database or the table.
-- A host that hides the first two gives the server's start instead, so there each restart counts as a restore.
-- +goose StatementBegin
CREATE FUNCTION lineage() RETURNS text LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
DECLARE
    objects text := concat_ws(' ', (SELECT oid FROM pg_database WHERE datname = current_database()), 'transfers'::regclass::oid);
BEGIN
    RETURN concat_ws(' ', (pg_control_system()).system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8), objects);
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR object_not_in_prerequisite_state THEN
    RETURN concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), objects);
END $$;
-- +goose StatementEnd

-- Row 0 is the database as it was migrated. Each later one is a restore.
CREATE TABLE restores (
    serial     bigint PRIMARY KEY,
    noticed_at timestamptz NOT NULL,
    uptime     bigint NOT NULL,
    lost_from  timestamptz NOT NULL,
    accounted  boolean NOT NULL DEFAULT false,
    lineage    text NOT NULL,
    -- The server's start and the table's file when the lineage was last compared. While both stay, so does the lineage.
    started_at timestamptz NOT NULL DEFAULT pg_postmaster_start_time(),
    file       text NOT NULL DEFAULT pg_relation_filepath('transfers')
);
INSERT INTO restores VALUES (0, now(), 0, now(), true, lineage());

CREATE TABLE surveys (
    provider  text COLLATE "C" PRIMARY KEY,
    restore   bigint NOT NULL,
    after     bigint NOT NULL,
    accounted bigint NOT NULL,
    seal      bytea
);

-- A directory: a reference does not say whose it is.
CREATE TABLE lost_payouts (
    reference    uuid PRIMARY KEY,
    found_at     timestamptz NOT NULL,
    amount       bigint NOT NULL,
    debited      boolean NOT NULL,
    currency     text NOT NULL,
    state        text NOT NULL,
    provider     text COLLATE "C" NOT NULL,
    provider_ref text NOT NULL,
    customer_id  text COLLATE "C" NOT NULL,
    seal         bytea
);
