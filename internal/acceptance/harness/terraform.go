package harness

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"terraform-provider-goldengate/internal/testbed/workspace"
)

// Phrase matches text however Terraform wraps it.
func Phrase(text string) *regexp.Regexp {
	return regexp.MustCompile(strings.Join(strings.Fields(regexp.QuoteMeta(text)), `\s+`))
}

// BuiltProvider returns a plugin folder that holds a current build of the provider.
var BuiltProvider = sync.OnceValues(func() (string, error) {
	plugins, err := os.MkdirTemp("", "goldengate-plugins-")
	if err != nil {
		return "", err
	}
	AfterAllTests(func() error { return os.RemoveAll(plugins) })
	return plugins, copyCachedBuild(plugins)
})

// copyCachedBuild builds in the repository's cache folder, where go build finds the program up to
// date for all packages but the first. The copy keeps a later build from changing it under a test.
func copyCachedBuild(plugins string) error {
	cache, err := filepath.Abs("../../../.cache/plugins")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(cache, 0o750); err != nil {
		return err
	}
	lock, err := os.Open(cache)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	if err := workspace.Build(context.Background(), cache); err != nil {
		return err
	}
	return os.CopyFS(plugins, os.DirFS(cache))
}

// Terraform drives the CLI by hand, for what test steps cannot express: warnings, exit codes,
// and destroys that fail.
type Terraform struct {
	*workspace.Workspace
	T testing.TB
}

const RequiredProviders = `terraform {
  required_providers {
    goldengate = { source = "terraform.local/heartbeat/goldengate" }
  }
}
`

func NewTerraform(t testing.TB, config string) Terraform {
	t.Helper()
	plugins, err := BuiltProvider()
	Must(t, err)
	folder := t.TempDir()
	Must(t, os.WriteFile(filepath.Join(folder, "versions.tf"), []byte(RequiredProviders), 0o600))
	w, err := workspace.Open(t.Context(), folder, plugins)
	Must(t, err)
	if _, timed := t.(*testing.B); !timed {
		// Making a key for each start of the provider is much of a short command's CPU time.
		w.Env = append(w.Env, "TF_DISABLE_PLUGIN_TLS=1")
	}
	return Terraform{w, t}.With(config)
}

// With replaces the configuration.
func (tf Terraform) With(config string) Terraform {
	tf.T.Helper()
	Must(tf.T, os.WriteFile(filepath.Join(tf.Folder, "main.tf"), []byte(config), 0o600))
	return tf
}

// Output is what a command printed.
type Output struct {
	T    testing.TB
	Text string
}

func (tf Terraform) Exits(code int, command string, args ...string) Output {
	tf.T.Helper()
	if command == "apply" || command == "destroy" {
		args = append([]string{"-auto-approve"}, args...)
	}
	result, err := tf.Run(tf.T.Context(), command, args...)
	Must(tf.T, err)
	if result.ExitCode != code {
		tf.T.Fatalf("terraform %s exited with %d, want %d:\n%s", command, result.ExitCode, code, result.Output)
	}
	return Output{tf.T, result.Output}
}

func (tf Terraform) Succeeds(command string, args ...string) Output {
	tf.T.Helper()
	return tf.Exits(0, command, args...)
}

func (tf Terraform) Fails(command string, args ...string) Output {
	tf.T.Helper()
	return tf.Exits(1, command, args...)
}

// Converges applies, and requires the next plan to be empty.
func (tf Terraform) Converges(args ...string) Output {
	tf.T.Helper()
	output := tf.Succeeds("apply", args...)
	tf.Succeeds("plan", "-detailed-exitcode")
	return output
}

func (p Output) Saying(phrases ...string) Output {
	p.T.Helper()
	for _, text := range phrases {
		if !Phrase(text).MatchString(p.Text) {
			p.T.Fatalf("the output lacks %q:\n%s", text, p.Text)
		}
	}
	return p
}

func (p Output) NotSaying(text string) {
	p.T.Helper()
	if Phrase(text).MatchString(p.Text) {
		p.T.Fatalf("the output has %q:\n%s", text, p.Text)
	}
}
