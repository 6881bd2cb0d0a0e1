package texts

import (
	"fmt"
	"testing"
)

func TestAtTheBoundaries(t *testing.T) {
	for _, c := range []struct {
		got  any
		want string
	}{
		{Abridge("größe", 5), "größe"},
		{Abridge("größe", 4), "grö…"},
		{Count(0, "bug"), "0 bugs"},
		{Count(1, "bug"), "1 bug"},
		{Indent(" \tx y"), "2"},
		{LastLines("a\nb\nc", 2), "b\nc"},
		{LastLines("a\nb", 3), "a\nb"},
		{Present("", "a", "", "b"), "[a b]"},
	} {
		if got := fmt.Sprint(c.got); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
