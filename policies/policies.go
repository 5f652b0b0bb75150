// Package policies embeds the packs: std, which is always on, and those that `use:` turns on.
// A pack is a folder with a pack.yaml.
package policies

import "embed"

// Packs holds one folder for each pack.
//
//go:embed */*
var Packs embed.FS
