package xlsx

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/sendonce/sendonce/internal/adapters/statement"
	"github.com/sendonce/sendonce/ports"
)

func TestAnOversizedOrDamagedWorkbookIsRefused(t *testing.T) {
	archive := func(sheet string, claimedSize uint64) string {
		var file bytes.Buffer
		w := zip.NewWriter(&file)
		part, _ := w.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", UncompressedSize64: claimedSize, CompressedSize64: uint64(len(sheet))})
		_, _ = io.WriteString(part, sheet)
		_ = w.Close()
		return file.String()
	}
	for want, file := range map[string]string{
		"256 MiB unzipped": archive("<a/>", statement.MaxUnzippedBytes+1),
		"XML syntax error": archive("<row>", 5),
	} {
		_, err := statement.Open(strings.NewReader(file), statement.Format{Currency: "NGN"}, ports.Period{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
