package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sendonce/sendonce/internal/embedded"
)

const databaseName = "sendonce"

// database is PostgreSQL: a primary and, if the round's faults need one, a synchronous standby.
// On Citus the primary is the coordinator.
type database struct {
	dir              string
	primary, standby *embedded.Server
	// generation numbers the primary's directory. The standby has the next.
	generation int
	// citus is nil on plain PostgreSQL.
	citus *embedded.Citus
	// equipment is SQL that every node has run, and that a new one must run.
	equipment []string
}

func (d *database) path(generation int) string {
	return filepath.Join(d.dir, fmt.Sprint("database-", generation))
}

func (d *database) start(ctx context.Context, onCitus bool) (err error) {
	options := embedded.Options{Dir: d.path(0), Settings: map[string]string{
		"max_connections":             "200",
		"max_wal_size":                "128MB", // Keeps recovery from a crash short.
		"full_page_writes":            "off",   // The operating system outlives a crash, so no page is torn.
		"shared_buffers":              "256MB",
		"wal_keep_size":               "512MB",
		"wal_retrieve_retry_interval": "100ms",
	}}
	if onCitus {
		if d.citus, err = embedded.StartCitus(ctx, options, firstWorkers); err != nil {
			return err
		}
		d.primary = d.citus.Coordinator
		return d.citus.CreateDatabase(ctx, databaseName)
	}
	if d.primary, err = embedded.Start(ctx, options); err != nil {
		return err
	}
	return d.primary.Exec(ctx, "postgres", "CREATE DATABASE "+databaseName)
}

func (d *database) url() string { return d.primary.DatabaseURL(databaseName) }

// nodes are the servers that take writes.
func (d *database) nodes() []*embedded.Server {
	if d.citus != nil {
		return d.citus.Nodes()
	}
	return []*embedded.Server{d.primary}
}

// equip runs a statement on every node, and later on each that is added.
func (d *database) equip(ctx context.Context, statement string) error {
	d.equipment = append(d.equipment, statement)
	return d.exec(ctx, statement)
}

// addStandby copies the primary, and discards the data of the one before.
func (d *database) addStandby(ctx context.Context) (err error) {
	if err := os.RemoveAll(d.path(d.generation - 1)); err != nil {
		return err
	}
	if d.standby, err = d.primary.StartStandby(ctx, embedded.Options{Dir: d.path(d.generation + 1)}); err != nil {
		return err
	}
	// The last statement commits only once the standby has caught up.
	return errors.Join(d.waitFor(ctx, "*"), d.exec(ctx, `SELECT pg_logical_emit_message(true, 'drill', '')`))
}

// waitFor sets the standbys that a commit waits for: "*" or none.
func (d *database) waitFor(ctx context.Context, standbys string) error {
	return d.exec(ctx, `ALTER SYSTEM SET synchronous_standby_names = '`+standbys+`'`, `SELECT pg_reload_conf(), pg_sleep(0.1)`)
}

// promote makes the standby the primary. The old one must have stopped.
func (d *database) promote(ctx context.Context) error {
	d.primary, d.standby = d.standby, nil
	d.generation++
	return d.primary.Promote(ctx)
}

// exec runs statements on every node.
func (d *database) exec(ctx context.Context, statements ...string) (err error) {
	for _, node := range d.nodes() {
		err = errors.Join(err, node.Exec(ctx, databaseName, statements...))
	}
	return err
}

func (d *database) close() (err error) {
	for _, server := range append(d.nodes(), d.standby) {
		if server != nil {
			err = errors.Join(err, server.Crash())
		}
	}
	return err
}
