package replaying

import (
	"os"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Names is the set of names that are taken in one scope.
type Names map[string]bool

// Take returns name, or if that is taken the name with a separator and the lowest free number from 2.
func (n Names) Take(name, separator string) string {
	free := name
	for number := 2; n[free]; number++ {
		free = name + separator + strconv.Itoa(number)
	}
	n[free] = true
	return free
}

var word = lazy.Regexp(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)

// Words splits a title or an identifier into lower-case ASCII words.
func Words(text string) []string {
	words := word.FindAllString(text, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

// Snake joins a title's words as in "returns_100".
func Snake(title string) string { return strings.Join(Words(title), "_") }

// Camel joins a title's words as in "Returns100".
func Camel(title string) string {
	words := Words(title)
	for i, w := range words {
		words[i] = strings.ToUpper(w[:1]) + w[1:]
	}
	return strings.Join(words, "")
}

// NewPath returns start+end if the snapshot has no such file and it is not taken, and otherwise puts a number between them.
func NewPath(snapshot change.Snapshot, taken Names, start, end string) string {
	for {
		path := taken.Take(start, "") + end
		if _, err := os.Lstat(snapshot.Where(path)); err != nil {
			return path
		}
	}
}
