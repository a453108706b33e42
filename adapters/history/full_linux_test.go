package history

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestAnAppendThatIsCutShortAnywhereStoresEachEventOnceWhenRepeated(t *testing.T) {
	// The limit on a file's size holds for a whole process, with the log of go test, so this runs in one of its own.
	if os.Getenv("IN_OWN_PROCESS") == "" {
		again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "IN_OWN_PROCESS=1")
		if output, err := again.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	var usual syscall.Rlimit
	check.OK(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	reply := func(text string) domain.PromptEvent {
		return domain.PromptEvent{Update: domain.Update{Kind: domain.UpdateReply, PromptID: "a", Text: text}}
	}
	events := []domain.PromptEvent{sent("a", "i", "Why?"), reply("one"), reply("two"), reply("three")}
	for room, fits := uint64(0), false; !fits; room++ {
		store := open(t, t.TempDir())
		check.OK(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: usual.Max}))
		for try := 0; try < 2 && !fits; try++ {
			fits = store.Append(events[:3]) == nil
		}
		check.OK(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		if !fits {
			check.OK(t, store.Append(events))
			check.Same(t, check.Must(store.Find("a")).Replies, []domain.Reply{{Text: "one"}, {Text: "two"}, {Text: "three"}})
		}
	}
}
