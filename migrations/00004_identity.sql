-- +goose Up
SET LOCAL statement_timeout = 0;

-- The providers whose next credential must show that it sees one of our transfers.
-- inherited marks one that has transfers of the first release, which recorded no credential.
CREATE TABLE providers_in_use (
    provider  text COLLATE "C" PRIMARY KEY,
    since     timestamptz NOT NULL,
    inherited boolean NOT NULL DEFAULT false
);

-- id is a digest of the credential. Credentials with the same account reach the same books at the provider.
CREATE TABLE credentials (
    id       uuid PRIMARY KEY,
    account  uuid,
    provider text COLLATE "C" NOT NULL
);

-- NULL is the installation's first account at the transfer's provider.
ALTER TABLE transfers ADD provider_account uuid;

-- The uptime begins at zero. A send that the first release still has under way ends later than that.
UPDATE transfers SET send_ends_uptime = extract(epoch FROM least(send_ends_at - now(), interval '45 seconds')) * 1e9
WHERE status = 'sending' AND send_ends_at > now() AND send_ends_uptime IS NULL;

-- Transfers from ids_checked_from on must have been derived from installation_id.
ALTER TABLE installation ADD environment text NOT NULL DEFAULT '' CHECK (environment IN ('', 'test', 'live')),
    ADD ids_checked_from timestamptz NOT NULL DEFAULT '-infinity';

SELECT progress('finding the providers that have been used');
CREATE TEMPORARY TABLE used ON COMMIT DROP AS
SELECT provider, bool_or(status IN ('submitted', 'paid', 'returned')) AS has_transfers, max(created_at) AS newest FROM transfers GROUP BY 1;
INSERT INTO providers_in_use SELECT provider, now(), true FROM used WHERE has_transfers AND provider NOT IN ('', 'sandbox');
-- The first release went on under a new id after a move. No id fits both sides of such a move, so the later one stands.
UPDATE installation SET ids_checked_from = coalesce((SELECT max(newest) FROM used), '-infinity');
-- Where only the sandbox has ever paid, the balances are not real money.
UPDATE installation SET environment = 'test'
WHERE EXISTS (SELECT FROM used WHERE provider = 'sandbox' AND has_transfers)
    AND NOT EXISTS (SELECT FROM used WHERE provider NOT IN ('', 'sandbox'))
    AND NOT EXISTS (SELECT FROM instruments WHERE provider <> 'sandbox');
