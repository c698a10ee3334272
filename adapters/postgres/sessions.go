package postgres

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"
)

// sessionDigests are the forms in which a token may be stored, the current one first.
// Under a data key they are keyed, so whoever has only the database cannot add a session.
func (s *Store) sessionDigests(token string) []string {
	if s.vault.keys != nil {
		return s.vault.keys.Digests("console session " + token)
	}
	return []string{fmt.Sprintf("%x", sha256.Sum256([]byte(token)))}
}

// AddSession implements [ports.SessionStore].
func (s *Store) AddSession(ctx context.Context, token string, expiresAt time.Time) error {
	batch := s.newBatch(cachedPlans)
	batch.Queue(`DELETE FROM console_sessions WHERE expires_at < now()`)
	batch.Queue(`INSERT INTO console_sessions VALUES ($1, $2)`, s.sessionDigests(token)[0], expiresAt)
	return s.send(ctx, batch)
}

// HasSession implements [ports.SessionStore].
func (s *Store) HasSession(ctx context.Context, token string) (found bool, _ error) {
	batch := s.newBatch(cachedPlans)
	each(batch, scalar, func(bool) { found = true }, `SELECT true FROM console_sessions WHERE digest = ANY ($1)`, s.sessionDigests(token))
	err := s.send(ctx, batch)
	return found, err
}

// EndSession implements [ports.SessionStore].
func (s *Store) EndSession(ctx context.Context, token string) error {
	batch := s.newBatch(cachedPlans)
	batch.Queue(`DELETE FROM console_sessions WHERE digest = ANY ($1)`, s.sessionDigests(token))
	return s.send(ctx, batch)
}
