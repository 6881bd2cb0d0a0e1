package sandbox

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

var (
	// A variable holds a credential if its name has both a vendor and a word for a secret, and is not about a database.
	vendorName = lazy.Regexp(`(^|_)(` +
		`DIFFCATCH|LLM|MODEL|AI|ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|VERTEX(AI)?|BEDROCK|MISTRAL|COHERE|CO|GROQ|XAI|GROK|DEEPSEEK|OPENROUTER|TOGETHER(AI)?|` +
		`FIREWORKS|PERPLEXITY|REPLICATE|HF|HUGGING_?FACE(HUB)?|OLLAMA|LLAMA|VLLM|LITELLM|CEREBRAS|DASHSCOPE|MOONSHOT|VOYAGE|NVIDIA|COPILOT|CURSOR|` +
		`AWS|AZURE|ARM|GOOGLE|GCP|GCLOUD|CLOUDSDK|FIREBASE|CLOUDFLARE|CF|DIGITALOCEAN|DO|HEROKU|VERCEL|NETLIFY|FLY|RAILWAY|LINODE|HCLOUD|VULTR|SCW|OCI|` +
		`ALIBABA|ALICLOUD|IBMCLOUD|OS|TF|TFE|PULUMI|VAULT|OP|DOPPLER|DATABRICKS|` +
		`GITHUB|GH|GHCR|ACTIONS|GITLAB|GL|GLAB|CI|BITBUCKET|GITEA|FORGEJO|CODEBERG|GIT|SYSTEM|CIRCLE(CI)?|BUILDKITE|JENKINS|CODECOV|` +
		`NPM|NODE|YARN|PYPI|TWINE|POETRY|UV|CARGO|DOCKER(HUB)?)(_|$)`)
	secretName   = lazy.Regexp(`(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?|CREDS|JWT|HEADERS)(_|$)|_(PAT|PASS|AUTH|SESSION|CONNECTION_STRING|CERTIFICATE)(_|$)`)
	databaseName = lazy.Regexp(`(^|_)(DB|DATABASE|PG|POSTGRES\w*|\w*SQL|REDIS|MONGO\w*)(_|$)`)
	// otherNames lead to a credential, or hold one within something else.
	otherNames = lazy.Regexp(`^(SSH_AUTH_SOCK|(SSH|GIT)_ASKPASS|KUBECONFIG|AWS_(DEFAULT_)?PROFILE|(IDENTITY|MSI)_(ENDPOINT|HEADER|SECRET)|CI_REPOSITORY_URL)$`)
	// secretValue matches the vendors' own formats, under any name.
	secretValue = lazy.Regexp(`\b(sk-(ant|proj|or|svcacct)-[\w-]{16}|gh[pousr]_\w{20}|github_pat_\w{20}|glpat-[\w-]{16}|A[KS]IA[A-Z0-9]{16}|` +
		`AIza[\w-]{30}|ya29\.[\w-]{20}|hf_[A-Za-z0-9]{30}|gsk_\w{30}|xai-\w{30}|npm_[A-Za-z0-9]{36}|pypi-[\w-]{50})`)
)

// A shorter value is a stand-in such as "test", which may well be part of another.
const shortestSecret = 16

func namesCredential(name string) bool {
	if name = strings.ToUpper(name); strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false // It names a setting.
	}
	return otherNames.MatchString(name) || vendorName.MatchString(name) && secretName.MatchString(name) && !databaseName.MatchString(name)
}

// secrets are the values that withoutCredentials has taken out.
type secrets []string

// withoutCredentials returns the rest of an environment.
func withoutCredentials(env []string) (rest []string, taken secrets) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		isPath := strings.HasPrefix(value, "/")
		switch {
		case strings.HasPrefix(name, "GIT_CONFIG_VALUE_") && strings.HasPrefix(strings.ToLower(value), "authorization:"):
			rest = append(rest, name+"=") // git refuses a setting with no value at all.
		case !namesCredential(name) && !secretValue.MatchString(value):
			rest = append(rest, entry)
		case len(value) >= shortestSecret && !isPath:
			taken = append(taken, value)
		}
	}
	return slices.DeleteFunc(rest, taken.areIn), taken
}

func (s secrets) areIn(text string) bool {
	return slices.ContainsFunc(s, func(secret string) bool { return strings.Contains(text, secret) })
}

// keepFrom takes the secrets out of a command, whose words a repository's configuration may have expanded them into.
func (s secrets) keepFrom(c Command) Command {
	c.Env, c.Argv = slices.DeleteFunc(slices.Clone(c.Env), s.areIn), slices.Clone(c.Argv)
	for i := range c.Argv {
		for _, secret := range s {
			c.Argv[i] = strings.ReplaceAll(c.Argv[i], secret, "")
		}
	}
	return c
}
