// Package postgres keeps everything in PostgreSQL: the unit of work with its group
// commit, the outbox, the event feed and the readers.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const (
	// poolSize is the size of each of the two pools, unless the URL sets pool_max_conns.
	poolSize       = 12
	connectTimeout = 3 * time.Second
	oldestVersion  = 15_00_00
)

// Store is the database. Nothing in it takes a second connection while it holds one.
type Store struct {
	// Units of work have a pool to themselves, so no flood of reads can keep money from moving.
	writes *pgxpool.Pool
	pool   *pgxpool.Pool
	// browsers has a place for each [ports.Browsing] read that may use pool at once. The
	// other half of it stays free for key checks, leases, webhooks and chores.
	browsers     chan struct{}
	readiness    readiness
	installation domain.ID
	shards       shards
	// clustered says that the shards are on the workers of a Citus cluster.
	clustered bool
	// hasUnownedClaims spares the others a look-up in that table.
	hasUnownedClaims bool
	outages          outages
	stopWatching     context.CancelFunc
	// purgeTurn counts the shards that have been purged.
	purgeTurn atomic.Int64
	vault     *vault
	// rotas has a [rota] for each queue.
	rotas  sync.Map
	uptime uptimeReading
}

// Open connects, and refuses a database that is not migrated or that could lose a commit.
func Open(ctx context.Context, url string, sealing Sealing) (_ *Store, err error) {
	config, err := configure(ctx, url)
	if err != nil {
		return nil, err
	}
	s := &Store{browsers: make(chan struct{}, max(config.MaxConns/2, 1))}
	s.vault = &vault{keys: sealing.Keys}
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		registerArrays(conn)
		registerText(conn)
		registerSeals(conn, s.vault)
		return nil
	}
	if s.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return nil, err
	}
	if s.writes, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config.Copy()); err != nil {
		s.pool.Close()
		return nil, err
	}
	var open context.Context
	open, s.stopWatching = context.WithCancel(context.Background())
	if err = s.inspect(ctx); err == nil {
		if s.clustered {
			s.outages.suspicion = make(chan struct{}, 1)
			s.probeWorkers(ctx)
			go s.watchWorkers(open)
		}
		err = s.unlock(ctx, sealing.SealedOnly)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func configure(ctx context.Context, url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, errors.New("it is not a PostgreSQL URL such as postgres://user:password@host:5432/name")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = poolSize
	}
	config.PingTimeout = time.Second
	config.ConnConfig.OnNotice = noteUnconfirmedCommit
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	if config.ConnConfig.ValidateConnect == nil {
		config.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}

	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(ctx) }()
	var backend uint32
	if err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&backend); err != nil {
		return nil, err
	}
	// A pooler greets us with a process id of its own making, and may lose named statements.
	if backend != conn.PgConn().PID() || config.ConnConfig.DefaultQueryExecMode != pgx.QueryExecModeCacheStatement {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return config, nil
}

func (s *Store) inspect(ctx context.Context) error {
	var fsync bool
	var version int
	var encoding string
	err := s.pool.QueryRow(ctx, `
		SELECT current_setting('fsync')::boolean, current_setting('server_version_num')::int, current_setting('server_encoding')`,
	).Scan(&fsync, &version, &encoding)
	switch {
	case err != nil:
		return err
	case !fsync:
		return errors.New("the database has fsync off, so a power cut could lose transfers that we confirmed: set fsync = on")
	case version < oldestVersion:
		return fmt.Errorf("the database is PostgreSQL %d: use 15 or later", version/1_00_00)
	case encoding != "UTF8" && encoding != "SQL_ASCII":
		return fmt.Errorf("the database's encoding is %s, which cannot hold every name: create it with ENCODING 'UTF8'", encoding)
	}
	if err := cmp.Or(checkRegistry(), checkSchema(ctx, s.pool)); err != nil {
		return err
	}
	return s.readInstallation(ctx)
}

func (s *Store) readInstallation(ctx context.Context) error {
	var distributing bool
	err := s.pool.QueryRow(ctx, `SELECT installation_id, shards, distributing, EXISTS (SELECT FROM unowned_claims) FROM installation`).
		Scan((*[16]byte)(&s.installation), &s.shards, &distributing, &s.hasUnownedClaims)
	switch {
	case err != nil:
		return err
	case distributing:
		return fmt.Errorf("the database is partly distributed: run `sendonce distribute --shards %d` to its end", len(s.shards))
	}
	// On a cluster, each unit of work reads its shard's row.
	if s.clustered, err = isCluster(ctx, s.pool); err != nil || s.clustered {
		return err
	}
	var rows int
	if err = s.pool.QueryRow(ctx, `SELECT count(*) FROM shards WHERE shard = ANY ($1)`, s.shards).Scan(&rows); err == nil && rows < len(s.shards) {
		return errors.New("the table shards lacks a row, so nothing could be stored there: run INSERT INTO shards SELECT unnest(shards) FROM installation ON CONFLICT DO NOTHING")
	}
	return err
}

// Installation is the id from which this database's transfer ids are derived.
func (s *Store) Installation() domain.ID { return s.installation }

// Close waits for the connections in use, and closes them all.
func (s *Store) Close() {
	s.stopWatching()
	s.writes.Close()
	s.pool.Close()
}

// unavailable marks a failure as one to retry.
func (s *Store) unavailable(err error) error {
	s.outages.suspect(err)
	switch sqlState(err) {
	case diskFull:
		s.readiness.diskFullAt.Store(new(time.Now()))
	case readOnlyTransaction:
		// The address may lead to a primary again, but these connections never will.
		s.writes.Reset()
		s.pool.Reset()
	}
	return fmt.Errorf("%w: database: %w", ports.ErrUnavailable, err)
}
