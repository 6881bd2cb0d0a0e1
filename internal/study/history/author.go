package history

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Those who write changes. A bot is a program that is no coding agent, such as one that raises versions.
const (
	Agent = "agent"
	Human = "human"
	Bot   = "bot"
)

var (
	// agentIdentity goes by addresses and accounts, since people too are called Claude, Devin and Jules.
	agentIdentity = lazy.Regexp(`(?i)<(noreply@(anthropic\.com|openai\.com|aider\.chat|opencode\.ai)|codex@openai\.com|cursoragent@cursor\.com|` +
		`aider@aider\.chat|openhands@all-hands\.dev|amp@ampcode\.com|(\d+\+)?copilot@[\w.]*github\.com)>|\(aider\) <|` +
		`\b(claude|copilot[\w-]*|cursor|devin-ai-integration|google-labs-jules|gemini-[\w-]+|chatgpt-codex-connector|sweep-ai|factory-droid|amazon-q-developer)\[bot\]`)
	coAuthor  = lazy.Regexp(`(?im)^\s*Co-authored-by:.*`)
	agentMark = lazy.Regexp(`(?im)^\W*(Generated (with|by)|(Generated|Assisted)-by:|Made-with:) *\[?` +
		`(AI\b|Claude|(OpenAI )?Codex|(Chat)?GPT|(GitHub )?Copilot|Cursor|Gemini|Devin|aider|opencode)|^Amp-Thread-ID:`)
	botIdentity = lazy.Regexp(`(?i)\[bot\]|^(dependabot|renovate)\b`)
)

// authorOf takes a change for an agent's if any of its commits says so.
func authorOf(commits []*change.Commit) string {
	switch {
	case slices.ContainsFunc(commits, byAgent):
		return Agent
	// Whoever merges a bot's branch has written nothing.
	case slices.ContainsFunc(commits, func(c *change.Commit) bool { return len(c.Parents) < 2 && !botIdentity.MatchString(c.Author) }):
		return Human
	}
	return Bot
}

func byAgent(c *change.Commit) bool {
	identities := append(coAuthor.FindAllString(c.Message, -1), c.Author, c.Committer)
	return slices.ContainsFunc(identities, agentIdentity.MatchString) || agentMark.MatchString(c.Message)
}
