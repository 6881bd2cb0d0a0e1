package sandbox

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestCredentialsAreTakenOut(t *testing.T) {
	const secret = "made-up-0123456789abcdef"
	kept := []string{
		"PATH=/bin", "DATABASE_URL=postgres://app:pw@localhost/app", "PGPASSWORD=pw", "SECRET_KEY=k", "DJANGO_SECRET_KEY=k", "REDIS_PASSWORD=pw",
		"AZURE_POSTGRES_PASSWORD=pw", "AWS_REGION=eu-west-1", "GITHUB_ACTIONS=true", "CI=true", "NODE_ENV=test", "GIT_AUTHOR_NAME=test",
		"OPENAI_BASE_URL=http://localhost:1", "JWT_SECRET=k", "TOKENIZERS_PARALLELISM=false", "GIT_CONFIG_KEY_0=safe.directory",
	}
	taken := []string{
		"ANTHROPIC_API_KEY=" + secret, "CLAUDE_CODE_OAUTH_TOKEN=x", "OPENAI_API_KEY=test", "GEMINI_API_KEY=x", "DIFFCATCH_API_KEY=x", "HF_TOKEN=x",
		"AWS_ACCESS_KEY_ID=x", "AWS_SECRET_ACCESS_KEY=x", "AWS_SESSION_TOKEN=x", "GOOGLE_APPLICATION_CREDENTIALS=/x", "AZURE_CLIENT_SECRET=x",
		"GITHUB_TOKEN=x", "GH_TOKEN=x", "CI_JOB_TOKEN=x", "ACTIONS_RUNTIME_TOKEN=x", "SYSTEM_ACCESSTOKEN=x", "INPUT_GITHUB_TOKEN=x", "npm_config_token=x",
		"SSH_AUTH_SOCK=/x", "COPY=Bearer " + secret, "MINE=ghp_" + strings.Repeat("x", 36), "GIT_CONFIG_VALUE_1=Authorization: basic x",
	}
	rest, withheld := withoutCredentials(slices.Concat(taken, kept))
	if !slices.Equal(rest, append([]string{"GIT_CONFIG_VALUE_1="}, kept...)) {
		t.Errorf("left %q", rest)
	}
	c := withheld.keepFrom(Command{Argv: []string{"run", "--key=" + secret}, Env: []string{"ALIAS=" + secret, "AWS_ACCESS_KEY_ID=testing"}})
	if !slices.Equal(append(c.Argv, c.Env...), []string{"run", "--key=", "AWS_ACCESS_KEY_ID=testing"}) {
		t.Errorf("the command is %q with %q", c.Argv, c.Env)
	}
}

// No connection is made here: the addresses are only sorted.
func TestOnlyLocalServicesCanBeLearned(t *testing.T) {
	proxies := proxyPorts([]string{"HTTPS_PROXY=http://user:pw@proxy.invalid:3128", "all_proxy=socks5://proxy.invalid", "no_proxy=db:5432"})
	for service, want := range map[string]bool{
		"127.0.0.1:5432": true, "10.1.2.3:5432": true, "[::ffff:192.168.0.2]:1": true, "[fd12::1]:1": true, "0.0.0.0:80": true,
		"192.0.2.1:443": false, "[2001:db8::1]:443": false, "169.254.1.1:80": false, "[fd00:ec2::1]:80": false, "127.0.0.1:3128": false, "10.0.0.1:1080": false,
	} {
		parsed := netip.MustParseAddrPort(service)
		if got := isLocal(serviceAt(parsed.Addr(), parsed.Port()), proxies); got != want {
			t.Errorf("%s: local is %v", service, got)
		}
	}
}

func TestGuardedCodeKeepsOutOfSharedFolders(t *testing.T) {
	shared, allowed := t.TempDir(), t.TempDir()
	t.Setenv("GITHUB_TOKEN", "made-up")
	box, _ := newBoxUnder(t, Policy{AllowWrite: []string{allowed}}.Guarded(), "")
	if out, status := box.shell(`touch a "$TMPDIR/b" ` + allowed + `/c; ! touch ` + shared + `/d; test -z "$GITHUB_TOKEN"`); status != 0 {
		t.Error(out)
	}
	if _, err := os.Stat(filepath.Join(shared, "d")); err == nil {
		t.Error("it wrote to the shared folder")
	}
}

func TestAVariantHasAnotherDate(t *testing.T) {
	for hour := range 24 {
		for _, offset := range []int{-12, -5, 0, 9, 14} {
			now := time.Date(2030, 1, 1, hour, 0, 0, 0, time.FixedZone("", offset*3600))
			other := map[string]int{"Etc/GMT-14": 14, "Etc/GMT+12": -12}[zoneWithAnotherDate(now)]
			if now.In(time.FixedZone("", other*3600)).Day() == now.Day() {
				t.Errorf("%v has the same date at %+d", now, other)
			}
		}
	}
	if got := vary([]string{"TZ=UTC", "PYTHONHASHSEED=1"}, 2, time.Now()); !slices.Equal(got, []string{"TZ=UTC", "PYTHONHASHSEED=3"}) {
		t.Errorf("got %q", got)
	}
}
