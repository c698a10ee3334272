// Command drill tries to make Sendonce lose money. It runs PostgreSQL, three instances and
// two fake banks on loopback, breaks them on a seeded schedule while clients send and retry,
// and then checks what the clients were told against the banks' books.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/sendonce/sendonce/cmd/wiring"
)

const (
	exitViolation = 1
	exitNotRun    = 2
)

type options struct {
	Seeds      []uint64      `default:"1" help:"One round for each, on a fresh database. A seed fixes the sends and the schedule of faults."`
	Sends      int           `default:"5000" help:"Sends in each round, at least: they go on until the last fault is over."`
	Faults     int           `default:"22" help:"Faults in each round."`
	Rate       int           `default:"400" help:"New sends a second, at most."`
	Only       []faultName   `enum:"${faults}" placeholder:"FAULT" help:"Inject only these: ${faults}."`
	Patience   time.Duration `default:"6m" help:"How long the service may make no progress, once the faults are over."`
	NoWebhooks bool          `help:"Withhold every webhook of payouts, collections and deposits, so that polling and reconciliation must book them."`
	Sealed     bool          `help:"Run under a SENDONCE_DATA_KEY."`
	Shards     int           `default:"1" help:"Shards to spread the customers over."`
	Citus      bool          `help:"Run on a Citus coordinator and two workers, from the PostgreSQL in SENDONCE_POSTGRES_BIN."`
	Keep       bool          `help:"Keep the logs and the database even if nothing goes wrong."`
}

// Validate is called by kong.
func (o *options) Validate() error {
	switch {
	case len(o.Seeds) == 0:
		return errors.New("--seeds needs at least one number")
	case o.Sends < 1 || o.Sends > 1_000_000:
		return errors.New("--sends must be from 1 to 1000000, since every answer is kept in memory; for more, add seeds")
	case o.Faults < 0 || o.Faults > 10_000:
		return errors.New("--faults must be from 0 to 10000")
	case o.Rate < 1:
		return errors.New("--rate must be at least 1")
	case o.Patience <= 0:
		return errors.New("--patience must be above zero, such as 6m")
	case o.Shards < 1 || o.Shards > 256:
		return errors.New("--shards must be from 1 to 256")
	case o.Citus && o.Shards <= firstWorkers:
		return fmt.Errorf("--citus needs --shards above %d, so that a new worker gets one; try 6", firstWorkers)
	}
	for _, name := range o.Only {
		if !slices.Contains(faultNames(o.kinds()), string(name)) {
			return fmt.Errorf("--only: %s does not apply when --citus is %t", name, o.Citus)
		}
	}
	return nil
}

// reconcileEvery grows with the round, since each run compares all of it.
func (o options) reconcileEvery() time.Duration {
	return min(max(time.Duration(o.Sends)*time.Second/3000, 2*time.Second), time.Minute)
}

// paced stretches the wait between an actor's turns on a cluster. Its small transactions are far dearer there,
// and with every node on one machine they would leave no processor time for the sends.
func (o options) paced(every time.Duration) time.Duration {
	if o.Citus {
		return 8 * every
	}
	return every
}

func main() {
	if len(os.Args) > 1 && slices.Contains([]string{"migrate", "distribute", "keys", "serve", "verify"}, os.Args[1]) {
		runAsInstance()
	}
	debug.SetGCPercent(400) // The instances need the processor more than the drill needs the memory.
	var o options
	kong.Parse(&o, kong.Name("drill"), kong.Vars{"faults": strings.Join(faultNames(faultKinds), ", ")},
		kong.Description("Breaks a private Sendonce installation while clients send money, and checks that none was lost or paid twice."))

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	r, err := drill(ctx, o)
	stop()
	if len(r.rounds) > 0 {
		fmt.Print(r)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "drill: not finished:", err)
	}
	switch {
	case len(r.violations) > 0:
		os.Exit(exitViolation)
	case err != nil:
		os.Exit(exitNotRun)
	}
}

func drill(ctx context.Context, o options) (*report, error) {
	r := newReport(o.kinds())
	if freezeSignal == nil {
		return r, errors.New("this system cannot freeze a process: use Linux, macOS or WSL")
	}
	for _, seed := range o.Seeds {
		if err := playRound(ctx, o, seed, r); err != nil {
			return r, fmt.Errorf("seed %d: %w", seed, err)
		}
	}
	return r, nil
}

// runAsInstance is the real program with the banks' adapter added. It exits if the drill is killed.
func runAsInstance() {
	leadProcessGroup()
	parent := os.Getppid()
	go func() {
		for os.Getppid() == parent {
			time.Sleep(200 * time.Millisecond)
		}
		os.Exit(exitNotRun)
	}()
	var adapters []wiring.Option
	for _, kind := range bankKinds {
		adapters = append(adapters, wiring.WithProvider(kind.name, &bankSettings{terms: kind.terms}))
	}
	wiring.Main(adapters...)
}
