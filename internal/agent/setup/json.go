package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// These functions edit JSON, with or without comments, by inserting text. No byte of the user's but white space is moved or lost.

// quote writes a string or a list of them as JSON, which is also TOML.
func quote(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Strings always can be.
	return strings.TrimSpace(text.String())
}

// descend follows keys as far as the file has them, and returns the value there and the keys that are left.
func descend(file []byte, keys []string) (hujson.Value, []string, error) {
	value, err := hujson.Parse(file)
	if err != nil {
		return value, nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	for i, key := range keys {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			return value, nil, fmt.Errorf("%s is not an object", cmp.Or(strings.Join(keys[:i], "."), "its content"))
		}
		found := false
		for _, member := range object.Members { // Of two equal keys, the last counts.
			if member.Name.Value.(hujson.Literal).String() == key {
				value, found = member.Value, true
			}
		}
		if !found {
			return value, keys[i:], nil
		}
	}
	return value, nil, nil
}

func orEmptyObject(file []byte) []byte {
	if len(bytes.TrimSpace(file)) == 0 {
		return withEndingsOf(file, "{}\n")
	}
	return file
}

// lookUp returns the value at keys without its comments, or nil.
func lookUp(file []byte, keys ...string) ([]byte, error) {
	value, missing, err := descend(orEmptyObject(file), keys)
	if err != nil || len(missing) > 0 {
		return nil, err
	}
	value.Minimize()
	return value.Pack(), nil
}

// setDefault puts a value at keys, unless one is there.
func setDefault(file []byte, value string, keys ...string) ([]byte, error) {
	file = orEmptyObject(file)
	object, missing, err := descend(file, keys)
	if err != nil || len(missing) == 0 {
		return file, err
	}
	for _, key := range slices.Backward(missing[1:]) {
		value = "{" + quote(key) + ": " + value + "}"
	}
	return insert(file, object, quote(missing[0])+": ", value)
}

// appendTo adds a value to the list at keys.
func appendTo(file []byte, value string, keys ...string) ([]byte, error) {
	list, missing, err := descend(orEmptyObject(file), keys)
	switch {
	case err != nil:
		return nil, err
	case len(missing) > 0:
		return setDefault(file, "["+value+"]", keys...)
	case list.Value.Kind() != '[':
		return nil, fmt.Errorf("%s is not a list", strings.Join(keys, "."))
	}
	return insert(file, list, "", value)
}

var firstIndent = lazy.Regexp(`(?m)^([ \t]+)"`)

// insert adds a last item to an object or a list, laid out as its neighbours are.
func insert(file []byte, container hujson.Value, label, value string) ([]byte, error) {
	unit := "  "
	if match := firstIndent.FindSubmatch(file); match != nil {
		unit = string(match[1])
	}
	closing, outer := container.EndOffset-1, indentAt(file, container.StartOffset)
	indent, afterLast, comma, trailingComma := outer+unit, container.StartOffset+1, "", ""
	start, last, filled := lastItem(container)
	if filled {
		if afterLast, comma = last.EndOffset, ","; last.AfterExtra != nil {
			comma, trailingComma = "", ","
		}
		if bytes.ContainsRune(file[container.StartOffset:start], '\n') {
			indent = indentAt(file, start)
		}
	}
	// A comment after the last item stays on that item's line.
	tail := bytes.TrimRight(file[afterLast:closing], " \t\r\n")
	rest := file[afterLast+len(tail):]
	item := " " + label + value + trailingComma
	if !filled || bytes.ContainsRune(file[container.StartOffset:closing], '\n') {
		var laidOut bytes.Buffer
		if err := json.Indent(&laidOut, []byte(value), indent, unit); err != nil {
			return nil, err
		}
		item = "\n" + indent + label + laidOut.String() + trailingComma
	}
	if !filled {
		item, rest = item+"\n"+outer, file[closing:]
	}
	return slices.Concat(file[:afterLast], []byte(comma), tail, withEndingsOf(file, item), rest), nil
}

// lastItem returns where the last member or element starts, and its value.
func lastItem(container hujson.Value) (start int, last hujson.Value, found bool) {
	if object, ok := container.Value.(*hujson.Object); ok && len(object.Members) > 0 {
		member := object.Members[len(object.Members)-1]
		return member.Name.StartOffset, member.Value, true
	} else if list, ok := container.Value.(*hujson.Array); ok && len(list.Elements) > 0 {
		last = list.Elements[len(list.Elements)-1]
		return last.StartOffset, last, true
	}
	return 0, last, false
}

func indentAt(file []byte, offset int) string {
	line := file[bytes.LastIndexByte(file[:offset], '\n')+1 : offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}
