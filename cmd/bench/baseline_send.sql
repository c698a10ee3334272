-- A pgbench script for the usual design: claim the key, debit, record the payment,
-- queue its job and store the answer, in one transaction. There is no HTTP or auth in front.
\set account random(1, :accounts)
\set nonce random(1, 9000000000000000000)
BEGIN;
SET LOCAL lock_timeout = 2000;
INSERT INTO request_keys (account, key, fingerprint)
    VALUES (:account, md5(:nonce::text), repeat('0', 64)) ON CONFLICT DO NOTHING;
UPDATE accounts SET balance = balance - 25 WHERE id = :account AND balance >= 25;
INSERT INTO payments (account, recipient, amount, currency)
    VALUES (:account, 'r1', 25, 'USD') RETURNING id AS payment \gset
INSERT INTO jobs (payment) VALUES (:payment);
UPDATE request_keys SET status = 202, response = jsonb_build_object('id', :payment::text, 'status', 'pending')
    WHERE account = :account AND key = md5(:nonce::text);
COMMIT;
