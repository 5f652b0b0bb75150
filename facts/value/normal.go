package value

import (
	"math"
	"unicode/utf8"
)

// Measure reports whether v is in normal form and, if so, a lower bound on the length of its JSON.
func Measure(v any) (size int, normal bool) { return measure(v, MaxDepth) }

func measure(v any, depth int) (int, bool) {
	switch v := v.(type) {
	case nil, bool, int64:
		return 1, true
	case uint64:
		return 1, v > math.MaxInt64
	case float64:
		return 1, isFinite(v) && (v != math.Trunc(v) || v < -1<<63 || v >= 1<<64)
	case string:
		return len(v) + 2, utf8.ValidString(v)
	case []any:
		return measureList(v, depth)
	case Object:
		return measureObject(v, depth)
	}
	return 0, false
}

func measureList(list []any, depth int) (int, bool) {
	if depth == 0 {
		return 0, false
	}
	total := 1
	for _, item := range list {
		size, normal := measure(item, depth-1)
		if !normal {
			return 0, false
		}
		total += size + 1
	}
	return total, true
}

func measureObject(object Object, depth int) (int, bool) {
	if depth == 0 {
		return 0, false
	}
	total := 1
	for name, item := range object {
		size, normal := measure(item, depth-1)
		if !normal || !utf8.ValidString(name) {
			return 0, false
		}
		total += len(name) + size + 4
	}
	return total, true
}

// Clone copies a value in normal form, to any depth.
func Clone[T any](v T) T {
	switch original := any(v).(type) {
	case Object:
		if original == nil {
			return v
		}
		object := make(Object, len(original))
		for name, member := range original {
			object[name] = Clone(member)
		}
		return any(object).(T)
	case []any:
		list := make([]any, len(original))
		for i, item := range original {
			list[i] = Clone(item)
		}
		return any(list).(T)
	}
	return v
}
