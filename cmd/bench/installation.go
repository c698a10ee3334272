package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/sendonce/sendonce/internal/rig"
)

const fillConnections = 256

var workersOff = rig.Settings{"SENDONCE_WORKERS": "0"}

// An installation is a migrated database with an API key and funded customers.
type installation struct {
	*database
	lab *lab
	api api
	// dataKey is empty unless its rows are sealed.
	dataKey string
	// accepted counts every send that was answered 202 for the first time.
	accepted int64
	// senders is how many customers its history is spread over.
	senders int64
	// pid is the process id of its latest instance.
	pid int
	// startUp is how long its latest instance took to become ready.
	startUp time.Duration
	// verifiedIn is how long verify took in its audit, and zero before that.
	verifiedIn time.Duration
}

func (in *installation) rig() rig.Rig {
	return rig.Rig{Binary: in.lab.Binary, DatabaseURL: in.url, DataKey: in.dataKey}
}

// install returns a new installation with no transfers. Customers are made through the API once, then copied.
func (l *lab) install(ctx context.Context) (*installation, error) { return l.installUnder(ctx, "") }

// installUnder is [lab.install] with a data key.
func (l *lab) installUnder(ctx context.Context, dataKey string) (_ *installation, err error) {
	if l.seeded[dataKey] == nil {
		if l.seeded[dataKey], err = l.seed(ctx, dataKey); err != nil {
			return nil, err
		}
	}
	db, err := l.createDatabase(ctx, l.seeded[dataKey].name)
	if err != nil {
		return nil, err
	}
	return &installation{database: db, lab: l, api: l.seeded[dataKey].api, dataKey: dataKey}, db.exec(ctx, notARestore)
}

// notARestore keeps the service from taking a copied database for a restored one. The first release has no such record.
const notARestore = `DO $$ BEGIN UPDATE restores SET lineage = lineage(); EXCEPTION WHEN undefined_table THEN END $$`

func (l *lab) build(ctx context.Context) (err error) {
	if l.Binary == "" {
		l.say("Building sendonce")
		l.Binary, err = rig.Build(ctx, l.dir)
	}
	return err
}

func (l *lab) seed(ctx context.Context, dataKey string) (in *installation, err error) {
	if err := l.build(ctx); err != nil {
		return nil, err
	}
	l.say("Creating %d customers", customers)
	in = &installation{lab: l, dataKey: dataKey}
	if in.database, err = l.createDatabase(ctx, "template0"); err != nil {
		return nil, err
	}
	if err := in.rig().Migrate(ctx); err != nil {
		return nil, err
	}
	return in, in.addCustomers(ctx)
}

// addCustomers makes the API key, and the customers with their funds, recipients and instruments.
func (in *installation) addCustomers(ctx context.Context) (err error) {
	if in.api.secret, err = in.rig().CreateKey(ctx, "bench", "read", "write", "operate"); err != nil {
		return err
	}
	_, err = in.serve(ctx, 1, in.lab.rails.settings, func(addresses []string) (sample, error) {
		for _, step := range []load{
			{calls: in.api.customers(), count: customers},
			{calls: in.api.recipients(), count: customers},
			{calls: in.api.deposits(), count: customers},
			{calls: in.api.walletRecipients(), count: equipped},
			{calls: in.api.instruments("sudo", "card", "USD", cardID), count: equipped},
			{calls: in.api.instruments("paystack", "virtual_account", "NGN", accountNumber), count: equipped},
		} {
			step.addresses, step.connections = addresses, fillConnections
			if err := step.complete(ctx); err != nil {
				return sample{}, err
			}
		}
		return sample{}, nil
	})
	return err
}

// serve runs instances of the service for as long as use takes, and adds their memory to its sample.
func (in *installation) serve(ctx context.Context, instances int, settings rig.Settings, use func(addresses []string) (sample, error)) (s sample, err error) {
	all := rig.Settings{"SENDONCE_ROUTES": "*=sandbox"}
	maps.Copy(all, in.lab.Setting)
	maps.Copy(all, settings)
	logPath := filepath.Join(in.lab.dir, in.name+".log")
	defer os.Remove(logPath)

	var services []*rig.Service
	defer func() {
		for _, service := range services {
			peak, _ := service.PeakRSS() // Zero, which is reported as not measured, outside Linux.
			s.peakBytes = max(s.peakBytes, peak)
			err = errors.Join(err, service.Stop())
		}
	}()
	var addresses []string
	for range instances {
		started := time.Now()
		service, err := in.rig().Serve(ctx, logPath, all)
		if err != nil {
			return sample{}, err
		}
		in.pid, in.startUp = service.PID(), time.Since(started)
		services, addresses = append(services, service), append(addresses, service.Address)
	}
	return use(addresses)
}

// send runs a load of new sends and remembers how many were accepted.
func (in *installation) send(ctx context.Context, sends load) (tally, error) {
	t, err := sends.run(ctx)
	in.accepted += t.succeeded()
	return t, err
}

// fill runs a load of new sends that must all be accepted.
func (in *installation) fill(ctx context.Context, addresses []string, sends calls, count int64) error {
	in.accepted += count
	return load{addresses: addresses, connections: fillConnections, calls: sends, count: count}.complete(ctx)
}

// audit checks that every accepted send made exactly one transfer, and that the books are sound.
func (in *installation) audit(ctx context.Context) error {
	var transfers int64
	if err := in.scan(ctx, "SELECT count(*) FROM transfers", &transfers); err != nil {
		return err
	}
	if transfers != in.accepted {
		return fmt.Errorf("%d sends were accepted, but %d transfers are stored", in.accepted, transfers)
	}
	started := time.Now()
	err := in.rig().Verify(ctx)
	in.verifiedIn = time.Since(started)
	return err
}
