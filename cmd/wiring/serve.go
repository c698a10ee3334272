package wiring

import (
	"context"
	"errors"
	"io"
	"time"

	"go.uber.org/fx"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// stopGrace is how long stopping may take beyond the provider calls that are under way.
const stopGrace = 20 * time.Second

type serveCommand struct {
	database
	settings
}

func (c *serveCommand) Run(ctx context.Context, p *program) error {
	encoder := zap.NewProductionEncoderConfig()
	encoder.EncodeTime = zapcore.RFC3339NanoTimeEncoder
	return p.serve(ctx, c.database, &c.settings, zapcore.NewJSONEncoder(encoder))
}

// serve runs the service until ctx ends. Its parts stop in the reverse of their start:
// the API answers what it accepted, the workers record their calls, and the database closes.
func (p *program) serve(ctx context.Context, db database, s *settings, logs zapcore.Encoder, extra ...fx.Option) error {
	if err := s.check(); err != nil {
		return err
	}
	out := bufferLog(p.stderr)
	defer func() { _ = out.Stop() }()
	log := zap.New(zapcore.NewCore(logs, out, zap.InfoLevel))
	if len(p.strayVariables) > 0 {
		log.Warn("these variables are not settings, and are ignored", zap.Strings("names", p.strayVariables))
	}

	service := fx.New(
		fx.NopLogger,
		fx.Supply(db, s, log),
		fx.Provide(func() context.Context { return ctx }, p.parseRoutes, p.openProviders, p.identities, p.screeners),
		storageModule, useCaseModule, workerModule, apiModule,
		fx.Options(extra...),
	)
	if err := service.Start(ctx); err != nil {
		if setting, ok := errors.AsType[*settingError](err); ok {
			return setting // Without the chain of constructors that led to it.
		}
		return err
	}
	<-ctx.Done()
	log.Info("stopping")
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*s.ProviderTimeout+stopGrace)
	defer cancel()
	return service.Stop(stopping)
}

// bufferLog gathers lines for a tenth of a second, since a write for each request would cost a tenth of the request itself.
// It hides a file's Sync method: zap calls that at each flush, and every request would wait for the disk meanwhile.
func bufferLog(to io.Writer) *zapcore.BufferedWriteSyncer {
	return &zapcore.BufferedWriteSyncer{WS: zapcore.AddSync(struct{ io.Writer }{to}), FlushInterval: 100 * time.Millisecond}
}
