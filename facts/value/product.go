package value

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"
)

// Product is the Float of the product of two doubles' Decimals, at a cost that does not grow with their exponents.
// It reports false for zero, and from 2^53 on, where a Decimal is not the shortest spelling.
func Product(a, b float64) (float64, bool) {
	for _, factor := range [...]float64{a, b} {
		if inRange := math.Abs(factor) < 1<<53; !inRange || factor == 0 {
			return 0, false
		}
	}
	if a == 1 || b == 1 {
		return a * b, true
	}
	x, xExponent := shortest(a)
	y, yExponent := shortest(b)
	// Each has at most 17 digits, so the product splits into two runs of at most 18.
	const run = 1e18
	high, low := bits.Mul64(x, y)
	upper, lower := bits.Div64(high, low, run)
	text := strconv.AppendUint(make([]byte, 0, 48), upper, 10)
	padded := strconv.AppendUint(make([]byte, 0, 19), run+lower, 10)
	text = strconv.AppendInt(append(append(text, padded[1:]...), 'e'), int64(xExponent+yExponent), 10)
	product, err := strconv.ParseFloat(string(text), 64)
	return math.Copysign(product, a*b), err == nil
}

// shortest spells a double's magnitude as digits × 10^exponent.
func shortest(f float64) (digits uint64, exponent int) {
	mantissa, power, _ := bytes.Cut(strconv.AppendFloat(make([]byte, 0, 32), math.Abs(f), 'e', -1, 64), []byte("e"))
	exponent, _ = strconv.Atoi(string(power)) // AppendFloat wrote it
	for _, c := range mantissa {
		if c != '.' {
			digits, exponent = digits*10+uint64(c-'0'), exponent-1
		}
	}
	return digits, exponent + 1
}
