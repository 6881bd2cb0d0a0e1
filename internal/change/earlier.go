package change

import "context"

// EarlierContent returns what a file held in a tree-ish, or nil if it was not there.
func (r Repository) EarlierContent(ctx context.Context, tree, name string) ([]byte, error) {
	g := git{dir: r.Root}
	if listed, err := g.fields(ctx, "--literal-pathspecs", "ls-tree", "-z", tree, "--", name); err != nil || len(listed) == 0 || listed[0][:3] != "100" {
		return nil, err
	}
	content, err := g.run(ctx, "cat-file", "blob", tree+":"+name)
	return append([]byte{}, content...), err
}
