package replay

import "strings"

// width is the longest line that Python's formatters leave alone by default.
const width = 88

// outline blanks out all that stands in brackets or strings, so that what is left can be searched. It keeps each byte's place.
func outline(code string) string {
	out := []byte(code)
	depth, quote := 0, ""
	for i := 0; i < len(code); i++ {
		c, start := code[i], i
		switch {
		case quote != "" && c == '\\':
			i = min(i+1, len(code)-1)
		case quote != "" && strings.HasPrefix(code[i:], quote):
			i, quote = i+len(quote)-1, ""
		case quote != "":
		case c == '"' || c == '\'':
			if quote = code[i : i+1]; strings.HasPrefix(code[i:], strings.Repeat(quote, 3)) {
				quote, i = code[i:i+3], i+2
			}
		case strings.IndexByte("([{", c) >= 0:
			if depth++; depth == 1 {
				continue
			}
		case strings.IndexByte(")]}", c) >= 0:
			if depth--; depth == 0 {
				continue
			}
		case depth == 0:
			continue
		}
		copy(out[start:i+1], strings.Repeat("_", i+1-start))
	}
	return string(out)
}

// wrap indents a statement, and breaks it at its fullest brackets if it is too long. One of several lines keeps its own breaks.
func wrap(indent, code string) string {
	outside := outline(code)
	open, closing := 0, 0
	for i, at := 0, 0; i < len(outside); i++ {
		if strings.IndexByte("([{", outside[i]) >= 0 {
			at = i
		} else if strings.IndexByte(")]}", outside[i]) >= 0 && i-at > closing-open {
			open, closing = at, i
		}
	}
	const worthBreaking = 8
	if len([]rune(indent+code)) <= width || strings.Contains(code, "\n") || closing-open < worthBreaking {
		return indent + code
	}
	inside, deeper := code[open+1:closing], indent+"    "
	parts := splitAtCommas(inside)
	isCall := open > 0 && outside[open-1] != ' '
	if len(parts) == 1 || isCall && len([]rune(deeper+inside)) <= width {
		parts = []string{wrap(deeper, inside)}
	} else {
		for i, part := range parts {
			parts[i] = wrap(deeper, part+",")
		}
	}
	return indent + code[:open+1] + "\n" + strings.Join(parts, "\n") + "\n" + indent + code[closing:]
}

func splitAtCommas(code string) (parts []string) {
	outside := outline(code)
	// Those of a lambda or a comprehension do not part items.
	if strings.Contains(outside, "lambda ") || strings.Contains(outside, " for ") {
		return []string{code}
	}
	for part := range strings.SplitSeq(outside, ", ") {
		parts, code = append(parts, code[:len(part)]), code[min(len(code), len(part)+2):]
	}
	return parts
}
