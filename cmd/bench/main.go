// Bench drives the real sendonce binary over HTTP and, in the same run on the same PostgreSQL,
// times a textbook one-transaction-a-send design. It reports the ratios and checks the books.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type options struct {
	Only        []string          `help:"Rows to run, from: ${rows}." placeholder:"ROW"`
	Rounds      int               `help:"Rounds to take the median of." default:"3"`
	Duration    time.Duration     `help:"Length of each measurement, in whole seconds." default:"5s"`
	Stored      int64             `help:"Transfers in the large database." default:"5000000"`
	Queued      int64             `help:"Payouts in the backlog of the rows about the queue." default:"100000"`
	Lines       int64             `help:"Lines of the statement that is reconciled." default:"1000000"`
	Against     string            `help:"Another sendonce binary, such as the last release, to run the same rows beside this one." type:"existingfile" placeholder:"BINARY"`
	UpgradeFrom string            `help:"An older sendonce binary, to fill the large database. Its migration is then timed." type:"existingfile" placeholder:"BINARY"`
	Binary      string            `help:"A sendonce binary, instead of building one." type:"existingfile"`
	DatabaseURL string            `help:"A superuser's postgres:// URL, instead of a private server. The run makes and drops its own databases." placeholder:"URL"`
	Setting     map[string]string `help:"An environment variable for the service." placeholder:"NAME=VALUE" mapsep:"none"`
}

// Validate is called by kong.
func (o options) Validate() error {
	switch {
	case o.Rounds < 1:
		return errors.New("--rounds must be at least 1")
	case o.Duration < time.Second || o.Duration%time.Second != 0:
		return errors.New("--duration must be a whole number of seconds, such as 5s")
	case o.Queued < leastQueued:
		return fmt.Errorf("--queued must be at least %d", leastQueued)
	case o.Stored < smallHistory:
		return fmt.Errorf("--stored must be at least %d, which the small database holds", smallHistory)
	}
	return nil
}

func main() {
	var o options
	cli := kong.Parse(&o, kong.Name("bench"),
		kong.Description("Times Sendonce against a textbook transaction on the same PostgreSQL."),
		kong.Vars{"rows": strings.Join(rowNames(), ", ")})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, os.Stdout, os.Stderr)
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	cli.FatalIfErrorf(err)
}

// run fails on broken books, never on a missed target.
func run(ctx context.Context, o options, out, progress io.Writer) (err error) {
	chosen, err := chooseRows(o.Only)
	if err != nil {
		return err
	}
	l := &lab{options: o, progress: progress}
	defer func() { err = errors.Join(err, l.close()) }()
	if err := l.open(ctx); err != nil {
		return err
	}
	method, err := l.describe(ctx)
	if err != nil {
		return err
	}

	labs := []*lab{l}
	if o.Against != "" {
		other, openErr := l.openOther(ctx, o.Against)
		defer func() { err = errors.Join(err, other.close()) }()
		if openErr != nil {
			return openErr
		}
		labs = append(labs, other)
	}
	results, err := measureRounds(ctx, labs, workloadsOf(chosen))
	if err != nil {
		return err
	}
	// Each table is written when it is ready, so that a late failure does not lose it.
	if len(chosen) > 0 {
		text := table(chosen, results[l])
		if len(labs) > 1 {
			text += "\n" + sideBySide(workloadsOf(chosen), results[l], results[labs[1]])
		}
		if _, err := fmt.Fprintln(out, "\n"+text); err != nil {
			return err
		}
	}
	for _, s := range sections {
		if (len(o.Only) > 0 || s.onRequest) && !slices.Contains(o.Only, s.name) {
			continue
		}
		text, err := s.run(ctx, l)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		if _, err := fmt.Fprintln(out, text); err != nil {
			return err
		}
	}
	if l.large != nil {
		method += fmt.Sprintf("The large database started with %d transfers. The paid ones went through the service; "+
			"most pending ones are SQL copies of one that did, which verify checked with the rest.\n", o.Stored)
	}
	if l.migratedIn > 0 {
		method += fmt.Sprintf("An older binary filled it, and migrating it took %s.\n", l.migratedIn.Round(time.Second))
	}
	for _, each := range labs {
		if each.large != nil && each.large.verifiedIn == 0 {
			l.say("Checking the large database's books")
			if err := each.large.audit(ctx); err != nil {
				return err
			}
		}
	}
	_, err = io.WriteString(out, method)
	return err
}
