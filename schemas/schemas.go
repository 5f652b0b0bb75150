// Package schemas embeds the JSON Schemas of Writ's own formats. The loader checks files against them, and an
// editor can too.
package schemas

import "embed"

// Files holds NAME.schema.json for each format.
//
//go:embed *.schema.json
var Files embed.FS
