//go:build stress

package stress

import (
	"fmt"
	"strings"
	"testing"
)

const changedLines = 10_000

func TestManyFunctions(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		const linesEach, checked = 3, 5
		name := func(i int) string { return fmt.Sprint("f", i) }
		p.writeSource("calc", repeat(changedLines/linesEach, func(i int) string {
			if i < checked {
				return p.adder(name(i), "killed")
			}
			return p.adder(name(i), "unreached")
		}))
		p.writeTests("calc", repeat(checked, func(i int) string { return p.check(name(i), name(i)) }))
		r := p.diffcatch()
		if p.wantRight(r); len(r.Mutants) < changedLines*9/10 || r.ownMemory > 200e6 {
			p.Errorf("%d mutants took %d bytes", len(r.Mutants), r.ownMemory)
		}
	})
}

func TestOneLongTableAndFunction(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		lines := func(format string) string {
			return repeat(changedLines/2, func(i int) string { return fmt.Sprintf(format, i) })
		}
		p.writeSource("long", fmt.Sprintf(p.table, lines("%d,\n")), fmt.Sprintf(p.long, lines(p.step)))
		p.wantRight(p.diffcatch("--max-mutants=4"))
	})
}

func TestManyTests(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		const files, each = 10, 2000
		for file := range files {
			p.writeTests(fmt.Sprint("part", file), repeat(each, func(i int) string { return p.check(fmt.Sprint("n", file*each+i), "checked") }))
		}
		p.wantRight(p.diffcatch("--min-score=0"))
	})
}

func TestHugeFiles(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		const size, rowSize = 5 << 20, 256
		table := fmt.Sprintf(p.table, repeat(size/rowSize, func(i int) string { return fmt.Sprintf("%d, \"%0*d\",\n", i, rowSize, i) }))
		p.writeSource("huge", strings.Replace(table, "Table", "Huge", 1))
		p.writeTests("huge", table, p.check("huge", "checked"))
		p.writeSource("packed", fmt.Sprintf(strings.Replace(p.table, "Table", "Packed", 1), strings.Repeat("1,", 10_000)+"\n"))
		r := p.diffcatch()
		p.wantRight(r)
		p.wantListed(r, "huge", "larger than 2 MiB")
		p.wantListed(r, "packed", "minified")
	})
}

func TestDeepNesting(t *testing.T) {
	inEachLanguage(t, func(p *project) {
		// Python allows 200 brackets, which the probes in a chain of this length pass.
		const terms, blocks, folders = 150, 90, 300
		p.writeSource("calc", fmt.Sprintf(p.function, "chain", "n"+strings.Repeat(" + 1", terms), "killed"), p.adder("unused", "unreached"))
		p.writeTests("calc", fmt.Sprintf(p.test, "chain", fmt.Sprintf(p.equals, p.callOf("chain"), 5+terms)))
		p.write(strings.Repeat("folder/", folders)+"note.txt", "")
		p.wantRight(p.diffcatch("--max-mutants=40"))

		p.writeSource("calc", p.adder("checked", "killed"))
		p.writeTests("calc", p.check("checked", "checked"))
		nest := repeat(blocks, func(i int) string { return fmt.Sprintf("if (n > %d) {\n", i) }) + "n++\n" + strings.Repeat("}\n", blocks)
		if p.name == "python" {
			nest = repeat(blocks, func(i int) string { return fmt.Sprintf("%*sif n > %d:\n", 4+i, "", i) }) + strings.Repeat(" ", 4+blocks) + "n += 1\n"
		}
		p.writeSource("blocks", fmt.Sprintf(p.long, nest))
		p.writeSource("deep", fmt.Sprintf(p.function, "deep", "n"+strings.Repeat(" +\nn", 3000), "unreached"))
		r := p.diffcatch()
		p.wantRight(r)
		p.wantListed(r, "deep", "1,000 levels")
	})
}
