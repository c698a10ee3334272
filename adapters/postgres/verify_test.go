package postgres

import (
	"strings"
	"testing"
)

func TestVerifyNamesEachKindOfBreak(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ harm, mend, named string }{
		{harm: `UPDATE wallets SET available = available + 1`, mend: `UPDATE wallets SET available = available - 1`, named: "wallet 'alice' USD holds 901"},
		{harm: `UPDATE entries SET balance = 7 WHERE kind = 'send'`, mend: `UPDATE entries SET balance = 900 WHERE kind = 'send'`, named: "shows a balance of 7"},
		{harm: `UPDATE transfers SET status = 'failed'`, mend: `UPDATE transfers SET status = 'pending'`, named: "is failed for 100"},
		{harm: `UPDATE outbox SET queue = 'x'`, mend: `UPDATE outbox SET queue = 'bank'`, named: "the outbox has no task"},
		{harm: `INSERT INTO card_holds VALUES (gen_random_uuid(), 'alice', 5, 'USD', '')`, mend: `DELETE FROM card_holds`, named: "keeps 5"},
		{harm: `UPDATE deposits SET returned = 4`, mend: `UPDATE deposits SET returned = 0`, named: "of which 4 went back"},
		{harm: `INSERT INTO bookings VALUES (gen_random_uuid(), 5, now(), 'alice', 'USD')`, mend: `DELETE FROM bookings`, named: "booked as 5 USD for 'alice', but has no entry"},
		{harm: `UPDATE customers SET shard = 1 WHERE id = ''`, mend: `UPDATE customers SET shard = 0`, named: "is in shard 1, and belongs in 0"},
		{harm: `UPDATE customers SET debts = 1 WHERE id <> ''`, mend: `UPDATE customers SET debts = 0`, named: "is recorded with 1 debts"},
		{harm: `INSERT INTO daily_flows VALUES (now(), 'USD', 'bank', 'revenue', 3)`, mend: `DELETE FROM daily_flows`, named: "the trial balance has 3"},
	} {
		t.Run(c.named, func(t *testing.T) {
			t.Parallel()
			b := newBank(t)
			b.open("alice")
			b.must(sendOrder("alice", "k", 100))
			conn := b.session(`SET session_replication_role = replica; %s`, c.harm)
			var problems []string
			if err := b.Verify(t.Context(), appendTo(&problems)); err != nil || len(problems) != 1 || !strings.Contains(problems[0], c.named) {
				t.Errorf("verify says %q, %v", problems, err)
			}
			b.exec(conn, c.mend)
		})
	}
}
