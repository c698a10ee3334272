package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/internal/faultproxy"
	"github.com/sendonce/sendonce/internal/rig"
)

const (
	instanceCount = 3
	reviewAfter   = 6 * time.Second
	feeMinor      = 7
	// The short dispatch delay lets a cancel race the payout.
	policy = `
dispatchDelay: 20ms
tiers: {standard: {"*": {}}}
fees: {USD: {fixedMinor: %[1]d}, NGN: {fixedMinor: %[1]d}}
`
)

// cluster is one installation: PostgreSQL, and instances that each reach it through a proxy of their own.
type cluster struct {
	dir           string
	database      database
	rig           rig.Rig
	settings      rig.Settings
	apiKey        string
	colleagueKey  string
	webhookSecret string
	instances     [instanceCount]instance
}

// instance is a place for one process after another.
type instance struct {
	log   string
	proxy *faultproxy.Proxy
	// running is nil while the instance is down.
	running atomic.Pointer[process]
}

type process struct {
	*rig.Service
	killedAt atomic.Pointer[time.Time]
	calls    atomic.Int64
}

// call makes one attempt at a request whose URL is only a path.
func (p *process) call(ctx context.Context, client *http.Client, r provider.Request) (provider.Reply, error) {
	p.calls.Add(1)
	defer p.calls.Add(-1)
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	r.URL = p.URL() + r.URL
	return provider.Call(ctx, client, r)
}

// start brings everything up. Whether or not it fails, close takes everything down.
func (c *cluster) start(ctx context.Context, o options, banks []*bankAPI, faults []fault) (err error) {
	if err := c.configure(o, banks); err != nil {
		return err
	}
	c.database.dir = c.dir
	if err := c.database.start(ctx, o.Citus); err != nil {
		return err
	}
	c.rig.DatabaseURL = c.database.url()
	if c.rig.Binary, err = os.Executable(); err != nil {
		return err
	}
	if err := c.rig.Migrate(ctx); err != nil {
		return err
	}
	if o.Shards > 1 {
		if err := c.rig.Distribute(ctx, o.Shards, o.Citus); err != nil {
			return err
		}
	}
	if c.apiKey, err = c.rig.CreateKey(ctx, "drill", "read", "write", "operate", "treasury"); err != nil {
		return err
	}
	if c.colleagueKey, err = c.rig.CreateKey(ctx, "colleague", "operate"); err != nil {
		return err
	}
	if err := c.equip(ctx, faults); err != nil {
		return err
	}
	for n := range c.instances {
		i := &c.instances[n]
		i.log = filepath.Join(c.dir, fmt.Sprintf("instance-%d.log", n+1))
		if i.proxy, err = faultproxy.Start(c.rig.DatabaseURL); err != nil {
			return err
		}
		if err := c.launch(ctx, i); err != nil {
			return err
		}
	}
	return nil
}

// equip gives the database what the faults need, and no more, since each piece slows it down.
func (c *cluster) equip(ctx context.Context, faults []fault) (err error) {
	needed := func(n need) bool { return slices.ContainsFunc(faults, func(f fault) bool { return f.needs == n }) }
	if needed(steppableClock) {
		err = c.database.equip(ctx, rig.SteppableClock)
	}
	if needed(standby) && err == nil {
		err = c.database.addStandby(ctx)
	}
	return err
}

func newDataKey() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return base64.StdEncoding.EncodeToString(key)
}

func (c *cluster) configure(o options, banks []*bankAPI) error {
	c.webhookSecret = rand.Text()
	if o.Sealed {
		c.rig.DataKey = newDataKey()
	}
	policyFile := filepath.Join(c.dir, "policy.yaml")
	c.settings = rig.Settings{
		"SENDONCE_POLICY_FILE":      policyFile,
		"SENDONCE_PROVIDER_TIMEOUT": providerTimeout.String(),
		"SENDONCE_REVIEW_AFTER":     reviewAfter.String(),
		"SENDONCE_RECONCILE_EVERY":  o.reconcileEvery().String(),
		// More would queue for a small machine until their short deadlines had passed.
		"SENDONCE_WORKERS": "96",
	}
	for n, b := range banks {
		prefix := "SENDONCE_" + strings.ToUpper(b.name)
		c.settings[prefix+"_URL"], c.settings[prefix+"_SECRET"] = b.URL, c.webhookSecret
		c.settings["SENDONCE_ROUTES"] += b.currency + "=" + b.name + ":" + banks[1-n].name + ","
	}
	return os.WriteFile(policyFile, fmt.Appendf(nil, policy, feeMinor), 0o600)
}

func (c *cluster) launch(ctx context.Context, i *instance) error {
	proxied := c.rig
	proxied.DatabaseURL = i.proxy.URL()
	service, err := proxied.Serve(ctx, i.log, c.settings)
	if err == nil {
		i.running.Store(&process{Service: service})
	}
	return err
}

// pick is the load balancer: it returns the first instance from n on that is up, or nil. It passes
// over one with its full share of calls if it can, or a frozen instance would soon hold every client.
func (c *cluster) pick(n int) (crowded *process) {
	for offset := range instanceCount {
		p := c.instances[(n+offset)%instanceCount].running.Load()
		if p != nil && p.calls.Load() < phonesAtOnce/instanceCount {
			return p
		}
		crowded = cmp.Or(crowded, p)
	}
	return crowded
}

// promote makes the standby the primary, at the address that the instances already use.
func (c *cluster) promote(ctx context.Context) error {
	err := c.database.promote(ctx)
	c.rig.DatabaseURL = c.database.url()
	for n := range c.instances {
		err = errors.Join(err, c.instances[n].proxy.Retarget(c.rig.DatabaseURL))
	}
	return err
}

func (c *cluster) close() error {
	for n := range c.instances {
		i := &c.instances[n]
		if p := i.running.Swap(nil); p != nil {
			p.Kill()
		}
		if i.proxy != nil {
			i.proxy.Close()
		}
	}
	return c.database.close()
}
