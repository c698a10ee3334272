package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/identity"
)

var _ = register(identity.Credentials, "credentials", by("id", identifier("id", func(id *domain.ID) *domain.ID { return id })),
	identifier("id", func(c *identity.Credential) *domain.ID { return &c.ID }),
	text("provider", func(c *identity.Credential) *domain.ProviderName { return &c.Provider }),
	identifier("account", func(c *identity.Credential) *domain.ID { return &c.Account }),
)

var _ = register(identity.ProvidersInUse, "providers_in_use", by("provider", text("provider", func(p *domain.ProviderName) *domain.ProviderName { return p })),
	text("provider", func(p *identity.ProviderInUse) *domain.ProviderName { return &p.Name }),
	instant("since", func(p *identity.ProviderInUse) *time.Time { return &p.Since }),
)

// Identity implements [ports.IdentityStore].
func (s *Store) Identity(ctx context.Context) (i identity.Installation, err error) {
	batch := s.newBatch(freshPlans)
	each(batch, scalar, func(e domain.Environment) { i.Environment = e }, `SELECT environment FROM installation`)
	each(batch, scalar, appendTo(&i.Inherited), `SELECT provider FROM providers_in_use WHERE inherited ORDER BY provider`)
	err = s.send(ctx, batch)
	return i, err
}

// PinEnvironment implements [ports.IdentityStore].
func (s *Store) PinEnvironment(ctx context.Context, environment domain.Environment) (pinned domain.Environment, err error) {
	batch := s.newBatch(freshPlans)
	batch.Queue(`SET LOCAL lock_timeout = 0`) // Instances that start together queue here.
	batch.Queue(`UPDATE installation SET environment = $1 WHERE environment = ''`, environment)
	each(batch, scalar, func(e domain.Environment) { pinned = e }, `SELECT environment FROM installation`)
	err = s.send(ctx, batch)
	return pinned, err
}

// SentTransfers implements [ports.IdentityStore]. It has no deadline of its own, because it reads
// far back for a provider that is seldom used. It runs only when a credential has changed.
func (s *Store) SentTransfers(ctx context.Context, provider domain.ProviderName) ([]domain.Transfer, error) {
	return s.sampleTransfers(ctx, `SELECT t.* FROM unnest('{paid,submitted,returned,sending}'::text[]) AS wanted, LATERAL (`+
		transfers.selectAll+`WHERE shard = @shard AND status = wanted AND provider = @provider AND unanswered > 0 ORDER BY created_at DESC LIMIT 3) t`,
		`ORDER BY array_position('{paid,submitted,returned,sending}', status), created_at DESC LIMIT 12`, pgx.NamedArgs{"provider": provider})
}

// sampleTransfers runs a query on the shards that are up. It leaves out a row that fails its seal, which proves nothing.
func (s *Store) sampleTransfers(ctx context.Context, sql, orderAndLimit string, args pgx.NamedArgs) (sample []domain.Transfer, _ error) {
	up, unsure := s.reachable()
	if len(up) == 0 {
		return nil, unsure
	}
	err := stream(ctx, s, transfers.targets, func(t domain.Transfer, unopened error) error {
		if unopened == nil {
			sample = append(sample, t)
		}
		return nil
	}, up.merged(sql, orderAndLimit, args), args)
	if err == nil && len(sample) == 0 {
		return nil, unsure
	}
	return sample, err
}

// CheckMove finds what moving the data into another database can break. It repairs the counters, and refuses the wrong id.
func (s *Store) CheckMove(ctx context.Context) error {
	if err := s.checkOwnID(ctx); err != nil {
		return err
	}
	up, _ := s.reachable()
	var reached int64
	err := s.pool.QueryRow(ctx, `SELECT coalesce(max(first_sent_uptime), 0) FROM transfers WHERE shard = ANY ($1) AND status = 'sending'`, up).Scan(&reached)
	if err != nil {
		return err
	}
	batch := s.newBatch(freshPlans)
	batch.Queue(`SELECT set_config('lock_timeout', '0', true), skip_used_numbers($1)`, latestTrueTime())
	batch.Queue(`UPDATE uptime SET nanoseconds = $1 WHERE nanoseconds < $1`, reached)
	return s.send(ctx, batch)
}

// checkOwnID refuses a database whose transfers were made by another installation, as after a
// data-only dump is loaded into a new one. It derives the oldest and the newest id of each status again.
func (s *Store) checkOwnID(ctx context.Context) error {
	var from pgtype.Timestamptz
	if err := s.pool.QueryRow(ctx, `SELECT ids_checked_from FROM installation`).Scan(&from); err != nil {
		return err
	}
	end := `(` + transfers.selectAll + `WHERE shard = @shard AND status = wanted AND created_at >= @from ORDER BY created_at %s LIMIT 1)`
	sample, err := s.sampleTransfers(ctx,
		fmt.Sprintf(`SELECT t.* FROM unnest(@statuses::text[]) AS wanted, LATERAL (`+end+` UNION ALL `+end+`) t`, "ASC", "DESC"),
		``, pgx.NamedArgs{"statuses": domain.Statuses(), "from": from})
	for _, t := range sample {
		if first, _ := t.Key.Range(s.installation); t.ID.Beside(first) != t.ID {
			return fmt.Errorf("transfer %s was made under another installation id, so a retry of its key would be paid again: "+
				"replace the row of the table installation with the one from the database that the data came from", t.ID)
		}
	}
	if errors.Is(err, errShardDown) {
		// The instance must be able to start, for the customers of the other shards.
		return nil
	}
	return err
}
