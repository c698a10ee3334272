package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/domain/access"
	"github.com/sendonce/sendonce/internal/seal"
	"github.com/sendonce/sendonce/ports"
)

// storedKey is an API key's row, which has its scopes as one text, with spaces between.
type storedKey struct {
	access.APIKey
	scopes string
	hash   []byte
}

var apiKeys = newSealedTable("api_keys", "id",
	text("id", func(k *storedKey) *string { return &k.ID }),
	text("name", func(k *storedKey) *string { return &k.Name }),
	text("scopes", func(k *storedKey) *string { return &k.scopes }),
	blob("secret_hash", func(k *storedKey) *[]byte { return &k.hash }),
	instant("created_at", func(k *storedKey) *time.Time { return &k.CreatedAt }),
	instant("revoked_at", func(k *storedKey) *time.Time { return &k.RevokedAt }),
	instant("expires_at", func(k *storedKey) *time.Time { return &k.ExpiresAt }),
)

func init() { sealedTables = append(sealedTables, apiKeys) }

// AddKey implements [ports.KeyStore].
func (s *Store) AddKey(ctx context.Context, key access.APIKey, hash ports.SecretHash) error {
	row := storedKey{APIKey: key, scopes: strings.Trim(fmt.Sprint(key.Scopes), "[]"), hash: hash[:]}
	row.CreatedAt = time.Now()
	batch := s.newBatch(cachedPlans)
	batch.Queue(apiKeys.insertOf(everyColumn)+`ON CONFLICT DO NOTHING`, apiKeys.sealedArrays(s.vault, []storedKey{row})...)
	if err := s.send(ctx, batch); err != nil {
		return err
	}
	return s.changeKey(ctx, key.ID, func(k *storedKey) { k.scopes = row.scopes })
}

// Keys implements [ports.KeyStore]. It leaves out a key that has been tampered with, which `verify` names.
func (s *Store) Keys(ctx context.Context) (map[ports.SecretHash]access.APIKey, error) {
	keys := map[ports.SecretHash]access.APIKey{}
	var unreadable error
	batch := s.newBatch(cachedPlans)
	eachOrBroken(batch, apiKeys.targets, func(k storedKey) {
		for scope := range strings.FieldsSeq(k.scopes) {
			k.Scopes = append(k.Scopes, access.Scope(scope))
		}
		var hash ports.SecretHash
		copy(hash[:], k.hash)
		keys[hash] = k.APIKey
	}, func(_ storedKey, err error) {
		if errors.Is(err, seal.ErrUnknownKey) {
			unreadable = err
		}
	}, apiKeys.selectAll)
	if err := s.send(ctx, batch); err != nil || len(keys) > 0 {
		return keys, err
	}
	return keys, unreadable
}

// RevokeKey implements [ports.KeyStore].
func (s *Store) RevokeKey(ctx context.Context, id string) error {
	return s.changeKey(ctx, id, func(k *storedKey) { k.RevokedAt = cmp.Or(k.RevokedAt, time.Now()) })
}

func (s *Store) changeKey(ctx context.Context, id string, change func(*storedKey)) error {
	var missing error = domain.ErrNoAPIKey
	err := rewriting[storedKey]{
		table: apiKeys, where: `WHERE id = $1`, args: []any{id},
		change: func(_ context.Context, _ *pgx.Conn, k *storedKey) error {
			change(k)
			return nil
		},
		report: func(_ int, unopened error) { missing = unopened },
	}.run(ctx, s)
	return cmp.Or(err, missing)
}
