// Package texts has what package strings lacks.
package texts

import (
	"fmt"
	"slices"
	"strings"
)

// Abridge cuts a text down to at most so many characters.
func Abridge(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// Count writes "1 bug" or "2 bugs".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Indent counts the spaces and tabs that a line starts with.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// LastLines returns the end of a text.
func LastLines(text string, most int) string {
	lines := strings.Split(text, "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}

// Present drops the empty texts, in place.
func Present(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}
