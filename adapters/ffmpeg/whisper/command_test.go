package whisper

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestContextFollowsTheLength(t *testing.T) {
	for seconds, want := range map[time.Duration]int{1: 256, 5: 384, 10: 640, 27: 1488, 28: 0, 30: 0, 70: 0} {
		check.Same(t, audioContext(seconds*time.Second, false), want)
	}
}

func TestContextIsAMultipleOf256UnderFlashAttention(t *testing.T) {
	for seconds, want := range map[time.Duration]int{1: 256, 5: 512, 10: 768, 23: 1280, 24: 0} {
		check.Same(t, audioContext(seconds*time.Second, true), want)
	}
	on, off := Tuning{Threads: 1}, Tuning{Threads: 1, NoFlashAttention: true}
	for _, c := range []struct {
		settings Settings
		want     string
	}{
		{Settings{Tuning: on}, "768"},
		{Settings{Tuning: off}, "640"},
		{Settings{Tuning: off, Options: []string{"-fa"}}, "768"},
		{Settings{Tuning: on, Options: []string{"--flash-attn", "-nfa"}}, "640"},
	} {
		check.Mentions(t, strings.Join(c.settings.arguments(10*time.Second), " "), "--audio-ctx "+c.want)
	}
}

func TestUsersOptionsComeLast(t *testing.T) {
	t.Setenv("OMP_WAIT_POLICY", "ACTIVE")
	s := Settings{Program: "whisper-cli", Model: "m", Language: "de", Options: []string{"-bs", "5"}, Tuning: Tuning{Threads: 2, NoFlashAttention: true}}
	command := check.Must(s.Command(t.Context(), "a.wav", 70*time.Second))
	check.Same(t, strings.Join(command.Args[1:], " "), "--model m --language de --no-prints --beam-size 1 --threads 2 --no-flash-attn -bs 5 --file a.wav")
	check.Mentions(t, strings.Join(command.Environ(), " "), "OMP_WAIT_POLICY=ACTIVE")
}

func TestUnmeasuredSettingsTurnFlashAttentionOffIfTheyCan(t *testing.T) {
	for content, want := range map[string]bool{"\x00--no-flash-attn\x00": true, "\x00--flash-attn\x00": false} {
		s := Settings{Program: filepath.Join(t.TempDir(), "whisper-cli")}
		check.OK(t, os.WriteFile(s.Program, []byte(content), 0o600))
		check.Same(t, strings.Contains(strings.Join(s.arguments(time.Second), " "), noFlashAttention), want)
	}
}

func TestEstimateFollowsLengthAndSpeed(t *testing.T) {
	measured := Settings{Tuning: Tuning{TenSeconds: 4}}
	check.Same(t, []time.Duration{measured.Estimate(time.Second), measured.Estimate(70 * time.Second), Settings{}.Estimate(20 * time.Second)},
		[]time.Duration{4 * time.Second, 28 * time.Second, time.Minute})
}

func TestWindowsGetsOnlyASCIIPaths(t *testing.T) {
	s := Settings{Program: "whisper-cli", Model: filepath.Join(t.TempDir(), "Антон.bin")}
	check.OK(t, os.WriteFile(s.Model, []byte("weights"), 0o600))
	wav := filepath.Join(t.TempDir(), "あ", "sound.wav")
	check.OK(t, os.Mkdir(filepath.Dir(wav), 0o700))
	command := check.Must(s.commandOn(t.Context(), "windows", wav, time.Second))
	check.Same(t, isASCII(strings.Join(command.Args[1:], "")), true)
	check.Same(t, string(check.Must(os.ReadFile(filepath.Join(command.Dir, command.Args[2])))), "weights")
	check.Same(t, filepath.Join(command.Dir, command.Args[len(command.Args)-1]), wav)
}

func TestBusyMachineDoesNotDecideTheSettings(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct{ winner, loser timing }{
		"the better one ran at a busy moment": {timing{clock: 9 * s, perThread: 2 * s}, timing{clock: 4 * s, perThread: 4 * s}},
		"a GPU does the work":                 {timing{clock: s, perThread: s / 20}, timing{clock: 2 * s, perThread: s / 25}},
	} {
		if !c.winner.beats(c.loser) || c.loser.beats(c.winner) {
			t.Error(name)
		}
	}
}
