// Package value holds users' own JSON in one normal form, whatever file it came from.
//
// A value is nil, a bool, a string, an int64, a uint64 (only above the range of int64), a float64, a []any or
// an Object. Whole numbers that fit 64 bits are read as integers, so 2.0 and 2 are the same value.
package value

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Object is a JSON object.
type Object = map[string]any

// MaxDepth is how deeply lists and objects may nest in one value.
const MaxDepth = 64

var errTooDeep = fmt.Errorf("lists and objects nest deeper than the limit of %d", MaxDepth)

// Decode reads the next value. The decoder refuses repeated keys and invalid UTF-8.
func Decode(dec *jsontext.Decoder) (any, error) { return decode(dec, MaxDepth) }

func decode(dec *jsontext.Decoder, depth int) (any, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case '0':
		return ParseNumber(token.String())
	case 't', 'f':
		return token.Bool(), nil
	case '[':
		return decodeList(dec, depth)
	case '{':
		return decodeObject(dec, depth)
	}
	return nil, nil
}

func decodeList(dec *jsontext.Decoder, depth int) (any, error) {
	if depth == 0 {
		return nil, errTooDeep
	}
	list := []any{}
	for dec.PeekKind() != ']' {
		item, err := decode(dec, depth-1)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	_, err := dec.ReadToken()
	return list, err
}

func decodeObject(dec *jsontext.Decoder, depth int) (any, error) {
	if depth == 0 {
		return nil, errTooDeep
	}
	object := Object{}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return nil, err
		}
		name := token.String()
		if object[name], err = decode(dec, depth-1); err != nil {
			return nil, err
		}
	}
	_, err := dec.ReadToken()
	return object, err
}

type parser struct {
	text bytes.Buffer
	dec  jsontext.Decoder
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// Parse reads a text that holds exactly one value.
func Parse(text []byte) (any, error) {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.text = *bytes.NewBuffer(text)
	p.dec.Reset(&p.text)
	v, err := Decode(&p.dec)
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, err
	}
	if _, err := p.dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	return v, nil
}

// ParseObject reads a text that holds exactly one object.
func ParseObject(text []byte) (Object, error) {
	v, err := Parse(text)
	if err != nil {
		return nil, err
	}
	object, ok := v.(Object)
	if !ok {
		return nil, fmt.Errorf("expected an object, found %s", Kind(v))
	}
	return object, nil
}

// exactFloats spells a large double as Append does. The usual spelling pads it with zeros, which makes another integer.
var exactFloats = sync.OnceValue(func() json.Options {
	return json.WithMarshalers(json.MarshalFunc(func(f float64) ([]byte, error) {
		if !isFinite(f) {
			return nil, fmt.Errorf("%v is not a number that JSON can hold", f)
		}
		return appendFloat(nil, f), nil
	}))
})

// ObjectOf converts a Go struct or map, as its JSON encoding spells it.
func ObjectOf(v any) (Object, error) {
	text, err := json.Marshal(v, exactFloats())
	if err != nil {
		return nil, err
	}
	return ParseObject(text)
}

// Into fills a Go value from v, as if v were its JSON encoding.
func Into(v, target any) error { return json.Unmarshal(Append(nil, v), target) }

// Append writes a value in its canonical form: RFC 8785, except that keys are sorted by their UTF-8 bytes and
// integers keep every digit. It panics on a value that is not in normal form.
func Append(dst []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(dst, "null"...)
	case bool:
		return strconv.AppendBool(dst, v)
	case string:
		return AppendString(dst, v)
	case int64:
		return strconv.AppendInt(dst, v, 10)
	case uint64:
		return strconv.AppendUint(dst, v, 10)
	case float64:
		return appendFloat(dst, v)
	case []any:
		dst = append(dst, '[')
		for i, item := range v {
			dst = Append(comma(dst, i), item)
		}
		return append(dst, ']')
	case Object:
		var few [16]string
		dst = append(dst, '{')
		for i, name := range AppendNames(few[:0], v) {
			dst = append(AppendString(comma(dst, i), name), ':')
			dst = Append(dst, v[name])
		}
		return append(dst, '}')
	}
	panic(fmt.Sprintf("value: %T is not in normal form", v))
}

// AppendString writes a JSON string.
func AppendString(dst []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			dst, _ = jsontext.AppendQuote(dst, s) // invalid UTF-8 becomes U+FFFD; input is checked for it beforehand
			return dst
		}
	}
	return append(append(append(dst, '"'), s...), '"')
}

// AppendNames adds an object's keys to dst and sorts it.
func AppendNames(dst []string, object Object) []string {
	for name := range object {
		dst = append(dst, name)
	}
	slices.Sort(dst)
	return dst
}

func comma(dst []byte, index int) []byte {
	if index > 0 {
		return append(dst, ',')
	}
	return dst
}

// Text is a string as it stands, and any other value as JSON.
func Text(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return string(Append(nil, v))
}

// Kind names a value's type for a message.
func Kind(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case string:
		return "text"
	case int64, uint64, float64:
		return "a number"
	case []any:
		return "a list"
	}
	return "an object"
}

// Equal reports whether two values have the same canonical form.
func Equal(a, b any) bool {
	var bufA, bufB [128]byte
	return bytes.Equal(Append(bufA[:0], a), Append(bufB[:0], b))
}
