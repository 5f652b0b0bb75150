package value

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestProductIsThatOfTheDecimals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	factor := func() float64 {
		return []float64{
			float64(random.IntN(2000)-1000) / 100, random.NormFloat64(), math.Ldexp(random.NormFloat64(), random.IntN(1140)-1075),
			math.Ldexp(1, -random.IntN(1075)), math.Ldexp(random.NormFloat64(), 53), 1,
		}[random.IntN(6)]
	}
	answered := 0
	for range 50_000 {
		a, b := factor(), factor()
		if got, ok := Product(a, b); ok {
			answered++
			x, _ := DecimalOf(a)
			y, _ := DecimalOf(b)
			if want := x.Mul(y).Float(); math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%v × %v is %v, not %v", a, b, want, got)
			}
		}
	}
	if _, ok := Product(math.NaN(), 1); ok || answered < 25_000 {
		t.Fatalf("it answered %d, and for NaN: %v", answered, ok)
	}
}
