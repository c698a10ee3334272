package wiring

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"go.uber.org/fx"
	"go.uber.org/zap"

	"github.com/sendonce/sendonce/adapters/provider"
	"github.com/sendonce/sendonce/adapters/provider/paystack"
	"github.com/sendonce/sendonce/adapters/provider/safehaven"
	"github.com/sendonce/sendonce/adapters/provider/sandbox"
	"github.com/sendonce/sendonce/adapters/provider/stripe"
	"github.com/sendonce/sendonce/adapters/provider/sudo"
	"github.com/sendonce/sendonce/app"
	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

func builtInProviders() map[domain.ProviderName]provider.Settings {
	return map[domain.ProviderName]provider.Settings{
		"paystack":  &paystack.Settings{},
		"safehaven": &safehaven.Settings{},
		"sandbox":   &sandbox.Settings{},
		"stripe":    &stripe.Settings{},
		"sudo":      &sudo.Settings{},
	}
}

var providerName = regexp.MustCompile(`^[a-z][a-z0-9]*$`)

// providerFlags wraps each provider's settings in a struct whose tag gives them its prefix.
func (p *program) providerFlags() (kong.Plugins, error) {
	var plugins kong.Plugins
	for _, name := range slices.Sorted(maps.Keys(p.providers)) {
		if !providerName.MatchString(string(name)) {
			return nil, fmt.Errorf("the provider name %q must be lower-case letters and digits", name)
		}
		settings := reflect.ValueOf(p.providers[name])
		tag := fmt.Sprintf(`embed:"" prefix:"%s-" group:"Provider %s"`, name, name)
		// The field is an interface, because kong would replace a pointer with one of its own.
		field := reflect.StructField{Name: "Settings", Type: reflect.TypeFor[provider.Settings](), Tag: reflect.StructTag(tag)}
		wrapper := reflect.New(reflect.StructOf([]reflect.StructField{field}))
		wrapper.Elem().Field(0).Set(settings)
		plugins = append(plugins, wrapper.Interface())
	}
	return plugins, nil
}

// openProviders opens those that are routed to or set up. One that is only set up
// still hears webhooks, and finishes the transfers that were fixed to it.
func (p *program) openProviders(routes domain.Routes, log *zap.Logger) (map[domain.ProviderName]ports.Provider, error) {
	open := map[domain.ProviderName]ports.Provider{}
	for name, settings := range p.providers {
		routed := len(routes.Currencies(name)) > 0
		if !routed && !settings.Configured() {
			continue
		}
		adapter, err := p.openProvider(name)
		if err != nil {
			return nil, err
		}
		if _, pays := adapter.(ports.PayoutProvider); routed && !pays {
			return nil, wrong("ROUTES", fmt.Errorf("%s makes no payouts", name))
		}
		if warner, warns := adapter.(ports.Warner); warns {
			for _, warning := range warner.Warnings() {
				log.Warn(warning, zap.String("provider", string(name)))
			}
		}
		open[name] = adapter
	}
	return open, nil
}

func (p *program) openProvider(name domain.ProviderName) (ports.Provider, error) {
	adapter, err := p.providers[name].Open()
	if err != nil {
		return nil, wrong(strings.ToUpper(string(name))+"_*", fmt.Errorf("%w (see \"Provider %s\" in --help)", err, name))
	}
	return adapter, nil
}

func watchProviders(life fx.Lifecycle, s *settings, service *app.Service, log *zap.Logger) {
	watch := &app.ProviderWatch{Service: service, Pays: s.Workers > 0, Log: log}
	var stop func()
	life.Append(fx.StartStopHook(func(ctx context.Context) (err error) {
		stop, err = watch.Start(ctx)
		return err
	}, func() { stop() }))
}
