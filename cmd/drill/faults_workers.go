package main

import (
	"context"
	"errors"
	"fmt"
)

// firstWorkers is how many workers a Citus cluster starts with.
const firstWorkers = 2

func (r *round) crashWorker(ctx context.Context, f fault) error {
	workers := r.cluster.database.citus.Workers
	victim := workers[f.turn%len(workers)]
	return restart(ctx, victim.Crash, f.lasts, victim.Restart)
}

// rebalance moves shards to an empty worker. The first time that is a new one, and later one that was drained.
func (r *round) rebalance(ctx context.Context, f fault) (err error) {
	db := &r.cluster.database
	if workers := db.citus.Workers; len(workers) == firstWorkers {
		err = db.addWorker(ctx)
	} else {
		err = db.citus.Drain(ctx, databaseName, workers[f.turn%len(workers)])
	}
	if err != nil {
		return err
	}
	pause(ctx, f.lasts)
	moved, err := db.citus.Rebalance(ctx, databaseName)
	if err != nil {
		return fmt.Errorf("rebalance: %w", err)
	}
	if moved == 0 {
		return errors.New("rebalancing moved no shard to the empty worker")
	}
	for range moved {
		r.report.acts.add("shard move: done")
	}
	return nil
}

func (d *database) addWorker(ctx context.Context) error {
	worker, err := d.citus.StartWorker(ctx)
	if err != nil {
		return err
	}
	if err := d.citus.Join(ctx, databaseName, worker); err != nil {
		return err
	}
	return worker.Exec(ctx, databaseName, d.equipment...)
}
