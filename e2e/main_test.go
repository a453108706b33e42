//go:build linux

// Package e2e_test runs the built program with the real Claude Code client, and a mock in place of the model.
// The client has no account here, so it keeps channels off, and prompts reach the model by the relay.
package e2e_test

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// isolatedVariable has the folder of the two programs. It is set once the tests run in namespaces of their own.
const isolatedVariable = "AIUI_E2E_BIN"

// TestMain runs the tests again where there is no network but loopback, and where whatever they leave running ends with them.
func TestMain(m *testing.M) {
	if os.Getenv(isolatedVariable) != "" {
		check.OK(fatal{}, enableLoopback())
		os.Exit(m.Run())
	}
	claude := os.Getenv("AIUI_E2E_CLAUDE")
	if claude == "" {
		os.Exit(m.Run()) // each test skips, and says why
	}
	bin := check.Must(os.MkdirTemp("", "e2e"))
	check.OK(fatal{}, os.Symlink(claude, filepath.Join(bin, "claude")))
	build := exec.Command("go", "build", "-o", bin, "../cmd/aiui-claude-channel")
	isolated := exec.Command("unshare", append([]string{"--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"}, os.Args...)...)
	isolated.Env = []string{isolatedVariable + "=" + bin, "PATH=" + os.Getenv("PATH")}
	var err error
	for _, command := range []*exec.Cmd{build, isolated} {
		command.Stdout, command.Stderr = os.Stdout, os.Stderr
		if err == nil {
			err = command.Run()
		}
	}
	_ = os.RemoveAll(bin)
	check.OK(fatal{}, err)
}

// fatal fails the whole run.
type fatal struct{}

func (fatal) Helper()                           {}
func (fatal) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }

func enableLoopback() error {
	socket := check.Must(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0))
	defer unix.Close(socket)
	loopback := check.Must(unix.NewIfreq("lo"))
	loopback.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}
