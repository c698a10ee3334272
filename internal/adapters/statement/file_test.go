package statement

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
)

func TestAStreamIsReadAndLeavesNoFile(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	reader, err := Open(io.MultiReader(strings.NewReader("ref,amount\na,25\nb,1.50\n")), Format{Currency: "NGN"}, january)
	if err != nil {
		t.Fatal(err)
	}
	var sum int64
	for line, err := range reader.Lines(func(SkippedRow) error { return nil }) {
		if err != nil {
			t.Fatal(err)
		}
		sum += line.Amount.Minor
	}
	err = reader.Close()
	if left, _ := os.ReadDir(temporary); err != nil || sum != 2650 || len(left) > 0 {
		t.Errorf("the sum is %d, and left are %v: %v", sum, left, err)
	}
}

func TestAnOversizedOrDamagedFileIsRefused(t *testing.T) {
	archive := func(sheet string, claimedSize uint64) string {
		var file bytes.Buffer
		w := zip.NewWriter(&file)
		part, _ := w.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", UncompressedSize64: claimedSize, CompressedSize64: uint64(len(sheet))})
		_, _ = io.WriteString(part, sheet)
		_ = w.Close()
		return file.String()
	}
	for want, file := range map[string]string{
		"256 MiB unzipped":   archive("<a/>", MaxUnzippedBytes+1),
		"XML syntax error":   archive("<row>", 5),
		"longer than 64 KiB": "ref,amount\na,1.50\n\"" + strings.Repeat("b,1.50\n", 20_000),
	} {
		if _, err := readAll(file, Format{Currency: "NGN"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
