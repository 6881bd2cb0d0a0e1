package gotest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// FuzzTranscript wants the same short events however a pipe cuts the output.
func FuzzTranscript(f *testing.F) {
	f.Add([]byte("=== RUN   TestA\n=== PAUSE TestA\n=== CONT  TestA\nno end--- FAIL: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\nFAIL\n"), uint8(3))
	f.Add([]byte("=== NAME  TestA\n"+strings.Repeat("x", 2*longestText)+"--- SKIP: TestA\npanic: "), uint8(200))
	f.Fuzz(func(t *testing.T, output []byte, size uint8) {
		read := func(size int) (steps []string) {
			script := newTranscript()
			go func() {
				defer script.close()
				for piece := range slices.Chunk(output, size) {
					_, _ = script.Write(piece)
				}
			}()
			for e := range script.events {
				if steps = append(steps, e.verb, e.test, e.message); len(e.message) > longestText {
					t.Errorf("a message has %d bytes", len(e.message))
				}
			}
			return steps
		}
		if whole, cut := read(len(output)+1), read(int(size)+1); !slices.Equal(whole, cut) {
			t.Fatalf("%q became %q", whole, cut)
		}
	})
}

func TestAChoiceOfTestsFitsOneArgument(t *testing.T) {
	const linuxLimit = 128 << 10
	var names []string
	for i := range 20_000 {
		names = append(names, fmt.Sprint("TestNumber", i))
	}
	if len(anyOf(names)) >= linuxLimit || anyOf(names[:2]) != "^(TestNumber0|TestNumber1)$" {
		t.Errorf("the pattern has %d bytes", len(anyOf(names)))
	}
}
