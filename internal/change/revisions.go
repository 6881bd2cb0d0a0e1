package change

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// largestRevision is the size past which a file is not written by hand.
const largestRevision = 2 << 20

// Revision is a file on both sides of a change. Its content is nil on a side that does not have it.
type Revision struct {
	Path          string
	Before, After []byte
}

// Revisions returns the regular files whose content differs from that in the tree-ish parent, in order of path. A moved
// file is one that is gone and one that is new. Untracked files are only read if wanted says so.
func (s Snapshot) Revisions(ctx context.Context, parent string, wanted func(path string) bool) ([]Revision, error) {
	touched, err := s.touched(ctx, parent)
	if err != nil {
		return nil, err
	}
	return s.revisions(ctx, touched, wanted)
}

// touched maps each tracked file that may differ from the tree-ish parent to its blob there, or to "" if it had none.
func (s Snapshot) touched(ctx context.Context, parent string) (map[string]string, error) {
	fields, err := git{dir: s.Root}.fields(ctx, "diff-index", "--raw", "-z", "--no-renames", "--ignore-submodules", parent, "--")
	blobs := map[string]string{}
	for ; len(fields) >= 2; fields = fields[2:] {
		if blobs[fields[1]] = ""; strings.HasPrefix(fields[0], ":100") {
			blobs[fields[1]] = strings.Fields(fields[0])[2]
		}
	}
	return blobs, err
}

func (s Snapshot) revisions(ctx context.Context, touched map[string]string, wanted func(path string) bool) ([]Revision, error) {
	blobs := map[string]string{}
	for _, name := range s.untracked {
		if wanted(name) {
			blobs[name] = ""
		}
	}
	maps.Copy(blobs, touched)
	var revisions []Revision
	var asked []string
	for name, blob := range blobs {
		if info, err := os.Lstat(s.Where(name)); err == nil && info.Size() > largestRevision {
			continue
		} else if blob != "" {
			asked = append(asked, blob)
		}
		after, _ := s.Read(name)
		revisions = append(revisions, Revision{Path: name, After: after})
	}
	contents, err := s.blobs(ctx, asked)
	for i, revision := range revisions {
		revisions[i].Before = contents[blobs[revision.Path]]
	}
	slices.SortFunc(revisions, func(a, b Revision) int { return strings.Compare(a.Path, b.Path) })
	return slices.DeleteFunc(revisions, func(r Revision) bool {
		return (r.Before == nil) == (r.After == nil) && bytes.Equal(Clean(r.Before), Clean(r.After))
	}), err
}

// Clean takes out a byte order mark, and the carriage returns at the ends of lines.
func Clean(content []byte) []byte {
	if content = bytes.TrimPrefix(content, []byte("\ufeff")); bytes.IndexByte(content, '\r') < 0 {
		return content
	}
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
}

func (r Repository) blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	out, err := git{dir: r.Root, stdin: strings.Join(ids, "\n") + "\n"}.run(ctx, "cat-file", "--batch", "--buffer")
	contents := map[string][]byte{}
	for _, id := range ids {
		header, rest, _ := strings.Cut(out, "\n")
		size, malformed := strconv.Atoi(header[strings.LastIndexByte(header, ' ')+1:])
		if err != nil {
			return nil, err
		} else if malformed != nil || size >= len(rest) {
			return nil, fmt.Errorf("git cannot read the earlier version of a file: %s", header)
		}
		contents[id], out = []byte(rest[:size]), rest[size+1:]
	}
	return contents, nil
}
