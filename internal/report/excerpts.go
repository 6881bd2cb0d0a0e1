package report

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"unicode/utf8"
)

const (
	// contextLines surround each line that is kept. A patch needs as many.
	contextLines = 3
	// mostSource bounds what a damaged file can make us allocate.
	mostSource = 256 << 20
)

// Excerpt is a run of whole lines, from the line Line and the byte offset Start of a file.
type Excerpt struct {
	Path  string `json:"path"`
	Line  int    `json:"line"`
	Start int    `json:"start"`
	// Text holds the lines, or Base64 does if they are not UTF-8.
	Text   string `json:"text,omitempty"`
	Base64 []byte `json:"base64,omitempty"`
}

// Content returns the lines as they are in the file.
func (e Excerpt) Content() []byte { return append([]byte(e.Text), e.Base64...) }

func excerptOf(path string, line, start int, content []byte) Excerpt {
	if utf8.Valid(content) {
		return Excerpt{Path: path, Line: line, Start: start, Text: string(content)}
	}
	return Excerpt{Path: path, Line: line, Start: start, Base64: content}
}

// Excerpts returns all the source that a report shows, in order: of each file that has a mutant or a catch, the lines of those
// and of the change, with some context. A file that was only listed as unjudged may be one of settings, and gives none.
func (r *Report) Excerpts() []Excerpt {
	if r.excerpts != nil {
		return r.excerpts
	}
	wanted := map[string][]Span{}
	for _, m := range r.Mutants {
		wanted[m.Path] = append(wanted[m.Path], Span{m.Line, m.Line + bytes.Count([]byte(m.Original), newline)})
	}
	for _, c := range r.Catches {
		wanted[c.Path] = append(wanted[c.Path], Span{c.Line, c.Line})
	}
	excerpts, changed := []Excerpt{}, r.ChangedLines()
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		source := r.Sources[path]
		starts, spans := lineStarts(source), slices.Concat(wanted[path], changed[path])
		for i, span := range spans {
			spans[i] = Span{max(1, span[0]-contextLines), min(len(starts)-1, span[1]+contextLines)}
		}
		for _, span := range joined(spans) {
			start, end := starts[span[0]-1], starts[span[1]]
			excerpts = append(excerpts, excerptOf(path, span[0], start, source[start:end]))
		}
	}
	return excerpts
}

var newline = []byte("\n")

// lineStarts has the offset of each line, and then that of the end.
func lineStarts(source []byte) []int {
	starts := []int{0}
	for line := range bytes.Lines(source) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return starts
}

// AddCodeOf adds the source that another report on the same change holds, as when shards are joined.
func (r *Report) AddCodeOf(other *Report) error {
	return r.setExcerpts(slices.Concat(r.Excerpts(), other.Excerpts()))
}

// setExcerpts makes Sources from excerpts, which may overlap. Blank lines stand for the rest, so that lines and offsets hold.
func (r *Report) setExcerpts(excerpts []Excerpt) error {
	slices.SortFunc(excerpts, func(a, b Excerpt) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Start, b.Start)) })
	r.Sources, r.excerpts = map[string][]byte{}, []Excerpt{}
	room := mostSource
	for _, ofFile := range gather(excerpts, func(e Excerpt) string { return e.Path }) {
		var source []byte
		line := 1
		for _, e := range ofFile {
			content := e.Content()
			if e.Start >= 0 && e.Start < len(source) {
				content = content[min(len(content), len(source)-e.Start):]
				e = excerptOf(e.Path, line, len(source), content)
			}
			missingLines, missingBytes := e.Line-line, e.Start-len(source)
			if e.Line < line || e.Start < len(source) || missingBytes < missingLines || missingBytes > room {
				return errors.New("its excerpts of " + e.Path + " do not fit together")
			}
			room -= missingBytes
			source = append(source, bytes.Repeat([]byte(" "), missingBytes-missingLines)...)
			source = append(append(source, bytes.Repeat(newline, missingLines)...), content...)
			if line = e.Line + bytes.Count(content, newline); len(content) > 0 {
				r.excerpts = append(r.excerpts, e)
			}
		}
		r.Sources[ofFile[0].Path] = source
	}
	return nil
}

// Abridged reports whether Sources was made from excerpts.
func (r *Report) Abridged() bool { return r.excerpts != nil }

// HasSource reports whether the code around a mutant is at hand. What --json prints has none.
func (r *Report) HasSource(m Mutant) bool {
	return r.Sources[m.Path] != nil && m.End <= len(r.Sources[m.Path])
}
