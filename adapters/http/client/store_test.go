package client_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/sendonce/sendonce/adapters/http/client"
)

func TestSavedSendsArePrivateAndOutliveADamagedNeighbour(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "app", "sends")
	c, _ := reply{}.client(must(client.NewFileStore(dir)))
	request := usd(1<<53 - 1)
	request.Memo = new("Ọdún \"tuntun\"")
	saved := []client.Send{must(c.Confirm(t.Context(), "auth0|5f7c", request)), must(c.Confirm(t.Context(), "alice", usd(1)))}
	for _, file := range must(os.ReadDir(dir)) {
		if mode := must(file.Info()).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", file.Name(), mode)
		}
	}

	damaged := filepath.Join(dir, uuid.NewString()+".send.json")
	if err := errors.Join(os.WriteFile(damaged, []byte("{}"), 0o600), os.WriteFile(filepath.Join(dir, "draft-1"), []byte(`{"ke`), 0o600)); err != nil {
		t.Fatal(err)
	}
	restarted, _ := reply{}.client(must(client.NewFileStore(dir)))
	found, err := restarted.Unsettled(t.Context())
	if diff := cmp.Diff(saved, found); diff != "" {
		t.Errorf("-saved +found:\n%s", diff)
	}
	if err == nil || !strings.Contains(err.Error(), damaged) || strings.Contains(err.Error(), "draft") {
		t.Errorf("got %v, want only the damaged file named", err)
	}
}
