package score

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/cache"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// mostTestBytes bounds the test files whose content is kept.
const mostTestBytes = 4 << 20

// nextRun has all that this run has rested on, and nothing yet of what it found. If that is not known, it says why.
func (p *Plan) nextRun(inputs *sandbox.Inputs, likelyTestFiles []string) (_ *lastRun, hindrance string) {
	known := p.recollection
	used, complete := p.otherInputs(inputs)
	if !complete {
		return nil, "the tests use a server or cannot be watched"
	} else if known.unsettled != "" {
		return nil, "this has just changed: " + known.unsettled
	}
	known.now.Inputs = used
	p.keepContent(&known.now, likelyTestFiles)
	return &known.now, ""
}

// otherInputs leaves out what the digest of the world covers: the code, and the entries of the folders that git knows.
func (p *Plan) otherInputs(inputs *sandbox.Inputs) (other []cache.Input, complete bool) {
	all, complete := inputs.All()
	known, snapshot := p.recollection, p.Project.Snapshot
	if known.Last != nil {
		all = append(all, known.Last.Inputs...)
	}
	kept := map[cache.Input]bool{}
	for _, input := range all {
		if name, inside := strings.CutPrefix(filepath.Clean(input.Path)+"/", snapshot.Root+"/"); inside {
			file := strings.TrimSuffix(name, "/")
			at, _ := slices.BinarySearch(snapshot.Files, name)
			_, isFile := slices.BinarySearch(snapshot.Files, file)
			if isFile && p.isCode(file) || at < len(snapshot.Files) && strings.HasPrefix(snapshot.Files[at], name) {
				continue
			}
		}
		if input.Stamp.SettledBy(known.since) {
			kept[input] = true
		} else if cache.StampOf(input.Path) != (cache.Stamp{}) { // What has come and gone during the run was the tests' own.
			known.unsettled = input.Path
		}
	}
	return slices.Collect(maps.Keys(kept)), complete
}

func (p *Plan) keepContent(last *lastRun, testFiles []string) {
	left := int64(mostTestBytes)
	for _, name := range testFiles {
		file, isTest := last.TestFiles[name]
		if !isTest || file.Content != nil || file.Stamp.Size > left {
			continue
		}
		// It has to be the content that was tested.
		if content, err := p.Project.Snapshot.Read(name); err == nil && cache.StampOf(p.Project.Snapshot.Where(name)) == file.Stamp {
			last.TestFiles[name], left = testFile{file.Stamp, content}, left-file.Stamp.Size
		}
	}
}
