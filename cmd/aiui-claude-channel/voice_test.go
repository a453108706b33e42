//go:build unix

package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

// withFFmpeg puts the real ffmpeg on the user's PATH, and a whisper-cli that prints its model's content and its language,
// and keeps its arguments in ~/arguments.
func (u user) withFFmpeg() user {
	u.install("whisper-cli", `echo "$@" >"$HOME/arguments"; read -r model <"$2" || { echo invalid model >&2; exit 3; }
[ "$4" = xx ] || echo "[00:00:00.000 --> 00:00:02.000]   $model in $4"`)
	check.OK(u.t, os.Symlink(check.Needs(u.t, "ffmpeg"), filepath.Join(u.home, "bin", "ffmpeg")))
	return u
}

// withHub serves models as Hugging Face does: a redirect states the checksum, and storage has an ETag of its own.
func (u user) withHub() user {
	routes := http.NewServeMux()
	routes.HandleFunc("/ggerganov/whisper.cpp/resolve/main/{file}", func(w http.ResponseWriter, r *http.Request) {
		switch file := r.PathValue("file"); file {
		case "ggml-unknown.bin":
			http.NotFound(w, r)
		case "ggml-portal.bin":
			fmt.Fprintln(w, "Please sign in")
		default:
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(file+"\n"))))
			http.Redirect(w, r, "/storage/"+strings.Replace(file, "damaged", "other", 1), http.StatusFound)
		}
	})
	routes.HandleFunc("/storage/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", fmt.Sprintf(`"%064d"`, 0))
		fmt.Fprintln(w, path.Base(r.URL.Path))
	})
	hub := httptest.NewServer(routes)
	u.t.Cleanup(hub.Close)
	return u.with("HF_ENDPOINT=" + hub.URL)
}

func (c *channel) dictate() string {
	sound := check.Must(os.Open("../../adapters/ffmpeg/whisper/sample.webm"))
	request := check.Must(http.NewRequestWithContext(c.t.Context(), "POST", fmt.Sprint("http://127.0.0.1:", c.info.Port, "/transcribe"), sound))
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	check.OK(c.t, err)
	defer response.Body.Close()
	return string(check.Must(io.ReadAll(response.Body)))
}

func TestVoiceSaysHowToInstallWhatIsMissing(t *testing.T) {
	check.Mentions(t, newUser(t).run("voice"), "exit 1", "whisper-cli is not on the PATH: run", "ffmpeg is not on the PATH")
}

func TestVoiceSetsUpRunningServers(t *testing.T) {
	u := newUser(t).withFFmpeg().withHub()
	c := u.start()
	check.Mentions(t, c.dictate(), "aiui-claude-channel voice")
	check.Mentions(t, u.run("voice"), "exit 0", "checksum matches", "ten seconds of speech will take", "five times as long")
	check.Mentions(t, c.dictate(), `"ggml-base-q8_0.bin in auto"`)

	u.write("my model.bin", "mine\n")
	check.Mentions(t, u.run("voice", "--model", "my model.bin"), "exit 0")
	check.Mentions(t, u.in("elsewhere").run("voice", "--language", "de-DE", "--", "--no-gpu"), "exit 0")
	check.Mentions(t, c.dictate(), `"mine in de"`)
	check.Mentions(t, u.run("voice"), "in the language de")
	check.Mentions(t, u.read("../arguments"), "--no-gpu --file")
	check.Mentions(t, u.run("voice", "--"), "exit 0")
	check.Same(t, strings.Contains(u.read("../arguments"), "--no-gpu"), false)
	check.Mentions(t, u.run("voice", "small"), "exit 2", "--model")
	c.stop()
}

func TestLastReleasesVoiceSettingsGetTheGain(t *testing.T) {
	u := newUser(t).withFFmpeg()
	u.write("model.bin", "mine\n")
	stored := fmt.Sprintf(`{"program":%q,"model":%q,"language":"auto","options":["--threads","3"]}`, u.home+"/bin/whisper-cli", u.path("model.bin"))
	u.write(u.cache("voice/settings.json"), stored)
	c := u.start()
	check.Mentions(t, c.dictate(), `"text":"mine in auto"`)
	check.Mentions(t, u.read("../arguments"), "--language auto --no-prints --beam-size 1 --audio-ctx 256 --threads 3 --file")
	check.Same(t, u.read(u.cache("voice/settings.json")), stored)
	check.Mentions(t, u.run("doctor"), "ok   speech", "not measured")
	check.Mentions(t, u.with("LANG=en_US.UTF-8").run("voice"), "exit 0", "in the language auto", "your threads")
	c.stop()
}

func TestVoiceKeepsWhatIsFastest(t *testing.T) {
	const work = `i=0; while [ $i -lt 400000 ]; do i=$((i+1)); done`
	for name, c := range map[string]struct{ cases, want string }{
		"flash attention is slow":   {`*--no-flash-attn*) ;; *) ` + work, `"noFlashAttention": true`},
		"flash attention is fast":   {`*--no-flash-attn*) ` + work, `"noFlashAttention": false`},
		"whisper-cli is too old":    {`*--no-flash-attn*) exit`, `"noFlashAttention": false`},
		"threads hinder each other": {`*"--threads 2"*) ` + work, `"threads": 1`},
		"threads help":              {`*"--threads 1"*) ` + work, `"threads": 2`},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t).withFFmpeg().withHub().with("GOMAXPROCS=2")
			u.install("whisper-cli", `case "$*" in `+c.cases+`;; esac; echo words`)
			check.Mentions(t, u.run("voice"), "exit 0")
			check.Mentions(t, u.read(u.cache("voice/settings.json")), c.want, `"tenSeconds"`)
		})
	}
}

