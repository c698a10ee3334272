package postgres

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/sendonce/sendonce/domain"
	"github.com/sendonce/sendonce/ports"
)

// withSetting opens another instance, whose sessions have the setting.
func (b *bank) withSetting(setting string) *bank {
	b.session(`DO $$ BEGIN EXECUTE format($f$ALTER DATABASE %%I SET %s$f$, current_database()); END $$`, setting)
	return openBank(b.t, b.url)
}

func (b *bank) wantReady(want error) {
	b.t.Helper()
	if err := b.Ready(b.t.Context()); !errors.Is(err, want) {
		b.t.Errorf("readiness is %v, want %v", err, want)
	}
}

func TestADatabaseThatCanWriteNoNewFileIsNotReady(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.wantReady(nil)
	b.withSetting(`temp_file_limit = 0`).wantReady(ports.ErrUnavailable)
}

func TestAWriteThatFindsTheDiskFullEndsReadinessForAWhile(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.open("alice")
	b.session(`CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
		CREATE TRIGGER fail AFTER INSERT ON claims EXECUTE FUNCTION fail()`)
	if _, err := b.do(sendOrder("alice", "k", 100)); !errors.Is(err, ports.ErrUnavailable) {
		t.Fatalf("the send gave %v", err)
	}
	b.wantReady(ports.ErrUnavailable)
	b.readiness.diskFullAt.Store(new(time.Now().Add(-unreadyAfterDiskFull)))
	b.wantReady(nil)
}

func TestADatabaseWhoseClockIsWrongIsNotReady(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.session(`CREATE FUNCTION clock_timestamp() RETURNS timestamptz LANGUAGE sql AS $$ SELECT pg_catalog.clock_timestamp() + '1 minute' $$`)
	b.withSetting(`search_path = public, pg_catalog`).wantReady(ports.ErrUnavailable)
}

func TestStuckListReadsLeaveConnectionsForEverythingElse(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.open("alice")
	b.must(sendOrder("alice", "k", 100))
	browsing, stop := context.WithCancel(ports.Browsing(t.Context(), "alice"))
	var readers sync.WaitGroup
	defer readers.Wait()
	defer stop()
	for range 200 {
		readers.Go(func() { _, _ = list(browsing, b.Store, scalar[string], `SELECT pg_sleep(3)::text`) })
	}
	eventually(t, "the readers have their share", func() bool { return int(b.pool.Stat().AcquiredConns()) >= cap(b.browsers) })
	_, keysErr := b.Keys(t.Context())
	_, tickErr := b.Tick(t.Context())
	_, missing := b.Transfer(t.Context(), domain.ID{1})
	if err := errors.Join(keysErr, tickErr, b.Ready(t.Context())); err != nil || !errors.Is(missing, domain.ErrNoTransfer) || len(b.lease(1, time.Hour)) != 1 {
		t.Errorf("beside the readers, other work failed: %v; %v", err, missing)
	}
	if open := b.pool.Stat().TotalConns(); open == poolSize {
		t.Errorf("the readers took all %d connections", open)
	}
}
