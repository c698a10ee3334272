package postgres

// change is what an entry adds to the credit side of an account.
func change(account string) string {
	return `(amount * ((credit = '` + account + `')::int - (debit = '` + account + `')::int))`
}

// audits each select one sentence for every break within a shard. They work everything out again
// from the entries, and on purpose share no code with what wrote them.
var audits = []string{
	`SELECT format('wallet %L %s holds %s available and %s pending, but its entries add up to %s and %s',
			customer_id, currency, w.available, w.pending, coalesce(e.available, 0), coalesce(e.pending, 0))
	FROM wallets w FULL JOIN (
		SELECT customer_id, currency, sum(` + change("wallet") + `) AS available,
			sum(` + change("in_flight") + ` + ` + change("card_holds") + `) AS pending
		FROM entries GROUP BY 1, 2) e USING (customer_id, currency)
	WHERE (w.available, w.pending) IS DISTINCT FROM (coalesce(e.available, 0), coalesce(e.pending, 0))`,

	`SELECT format('the %s entry of %s in wallet %L %s shows a balance of %s where %s follows from the one before',
			kind, subject, customer_id, currency, balance, expected)
	FROM (SELECT *, lag(balance, 1, 0) OVER (PARTITION BY customer_id, currency ORDER BY at) + ` + change("wallet") + ` AS expected FROM entries) e
	WHERE balance <> expected`,

	`SELECT format('transfer %s is %s for %s plus a fee of %s, but its entries debit %s, pay %s, earn %s, refund %s and receive %s',
			coalesce(id, subject), coalesce(status, 'missing'), amount, fee, debited, paid, earned, refunded, received)
	FROM transfers FULL JOIN (
		SELECT subject,
			coalesce(sum(amount) FILTER (WHERE kind = 'send'), 0) AS debited,
			coalesce(sum(amount) FILTER (WHERE kind = 'refund'), 0) AS refunded,
			sum(CASE WHEN kind = 'payment' THEN amount WHEN kind = 'return' AND credit = 'in_flight' THEN -amount ELSE 0 END) AS paid,
			sum(CASE WHEN kind = 'receipt' THEN amount WHEN kind = 'return' AND credit <> 'in_flight' THEN -amount ELSE 0 END) AS received,
			sum(` + change("revenue") + `) AS earned
		FROM entries WHERE kind IN ('send', 'payment', 'fee', 'return', 'fee_return', 'refund', 'receipt') AND debit <> 'clearing' GROUP BY 1) e ON id = subject
	WHERE (coalesce(debited, 0), coalesce(paid, 0), coalesce(earned, 0), coalesce(refunded, 0), coalesce(received, 0)) IS DISTINCT FROM (
		(amount + fee) * (kind <> 'collection')::int,
		amount * (kind <> 'collection' AND status = 'paid')::int,
		fee * (status = 'paid')::int,
		(amount + fee) * (kind <> 'collection' AND status IN ('failed', 'returned', 'cancelled'))::int,
		(coalesce(payout_amount, amount) - coalesce(returned, 0)) * (kind = 'collection' AND status = 'paid')::int)`,

	// Money that no wallet could take is in suspense in place of the wallet.
	`SELECT format('the %s entry of transfer %s moves %s for %L from %s to %s at %s, which does not fit the transfer',
			e.kind, t.id, e.currency, e.customer_id, debit, credit, at)
	FROM entries e JOIN transfers t ON t.id = subject, LATERAL (SELECT
		CASE t.kind WHEN 'wallet' THEN 'clearing' ELSE 'provider:' || provider END AS far,
		coalesce(nullif(payout_currency, ''), t.currency) AS paid_in) payout, LATERAL (SELECT
		CASE WHEN payout_amount IS NULL THEN far ELSE 'exchange' END AS near,
		e.kind = 'receipt' AND t.kind = 'wallet' AS to_payee) side
	WHERE e.kind IN ('send', 'payment', 'fee', 'return', 'fee_return', 'refund', 'receipt', 'conversion', 'conversion_return')
	AND (e.customer_id <> CASE WHEN to_payee THEN payee_id ELSE t.customer_id END
		OR payer_id <> CASE WHEN to_payee THEN t.customer_id ELSE '' END
		OR e.currency <> CASE WHEN e.kind IN ('receipt', 'conversion', 'conversion_return') THEN paid_in ELSE t.currency END
		OR NOT CASE e.kind
			WHEN 'send' THEN (debit, credit, at) = ('wallet', 'in_flight', created_at)
			WHEN 'payment' THEN (debit, credit) = ('in_flight', near)
			WHEN 'fee' THEN (debit, credit) = ('in_flight', 'revenue')
			WHEN 'fee_return' THEN (debit, credit) = ('revenue', 'in_flight')
			WHEN 'refund' THEN debit = 'in_flight' AND credit IN ('wallet', 'suspense')
			WHEN 'receipt' THEN debit = far AND credit IN ('wallet', 'suspense')
			WHEN 'conversion' THEN (debit, credit) = ('exchange', far)
			WHEN 'conversion_return' THEN (debit, credit) = (far, 'exchange')
			ELSE CASE t.kind WHEN 'collection' THEN debit IN ('wallet', 'suspense') AND credit = far ELSE (debit, credit) = (near, 'in_flight') END
		END)`,

	// A reclaim's entries have a subject of their own, and name the transfer in their reference.
	`SELECT format('conversion %s should leave %s %s in the exchange account, but its entries leave %s', id, coalesce(due, 0), currency, coalesce(kept, 0))
	FROM (SELECT id::text, side.* FROM transfers t, LATERAL (VALUES (t.currency, amount), (payout_currency, -payout_amount)) AS side (currency, due)
		WHERE payout_amount IS NOT NULL AND (status = 'paid' OR reclaim = 'reclaimed')) t
	FULL JOIN (SELECT coalesce(nullif(reference, ''), subject::text) AS id, currency, sum(` + change("exchange") + `) AS kept
		FROM entries WHERE 'exchange' IN (debit, credit) GROUP BY 1, 2) e USING (id, currency)
	WHERE coalesce(due, 0) <> coalesce(kept, 0)`,

	`SELECT format('quote %s was used by transfer %s, which does not have its price', q.id, transfer_id)
	FROM quotes q LEFT JOIN transfers t ON t.id = transfer_id WHERE transfer_id IS NOT NULL
	AND (q.amount, q.currency, q.fee, q.payout_amount, q.payout_currency) IS DISTINCT FROM
		(t.amount, t.currency, t.fee, coalesce(t.payout_amount, t.amount), coalesce(nullif(t.payout_currency, ''), t.currency))`,

	`SELECT format('wallet %L %s is hidden, but has money', customer_id, currency) FROM wallets WHERE hidden AND (available, pending) <> (0, 0)`,

	`SELECT format('transfer %s is %s, but the outbox has no task for it', id, status)
	FROM transfers t WHERE status IN ('pending', 'sending', 'submitted')
	AND NOT EXISTS (SELECT FROM outbox WHERE subject = t.id AND queue = t.provider)`,

	`SELECT format('card hold %s keeps %s, but its entries keep %s', coalesce(id, subject), coalesce(held, 0), coalesce(kept, 0))
	FROM (SELECT id, sum(held) AS held FROM card_holds GROUP BY 1) h FULL JOIN (
		SELECT subject, sum(` + change("card_holds") + `) AS kept FROM entries WHERE 'card_holds' IN (debit, credit) GROUP BY 1) e ON id = subject
	WHERE coalesce(held, 0) <> coalesce(kept, 0)`,

	`SELECT format('customer %L is recorded with %s debts, but has %s wallets below zero', id, debts, coalesce(owing, 0))
	FROM customers LEFT JOIN (SELECT customer_id AS id, count(*) AS owing FROM wallets WHERE available < 0 GROUP BY 1) w USING (id)
	WHERE debts <> coalesce(owing, 0)`,
}

