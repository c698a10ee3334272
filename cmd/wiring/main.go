// Package wiring is the sendonce program: its commands, its settings, and the fx
// modules that join the adapters to the use cases. A team that adds a provider
// builds its own binary by calling [Main] with [WithProvider].
package wiring

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

const about = `Sendonce moves money so that a retry never moves it twice.

To try it, run "sendonce dev". To run it for real: "sendonce migrate", "sendonce keys create", then "sendonce serve".

Every flag is also a variable, shown beside it. Add _FILE to a variable's name to read its value from a file.`

type commands struct {
	Dev        devCommand        `cmd:"" help:"Try it out: a private database, the sandbox provider and a funded customer."`
	Migrate    migrateCommand    `cmd:"" help:"Bring the database's schema up to date."`
	Serve      serveCommand      `cmd:"" help:"Run the API and the workers."`
	Keys       keysCommand       `cmd:"" help:"Create, list and revoke API keys."`
	Distribute distributeCommand `cmd:"" help:"Spread a stopped installation over a Citus cluster. It can be run again after an interruption."`
	Verify     verifyCommand     `cmd:"" help:"Check the books. Exits 1, naming each break, if they are not sound."`
	Reconcile  reconcileCommand  `cmd:"" help:"Compare a period's payouts with a provider's. Exits 1, opening review cases, if they differ."`
	Seal       sealCommand       `cmd:"" help:"Put every row under the first data key: after adding a key, or to finish a rotation."`
	Restore    restoreCommand    `cmd:"" help:"See, declare or vouch for a restore of the database."`
	Version    versionCommand    `cmd:"" help:"Print the version."`
}

// program is what every command is run with.
type program struct {
	stdout, stderr io.Writer
	providers      map[domain.ProviderName]provider.Settings
	rules          []ports.Screener
	// strayVariables begin with SENDONCE_ and are no setting.
	strayVariables []string
}

// Option changes the program.
type Option func(*program)

// WithProvider adds a provider under a name of lower-case letters and digits.
// The name is its prefix in the settings, its value in routes and its webhook's path.
func WithProvider(name string, settings provider.Settings) Option {
	return func(p *program) { p.providers[domain.ProviderName(name)] = settings }
}

// WithRule adds a rule of the team's own, which screens every fresh send.
func WithRule(rule ports.Rule) Option {
	return func(p *program) { p.rules = append(p.rules, rule) }
}

// Main runs the command line and exits. The first SIGINT or SIGTERM stops it in order, and a second at once.
func Main(options ...Option) {
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(Run(ctx, os.Args[1:], os.Stdout, os.Stderr, options...))
}

// tuneCollector trades a little memory for far fewer collections: the live heap is a few megabytes.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(384 << 20)
	}
}

// Run runs one command until it is done or ctx ends, and returns its exit code.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer, options ...Option) int {
	p := &program{stdout: stdout, stderr: stderr, providers: builtInProviders()}
	for _, option := range options {
		option(p)
	}
	if err := p.run(ctx, args); err != nil {
		_, _ = fmt.Fprintln(stderr, "sendonce:", err)
		return 1
	}
	return 0
}

func (p *program) run(ctx context.Context, args []string) error {
	flags, err := p.providerFlags()
	if err != nil {
		return err
	}
	var cli commands
	cli.Dev.Plugins, cli.Serve.Plugins, cli.Reconcile.Plugins = flags, flags, flags
	var helped bool
	parser, err := kong.New(&cli,
		kong.Name("sendonce"), kong.Description(about), kong.Writers(p.stdout, p.stderr), kong.Exit(func(int) { helped = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.DefaultEnvars("SENDONCE"), kong.Resolvers(kong.ResolverFunc(fromFile)),
		kong.BindFor(ctx), kong.Bind(p))
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if helped {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%w (see --help)", err)
	}
	p.strayVariables = strayVariables(command.Flags())
	return command.Run()
}

func (p *program) printf(format string, args ...any) { _, _ = fmt.Fprintf(p.stdout, format, args...) }

type versionCommand struct{}

func (versionCommand) Run(p *program) error {
	version := "(devel)"
	build, ok := debug.ReadBuildInfo()
	if ok {
		for _, module := range append(build.Deps, &build.Main) {
			if strings.HasSuffix(module.Path, "/sendonce/sendonce") {
				version = module.Version
			}
		}
	}
	p.printf("sendonce %s\n", version)
	return nil
}
