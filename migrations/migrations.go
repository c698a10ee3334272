// Package migrations embeds the schema, as numbered SQL files for goose.
package migrations

import "embed"

// Files holds the migrations. A released one is never edited.
//
//go:embed *.sql
var Files embed.FS