// spanningAudits compare rows that can be in different shards. Each selects the subject of a break, and its sentence.
var spanningAudits = []string{
	`WITH t AS MATERIALIZED (SELECT id, customer_id AS payer, payee_id, coalesce(payout_amount, amount) AS due,
			coalesce(nullif(payout_currency, ''), currency) AS paid_in FROM transfers WHERE kind = 'wallet' AND status = 'paid'),
		e AS MATERIALIZED (SELECT subject, customer_id, payer_id, currency, sum(amount) AS received, bool_and(kind = 'receipt' AND credit IN ('wallet', 'suspense')) AS fits
			FROM entries WHERE debit = 'clearing' GROUP BY 1, 2, 3, 4)
	SELECT coalesce(id, subject), format('transfer %s should have given %L %s %s from %L, but its entries give %L %s %s from %L',
			coalesce(id, subject), payee_id, coalesce(due, 0), paid_in, payer, customer_id, coalesce(received, 0), currency, payer_id)
	FROM t FULL JOIN e ON id = subject
	WHERE (payee_id, payer, due, paid_in, true) IS DISTINCT FROM (customer_id, payer_id, received, currency, fits)`,

	`WITH d AS MATERIALIZED (SELECT id, amount, returned FROM deposits),
		e AS MATERIALIZED (SELECT subject, sum(CASE kind WHEN 'deposit' THEN amount ELSE -amount END) AS kept
			FROM entries WHERE kind IN ('deposit', 'deposit_return') GROUP BY 1)
	SELECT coalesce(id, subject), format('deposit %s is for %s, of which %s went back, but its entries leave %s', coalesce(id, subject), amount, returned, kept)
	FROM d FULL JOIN e ON id = subject WHERE amount - returned IS DISTINCT FROM kept`,

	// A booking is on the coordinator and its entry on a worker, so these differ when one of the two has gone back in time.
	`WITH b AS MATERIALIZED (SELECT id, customer_id, amount, currency FROM bookings),
		e AS MATERIALIZED (SELECT subject, min(kind) AS kind FROM entries
			WHERE kind IN ('card_payment', 'top_up', 'withdrawal', 'provider_fee') OR kind IN ('deposit', 'card_refund') AND debit LIKE 'provider:%' GROUP BY 1)
	SELECT coalesce(id, subject), CASE WHEN id IS NULL THEN format('the %s entry of %s has no booking', kind, subject)
		ELSE format('transaction %s is booked as %s %s for %L, but has no entry', id, amount, currency, customer_id) END
	FROM b FULL JOIN e ON id = subject WHERE id IS NULL OR subject IS NULL`,

	`WITH c AS MATERIALIZED (SELECT id, customer_id, CASE kind WHEN 'credit' THEN amount ELSE -amount END AS meant
			FROM corrections WHERE status = 'applied' AND kind IN ('credit', 'debit')),
		e AS MATERIALIZED (SELECT subject, customer_id, sum(` + change("wallet") + `) AS moved FROM entries WHERE kind = 'correction' GROUP BY 1, 2)
	SELECT coalesce(id, subject), format('correction %s should have moved %s in wallet %L, but its entries move %s in %L',
			coalesce(id, subject), coalesce(meant, 0), c.customer_id, coalesce(moved, 0), e.customer_id)
	FROM c FULL JOIN e ON id = subject WHERE (meant, c.customer_id) IS DISTINCT FROM (moved, e.customer_id)`,
}