func TestVoiceChoosesNoSettingThatChangesTheWords(t *testing.T) {
	const slow = `i=0; while [ $i -lt 400000 ]; do i=$((i+1)); done`
	const noFlash = `;; *--no-flash-attn*) ;; *) exit 1`
	for name, c := range map[string]struct {
		cases               string
		shortened, hasFlash bool
	}{
		"only case and punctuation differ":   {`*--audio-ctx*--no-flash-attn*) echo Words.; exit` + noFlash, true, false},
		"a short context gives garbage":      {`*--audio-ctx*) echo garbage; exit` + noFlash, false, false},
		"it repeats only in the long sample": {`*"--audio-ctx 640"*) echo words` + noFlash, false, false},
		"flash attention is fast and wrong":  {`*--no-flash-attn*) ` + slow + `;; *) echo words`, true, false},
		"flash attention is fast and right":  {`*--no-flash-attn*) ` + slow, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t).withFFmpeg().withHub().with("GOMAXPROCS=1")
			u.install("whisper-cli", `echo "$@" >"$HOME/arguments"; case "$*" in `+c.cases+`;; esac; echo words`)
			check.Mentions(t, u.run("voice"), "exit 0")
			server := u.start()
			server.dictate()
			arguments := u.read("../arguments")
			check.Same(t, strings.Contains(arguments, "--audio-ctx"), c.shortened)
			check.Same(t, !strings.Contains(arguments, "--no-flash-attn"), c.hasFlash)
			server.stop()
		})
	}
}

func TestVoiceKeepsNothingThatFails(t *testing.T) {
	u := newUser(t).withFFmpeg().withHub()
	check.Mentions(t, u.run("voice"), "exit 0")
	settings := u.read(u.cache("voice/settings.json"))
	u.write("empty.bin", "")
	for flags, cause := range map[string]string{
		"--model unknown":               "404",
		"--model damaged":               "and the hub states",
		"--model portal":                "no SHA-256",
		"--model ./missing":             "no model file ./missing",
		"--model empty.bin":             "invalid model",
		"--language xx":                 `code "xx"`,
		"--model base.en --language de": "only English",
	} {
		check.Mentions(t, u.run(strings.Fields("voice "+flags)...), "exit 1", cause)
	}
	check.Same(t, u.read(u.cache("voice/settings.json")), settings)
	check.Same(t, u.list(u.cache("voice")), []string{"ggml-base-q8_0.bin", "ggml-base.en.bin", "settings.json"})
}

func TestTranscribeFlagWinsOverVoice(t *testing.T) {
	u := newUser(t).withFFmpeg().withHub()
	check.Mentions(t, u.run("voice"), "exit 0")
	u.install("hear", `echo "$# argument"`)
	c := u.start("--transcribe", "hear")
	check.Mentions(t, c.dictate(), `"1 argument"`)
	c.stop()
}

func TestNpmLauncherFlagsAreAcceptedAndHidden(t *testing.T) {
	u := newUser(t)
	u.start("--launch-info", `{"launcher":"aiui claude"}`, "--sidecars", "[]").stop()
	check.Mentions(t, u.run("logs"), "does nothing", "--launch-info", "--sidecars")
	check.Same(t, strings.Contains(u.run("mcp", "--help").stdout, "sidecars"), false)
}

func TestTranscribeIsPassedToTheServer(t *testing.T) {
	u := newUserWithClaude(t)
	u.install("hear", "")
	check.Mentions(t, u.run("init", "--transcribe", "hear --fast"), "exit 2", "not found", "no arguments")
	u.write(".mcp.json", `{"mcpServers":{"aiui":{"command":"aiui-claude-channel","args":["mcp","--transcribe","gone","--inbox"]}}}`)
	check.Mentions(t, u.run("doctor"), "FAIL speech", "gone")
	for _, step := range [][2]string{{"../bin/hear", "mcp --inbox --transcribe=" + u.home + "/bin/hear"}, {"hear", "mcp --inbox --transcribe=hear"}, {"", "mcp --inbox"}} {
		check.Mentions(t, u.run("init", "--transcribe", step[0]), "exit 0")
		check.Same(t, strings.Join(parseServer(t, u.read(".mcp.json")).Args, " "), step[1])
	}
}

func TestDoctorSaysWhatMediaIsAvailable(t *testing.T) {
	u := newUser(t).withHub()
	for _, subject := range []string{" video ", " speech "} {
		check.Same(t, strings.Contains(u.run("doctor").stdout, subject), false)
	}
	check.Mentions(t, u.run("doctor", "--media"), "note video     ffmpeg is not on the PATH", "note speech    no recogniser", "aiui-claude-channel voice")
	check.Mentions(t, u.withFFmpeg().run("voice"), "exit 0")
	check.Mentions(t, u.run("doctor"), "ok   video", "ok   speech    whisper.cpp with ggml-base-q8_0.bin", "ten seconds of speech take")
	check.OK(t, os.Remove(u.cache("voice/ggml-base-q8_0.bin")))
	check.Mentions(t, u.run("doctor"), "FAIL speech", "is gone")
	u.write(u.cache("voice/settings.json"), "{")
	check.Mentions(t, u.run("doctor"), "FAIL speech", "settings.json cannot be used")
}
