package change

import (
	"cmp"
	"context"
	"strings"

	"github.com/diffcatch/diffcatch/internal/problem"
)

// Parent returns the tree-ish that the change starts from: the merge base of HEAD and ref, or the empty
// tree in a repository with no commit.
func (r Repository) Parent(ctx context.Context, ref string) (string, error) {
	g := git{dir: r.Root}
	base, known := g.commit(ctx, ref)
	switch {
	case !known && ref == "HEAD":
		return g.line(ctx, "hash-object", "-t", "tree", "--stdin")
	case !known:
		return "", r.unknownRef(ctx, ref)
	case ref == "HEAD":
		return base, nil
	}
	parent, err := g.line(ctx, "merge-base", base, "HEAD")
	switch {
	case err == nil:
		return parent, nil
	case r.shallow(ctx):
		return "", problem.New("Run `git fetch --unshallow`, then diffcatch again.",
			"this clone is shallow, and its history ends before HEAD and %s meet", ref)
	}
	return "", problem.New("Give --base a branch that this one started from, or score whole files with --all.",
		"HEAD and %s have no commit in common", ref)
}

// IsEmptyTree reports whether Parent found no commit. Git has one name for that tree with each kind of hash.
func IsEmptyTree(parent string) bool {
	return parent == "4b825dc642cb6eb9a060e54bf8d69288fbee4904" || parent == "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
}

func (r Repository) unknownRef(ctx context.Context, ref string) error {
	fix := "Give --base a branch, tag or commit; `git branch --all` lists the branches."
	if _, remote := (git{dir: r.Root}).commit(ctx, "origin/"+ref); remote {
		fix = "Use --base origin/" + ref + "."
	} else if r.shallow(ctx) {
		fix = "This clone is shallow. Run `git fetch --unshallow`, then diffcatch again."
		if branch := strings.TrimPrefix(ref, "origin/"); !strings.ContainsAny(ref, "~^") {
			fix = "This clone is shallow. Run `git fetch --unshallow origin " + branch + ":refs/remotes/origin/" + branch +
				"`, then use --base origin/" + branch + "."
		}
	}
	return problem.New(fix, "--base %s names no commit in this repository", ref)
}

func (r Repository) shallow(ctx context.Context) bool {
	answer, _ := git{dir: r.Root}.line(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// LikelyBase guesses the --base that someone with a clean tree wants: the main branch if HEAD is ahead of
// it, else the previous commit. It returns "" if there is neither.
func (r Repository) LikelyBase(ctx context.Context) string {
	g := git{dir: r.Root}
	const remoteDefault = "refs/remotes/origin/HEAD"
	refs := []string{"refs/heads/main", "refs/heads/master", remoteDefault, "refs/remotes/origin/main", "refs/remotes/origin/master"}
	behind, _ := g.run(ctx, append([]string{"for-each-ref", "--no-contains=HEAD", "--format=%(refname) %(symref)"}, refs...)...)
	for _, ref := range refs {
		for line := range strings.Lines(behind) {
			if name, target, _ := strings.Cut(strings.TrimSpace(line), " "); name == ref {
				return strings.TrimPrefix(strings.TrimPrefix(cmp.Or(target, name), "refs/heads/"), "refs/remotes/")
			}
		}
	}
	if _, known := g.commit(ctx, "HEAD~1"); known {
		return "HEAD~1"
	}
	return ""
}
