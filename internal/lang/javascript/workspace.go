package javascript

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/diffcatch/diffcatch/internal/change"
)

// hasMember reports whether a folder is one of a workspace's packages.
func (m manifest) hasMember(snapshot change.Snapshot, folder string) (member bool) {
	patterns := m.Workspaces
	if content, err := snapshot.Read(path.Join(m.folder, "pnpm-workspace.yaml")); err == nil {
		_ = yaml.Unmarshal(content, &patterns) // pnpm itself tells of a fault in it.
	}
	if table, ok := patterns.(map[string]any); ok {
		patterns = table["packages"]
	}
	list, _ := patterns.([]any)
	for _, item := range list {
		text, _ := item.(string)
		pattern, excludes := strings.CutPrefix(text, "!")
		if doublestar.MatchUnvalidated(path.Clean(pattern), strings.TrimPrefix(folder, m.folder+"/")) {
			member = !excludes
		}
	}
	return member
}
