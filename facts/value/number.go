package value

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const maxNumberLength = 400

// ParseNumber reads a decimal number. A whole number that fits 64 bits stays exact, however it is spelled;
// any other becomes the nearest double, except that a longer integer is an error: it is likely an id.
func ParseNumber(text string) (any, error) {
	if len(text) > maxNumberLength {
		return nil, fmt.Errorf("a number has more than %d characters; put it in quotes", maxNumberLength)
	}
	if strings.ContainsFunc(text, notDecimal) {
		return nil, fmt.Errorf("%q is not a number", text)
	}
	if !strings.ContainsAny(text, ".eE") {
		return parseInteger(text)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, fmt.Errorf("%q is not a number in the range of a double", text)
	}
	if math.Abs(f) < 1<<53 || math.Abs(f) > 1<<64 {
		return FromFloat(f), nil
	}
	// Doubles skip integers in this range, so the digits decide.
	exact, _ := new(big.Rat).SetString(text)
	if n, err := parseInteger(exact.FloatString(0)); err == nil {
		return n, nil
	}
	return FromFloat(f), nil
}

func notDecimal(r rune) bool { return (r < '0' || r > '9') && !strings.ContainsRune("+-.eE", r) }

func parseInteger(text string) (any, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, nil
	}
	if n, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, 64); err == nil {
		return n, nil
	}
	if _, ok := new(big.Int).SetString(text, 10); ok {
		return nil, fmt.Errorf("the integer %s does not fit in 64 bits; put it in quotes", text)
	}
	return nil, fmt.Errorf("%q is not a number", text)
}

// FromFloat is f as an integer if it is a whole number that fits one.
func FromFloat(f float64) any {
	switch {
	case f != math.Trunc(f):
		return f
	case f >= -1<<63 && f < 1<<63:
		return int64(f)
	case f > 0 && f < 1<<64:
		return uint64(f)
	}
	return f
}

func appendFloat(dst []byte, f float64) []byte {
	whole := FromFloat(f)
	if _, still := whole.(float64); !still {
		return Append(dst, whole)
	}
	if math.Abs(f) >= 1<<63 {
		return strconv.AppendFloat(dst, f, 'e', -1, 64) // plain digits would read back as too long an integer
	}
	return jsontext.AppendFloat(dst, f, 64)
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
