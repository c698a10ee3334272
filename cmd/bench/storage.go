package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sendonce/sendonce/internal/rig"
)

const weighedTransfers = 25_000

// sizes are bytes by table, each with its indexes.
type sizes map[string]int64

// weigh follows a batch of transfers through their life, and reports what each adds to the database.
func weigh(ctx context.Context, l *lab) (string, error) {
	in, err := l.install(ctx)
	if err != nil {
		return "", err
	}
	l.say("Weighing %d transfers", weighedTransfers)
	serving := func(settings rig.Settings, sends int64, until string) error {
		_, err := in.serve(ctx, 1, settings, func(addresses []string) (sample, error) {
			if sends > 0 {
				if err := in.fill(ctx, addresses, in.api.sends(customers), sends); err != nil {
					return sample{}, err
				}
			}
			return sample{}, in.await(ctx, until)
		})
		return err
	}
	stages := []struct {
		title string
		reach func() error
	}{
		{"Empty", func() error { return serving(workersOff, 0, allPublished) }},
		{"Accepted", func() error { return serving(workersOff, weighedTransfers, allPublished) }},
		{"Paid", func() error {
			return serving(nil, 0, allPublished+" AND NOT EXISTS (SELECT FROM outbox) AND NOT EXISTS (SELECT FROM transfers WHERE status <> 'paid')")
		}},
		{"Purged", func() error {
			// Ageing rewrites each row, which the passing of time would not, so its leavings are cleared.
			if err := errors.Join(in.age(ctx, weighedTransfers), in.exec(ctx, "VACUUM FULL claims")); err != nil {
				return err
			}
			_, err := in.purge(ctx)
			return err
		}},
	}

	header := []string{"Bytes for each transfer"}
	var columns []sizes
	for _, stage := range stages {
		if err := stage.reach(); err != nil {
			return "", fmt.Errorf("%s: %w", stage.title, err)
		}
		onDisk, err := in.sizesAfter(ctx, "VACUUM")
		if err != nil {
			return "", err
		}
		// A copy is packed, so that the next stage starts from the files as they really are.
		clone, err := l.createDatabase(ctx, in.name)
		if err != nil {
			return "", err
		}
		packed, err := clone.sizesAfter(ctx, "VACUUM FULL")
		if err := errors.Join(err, clone.drop()); err != nil {
			return "", err
		}
		header, columns = append(header, stage.title, "packed"), append(columns, onDisk, packed)
	}
	return markdown(slices.Delete(header, 1, 3), growth(columns[:2], columns[2:], weighedTransfers)) + fmt.Sprintf(
		"- Each table is counted with its indexes, as its growth over %d transfers that are all accepted, then all paid, then all purged.\n"+
			"- Each stage is measured after VACUUM, which keeps freed space for later rows, and packed, after VACUUM FULL on a copy.\n",
		weighedTransfers), errors.Join(in.audit(ctx), in.drop())
}

// growth lists the tables that grew, and their total. The columns take turns among the empty sizes.
func growth(empty, columns []sizes, transfers int64) (lines [][]string) {
	totals := make([]int64, len(columns))
	line := func(title string, bytes []int64) {
		cells := []string{title}
		for _, b := range bytes {
			cells = append(cells, fmt.Sprint(b/transfers))
		}
		lines = append(lines, cells)
	}
	for _, table := range slices.Sorted(maps.Keys(empty[0])) {
		grown := make([]int64, len(columns))
		for i, column := range columns {
			grown[i] = column[table] - empty[i%len(empty)][table]
			totals[i] += grown[i]
		}
		if slices.Max(grown) >= transfers {
			line(table, grown)
		}
	}
	line("All tables", totals)
	return lines
}

func (db *database) sizesAfter(ctx context.Context, vacuum string) (sizes, error) {
	found := sizes{}
	return found, db.with(ctx, func(conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, vacuum); err != nil {
			return err
		}
		var table string
		var bytes int64
		rows, _ := conn.Query(ctx, "SELECT relname::text, pg_total_relation_size(relid) FROM pg_stat_user_tables")
		_, err := pgx.ForEachRow(rows, []any{&table, &bytes}, func() error { found[table] = bytes; return nil })
		return err
	})
}
