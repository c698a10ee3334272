package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"sync"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

var citusSettings = map[string]string{
	"shared_preload_libraries":           "citus",
	"citus.enable_statistics_collection": "off",
	"citus.local_hostname":               host,
	"citus.node_conninfo":                "sslmode=disable",
	// A commit that a crash left prepared keeps its customers locked until this comes round.
	"citus.recover_2pc_interval": "1s",
	"max_prepared_transactions":  "400",
	// Shards move by logical replication.
	"wal_level": "logical",
	// Citus runs a background process for each database.
	"max_worker_processes": "64",
}

// Citus is a coordinator and its workers, each a [Server]. Any role that has the superuser's password can
// connect from one to another. Workers must not be started while another method runs.
type Citus struct {
	Coordinator *Server
	Workers     []*Server

	options Options
	// adding is held while a database gets its workers. Citus then copies the roles, which all databases share.
	adding sync.Mutex
}

// StartCitus starts a new cluster in options.Dir, from programs that have the Citus extension.
// The settings apply to every node, and each takes a free port.
func StartCitus(ctx context.Context, options Options, workers int) (*Citus, error) {
	settings := maps.Clone(citusSettings)
	maps.Copy(settings, options.Settings)
	options.Settings, options.Port, options.sharedPassword = settings, 0, rand.Text()
	c := &Citus{options: options}
	var err error
	if c.Coordinator, err = c.startNode(ctx, "coordinator"); err != nil {
		return nil, fmt.Errorf("a cluster needs %s to name a PostgreSQL that has Citus: %w", binVariable, err)
	}
	for range workers {
		if _, err := c.StartWorker(ctx); err != nil {
			return nil, errors.Join(err, c.Crash())
		}
	}
	return c, nil
}

func (c *Citus) startNode(ctx context.Context, name string) (*Server, error) {
	options := c.options
	options.Dir = filepath.Join(options.Dir, name)
	return Start(ctx, options)
}

// StartWorker starts one more worker. A database that exists already uses it only after [Citus.Join].
func (c *Citus) StartWorker(ctx context.Context) (*Server, error) {
	worker, err := c.startNode(ctx, fmt.Sprint("worker-", len(c.Workers)+1))
	if err == nil {
		c.Workers = append(c.Workers, worker)
	}
	return worker, err
}

// Nodes returns the coordinator and then the workers.
func (c *Citus) Nodes() []*Server { return append([]*Server{c.Coordinator}, c.Workers...) }

// CreateDatabase makes a database on every node, ready for `sendonce migrate` and `sendonce distribute`.
func (c *Citus) CreateDatabase(ctx context.Context, name string) error {
	if err := c.onEachNode(func(node *Server) error { return createWithCitus(ctx, node, name) }); err != nil {
		return err
	}
	statements := []string{callOnNode("citus_set_coordinator_host", c.Coordinator)}
	for _, worker := range c.Workers {
		statements = append(statements, callOnNode("citus_add_node", worker))
	}
	c.adding.Lock()
	defer c.adding.Unlock()
	return c.Coordinator.Exec(ctx, name, statements...)
}

// SetOpen opens a database to connections, or closes it and ends those that it has.
func (c *Citus) SetOpen(ctx context.Context, name string, open bool) error {
	statements := []string{fmt.Sprintf(`ALTER DATABASE %s ALLOW_CONNECTIONS %t`, name, open)}
	if !open {
		statements = append(statements, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '`+name+`'`)
	}
	return c.onEachNode(func(node *Server) error { return node.Exec(ctx, "postgres", statements...) })
}

// CopyDatabase copies a closed database on every node, with its shards where they are.
func (c *Citus) CopyDatabase(ctx context.Context, from, to string) error {
	return c.onEachNode(func(node *Server) error { return node.Exec(ctx, "postgres", "CREATE DATABASE "+to+" TEMPLATE "+from) })
}

// DropDatabase drops a database on every node.
func (c *Citus) DropDatabase(ctx context.Context, name string) error {
	// The coordinator goes first, since it would connect to the workers again.
	for _, node := range c.Nodes() {
		if err := node.Exec(ctx, "postgres", "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			return err
		}
	}
	return nil
}

// Join adds a new worker to a database. It gets shards from [Citus.Rebalance].
func (c *Citus) Join(ctx context.Context, database string, worker *Server) error {
	if err := createWithCitus(ctx, worker, database); err != nil {
		return err
	}
	return c.Coordinator.Exec(ctx, database, callOnNode("citus_add_node", worker))
}

// Rebalance evens out the workers' shards while they are in use, and returns how many it moved.
func (c *Citus) Rebalance(ctx context.Context, database string) (moved int, _ error) {
	conn, err := pgx.Connect(ctx, c.Coordinator.DatabaseURL(database))
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	// The plan has a row for each table of a shard that moves.
	err = conn.QueryRow(ctx, `SELECT coalesce(max(moves), 0) FROM
		(SELECT count(*) AS moves FROM get_rebalance_table_shards_plan() GROUP BY table_name) tables`).Scan(&moved)
	if err == nil {
		_, err = conn.Exec(ctx, `SELECT rebalance_table_shards()`)
	}
	return moved, err
}

// Drain moves every shard off a worker. The next [Citus.Rebalance] gives it some again.
func (c *Citus) Drain(ctx context.Context, database string, worker *Server) error {
	return c.Coordinator.Exec(ctx, database, callOnNode("citus_drain_node", worker),
		fmt.Sprintf(`SELECT citus_set_node_property('%s', %d, 'shouldhaveshards', true)`, host, worker.Port()))
}

// Redirect has a database reach one of its workers at another port, such as a promoted standby's or a proxy's.
func (c *Citus) Redirect(ctx context.Context, database string, fromPort, toPort int) error {
	return c.Coordinator.Exec(ctx, database,
		fmt.Sprintf(`SELECT citus_update_node(nodeid, nodename, %d, force => true) FROM pg_dist_node WHERE nodeport = %d`, toPort, fromPort))
}

// Crash ends every node at once.
func (c *Citus) Crash() error { return c.onEachNode((*Server).Crash) }

func (c *Citus) onEachNode(do func(*Server) error) error {
	var nodes errgroup.Group
	for _, node := range c.Nodes() {
		nodes.Go(func() error { return do(node) })
	}
	return nodes.Wait()
}

func createWithCitus(ctx context.Context, node *Server, database string) error {
	if err := node.Exec(ctx, "postgres", "CREATE DATABASE "+database+" TEMPLATE template0"); err != nil {
		return err
	}
	return node.Exec(ctx, database, "CREATE EXTENSION citus")
}

func callOnNode(function string, node *Server) string {
	return fmt.Sprintf(`SELECT %s('%s', %d)`, function, host, node.Port())
}
