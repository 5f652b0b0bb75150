package policy

import (
	"crypto/sha256"
	_ "embed" // shipped.txt
	"encoding/hex"
	"strings"
)

// shippedData holds the warden's data files as JSON, which every hook call reads several times faster than YAML.
// A line has the digest of a file's text, and then its value, whose texts are in NFC.
//
//go:embed shipped.txt
var shippedData string

func dataKey(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "\n" + hex.EncodeToString(sum[:]) + " "
}

// asJSON gives the value of a data file, if its text is one in the table.
func asJSON(text string) (json string, found bool) {
	_, rest, found := strings.Cut(shippedData, dataKey(text))
	json, _, _ = strings.Cut(rest, "\n")
	return json, found
}
