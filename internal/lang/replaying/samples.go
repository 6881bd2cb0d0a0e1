package replaying

import (
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// What other languages' patterns have and Go's lack: lookarounds, and \u for a character's number.
var (
	lookaround = lazy.Regexp(`\(\?<?[=!][^()]*\)`)
	codeUnit   = lazy.Regexp(`\\u([0-9a-fA-F]{4})`)
)

// Samples returns a few short texts that a regular expression is likely to match, or none if it cannot be read.
func Samples(pattern string) (samples []string) {
	const most = 4
	pattern = codeUnit.ReplaceAllString(lookaround.ReplaceAllString(pattern, ""), `\x{$1}`)
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	for turn := 0; err == nil && turn < most; turn++ {
		if text := sample(parsed, turn); text != "" && !slices.Contains(samples, text) {
			samples = append(samples, text)
		}
	}
	return samples
}

// sample makes other choices in each turn.
func sample(r *syntax.Regexp, turn int) string {
	switch r.Op {
	case syntax.OpLiteral:
		return string(r.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		var members []rune
		for _, usual := range "a1A -_./:" {
			for i := 0; i < len(r.Rune); i += 2 {
				if r.Rune[i] <= usual && usual <= r.Rune[i+1] {
					members = append(members, usual)
				}
			}
		}
		if members = append(members, r.Rune...); len(members) > 0 {
			return string(members[turn%len(members)])
		}
	case syntax.OpAlternate:
		return sample(r.Sub[turn%len(r.Sub)], turn)
	case syntax.OpStar, syntax.OpQuest:
		return strings.Repeat(sample(r.Sub[0], turn), 1-turn%2)
	case syntax.OpRepeat:
		return strings.Repeat(sample(r.Sub[0], turn), max(r.Min, 1-turn%2))
	}
	var text strings.Builder
	for _, part := range r.Sub {
		text.WriteString(sample(part, turn))
	}
	return text.String()
}
